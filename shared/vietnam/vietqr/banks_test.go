package vietqr

import "testing"

func TestEveryListedNameMeansItsOwnBank(t *testing.T) {
	t.Parallel()
	owners := map[string]string{}
	for bin, names := range banks {
		for _, name := range names {
			if other, taken := owners[nameKey(name)]; taken && other != bin {
				t.Errorf("%q names both %s and %s", name, bin, other)
			}
			owners[nameKey(name)] = bin
			if got, _, err := findBank(name); got != bin {
				t.Errorf("%q gives %s, %v; want %s", name, got, err, bin)
			}
		}
	}
}
