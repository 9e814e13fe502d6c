package telegram

import (
	"cmp"
	"regexp"
)

var tokenInText = regexp.MustCompile(`\d{5,}:[A-Za-z0-9_-]{20,}`)

// TokenIn returns the token in a text, such as @BotFather's whole message, or else the text.
func TokenIn(text string) string { return cmp.Or(tokenInText.FindString(text), text) }
