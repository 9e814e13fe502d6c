package vietqr

import (
	"slices"
	"strings"
)

// BankNames returns, in order, the name that customers know of each bank whose accounts can be paid.
func BankNames() (names []string) {
	for bin := range banks {
		if payee, err := NewPayee(bin, "0", ""); err == nil {
			names = append(names, payee.BankName)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return names
}
