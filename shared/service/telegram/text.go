package telegram

import (
	"strings"
	"unicode/utf16"
)

// MaxText is the greatest Length of a message.
const MaxText = 4096

// Length counts as Telegram does, in UTF-16 units: most emoji are two.
func Length(text string) int {
	return len(utf16.Encode([]rune(text)))
}

// Fit cuts text down to a Length of limit, and ends it with an ellipsis if it did.
func Fit(text string, limit int) string {
	if Length(text) <= limit {
		return text
	}
	length := 1
	for i, r := range text {
		if length += utf16.RuneLen(r); length > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// Split breaks text into messages that fit MaxText, between lines where it
// can. It leaves out blank ones, which Telegram refuses.
func Split(text string) []string {
	var parts []string
	for text = strings.TrimSpace(text); text != ""; {
		end, length := len(text), 0
		for i, r := range text {
			if length += utf16.RuneLen(r); length > MaxText {
				end = i
				if line := strings.LastIndexByte(text[:i], '\n'); line > i/2 {
					end = line
				}
				break
			}
		}
		parts, text = append(parts, strings.TrimSpace(text[:end])), strings.TrimSpace(text[end:])
	}
	return parts
}
