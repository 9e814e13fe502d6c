// Package plain turns text from outside into text that is safe to store and
// show: valid UTF-8, with no NUL and no secret in it.
package plain

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Text returns s as Postgres accepts it, with composed accents. A NUL becomes
// a space, so that the words around it stay apart.
func Text(s string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", " "))
}

// Line returns s as one line, so that it cannot pose as more lines of the
// message that quotes it, or reorder the text around it.
func Line(s string) string {
	if isLine(s) {
		return s
	}
	return strings.Join(strings.FieldsFunc(Text(s), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// isLine is true of nearly all text, Vietnamese too, which Line then need not take apart.
func isLine(s string) bool {
	last := ' '
	for _, r := range s {
		// The Latin letters, with their accents composed.
		isPlain := r > ' ' && r <= '~' || r >= 0xC0 && r <= 0x24F || r >= 0x1E00 && r <= 0x1EFF
		if !isPlain && (r != ' ' || last == ' ') {
			return false
		}
		last = r
	}
	return last != ' '
}

// Cut shortens s to at most limit characters, the last of them an ellipsis.
func Cut(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

// Quote makes text from outside fit one line of an error or an alert.
func Quote(s string, limit int, secrets ...string) string {
	return Cut(Line(Mask(s, secrets...)), limit)
}

// Mask replaces each of the secrets in s. Mask before you Cut: half a secret
// is no longer recognised.
func Mask(s string, secrets ...string) string {
	longestFirst := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range longestFirst {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[masked]")
		}
	}
	return s
}
