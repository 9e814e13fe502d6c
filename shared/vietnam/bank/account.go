package bank

import (
	"strings"
	"unicode"
)

// NormalAccount returns the form in which account numbers are compared.
func NormalAccount(s string) string {
	return strings.ToUpper(UngroupAccount(s))
}

// UngroupAccount returns an account number without the spaces, dots and hyphens
// that group its digits. Leading zeros and letter case stay.
func UngroupAccount(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '.' || r == '-' {
			return -1
		}
		return r
	}, s)
}

// SameAccount reports whether a and b name one account. An empty number names none.
func SameAccount(a, b string) bool {
	a = NormalAccount(a)
	return a != "" && a == NormalAccount(b)
}
