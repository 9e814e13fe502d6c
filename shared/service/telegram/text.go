package telegram

import (
	"strings"
	"unicode/utf16"
)

// MaxText is the most plain.Units of a message.
const MaxText = 4096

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
