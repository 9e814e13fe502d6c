package sheet

import "slices"

// topRows is how far down a tab its headers may be.
const topRows = 20

// headerRow returns which of a tab's first rows holds its headers, or -1. A shop
// often has a title above them, and that must never be taken for them.
func headerRow(top [][]string, wanted []string) int {
	filled := func(row []string) (n int) {
		for _, cell := range row {
			if cell != "" {
				n++
			}
		}
		return n
	}
	best, most, first, widest := -1, 0, -1, 0
	for i, row := range top {
		known := slices.DeleteFunc(slices.Clone(wanted), func(header string) bool { return !slices.Contains(row, header) })
		if len(known) > most {
			best, most = i, len(known)
		}
		if first < 0 && filled(row) > 0 {
			first = i
		}
		widest = max(widest, filled(row))
	}
	switch {
	case first < 0:
		return 0
	case most >= 2, most == 1 && filled(top[best]) == widest:
		return best
	case widest >= 2 && filled(top[first]) == widest: // the shop's own headers, beside which ours go
		return first
	}
	return -1
}
