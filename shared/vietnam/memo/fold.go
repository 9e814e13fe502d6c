// Package memo finds order codes in the text that comes with a transfer. Banks
// wrap, split, re-case and de-punctuate that text, so the package lists every
// code that a memo could name and leaves it to the ledger to see which exist.
// Nothing here depends on the number of orders.
package memo

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold reduces text to what survives a bank: words of A to Z and 0 to 9, without
// accents, parted by single spaces.
func Fold(s string) string {
	folded := make([]byte, 0, len(s))
	gap := false
	for _, r := range norm.NFKD.String(s) {
		c, ok := foldRune(r)
		if !ok {
			gap = gap || !invisible(r)
			continue
		}
		if gap && len(folded) > 0 {
			folded = append(folded, ' ')
		}
		folded, gap = append(folded, c), false
	}
	return string(folded)
}

// Compact is Fold without spaces: two roads' copies of one memo agree on it.
func Compact(s string) string {
	return strings.ReplaceAll(Fold(s), " ", "")
}

func foldRune(r rune) (byte, bool) {
	switch {
	case r >= 'a' && r <= 'z':
		return byte(r - 'a' + 'A'), true
	case r >= 'A' && r <= 'Z', r >= '0' && r <= '9':
		return byte(r), true
	case r == 'đ', r == 'Đ', r == 'ð', r == 'Ð': // the last two are eth, which passes for đ
		return 'D', true
	}
	return 0, false
}

// invisible is true of accents and zero-width marks, which do not part words.
func invisible(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Mn, unicode.Cf)
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c >= 'A' && c <= 'Z' }

const digits = "0123456789"

// leading counts the characters of one kind with which s starts.
func leading(s string, kind func(byte) bool) int {
	n := 0
	for n < len(s) && kind(s[n]) {
		n++
	}
	return n
}

// trailing counts the characters of one kind with which s ends.
func trailing(s string, kind func(byte) bool) int {
	n := 0
	for n < len(s) && kind(s[len(s)-1-n]) {
		n++
	}
	return n
}
