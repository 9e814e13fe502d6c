package plain

import "unicode/utf16"

// Units is a text's length as Telegram and Zalo count it, in UTF-16 units: most emoji are two.
func Units(text string) (length int) {
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

// CutUnits is Cut for a limit in Units.
func CutUnits(text string, limit int) string {
	if Units(text) <= limit {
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
