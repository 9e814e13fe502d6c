package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// maxKeyLength is the longest header that an order keeps a cell under.
const maxKeyLength = 100

// keepExtras marks the columns that go with their orders as metadata. If some
// row has more than an order keeps, only the first that hold anything are.
func (r *reading) keepExtras(lines []line) {
	worthKeeping := headed(r.Columns, r.program.kept)
	keys := map[string]bool{}
	var kept []*Column
	for i := range r.Columns {
		c := &r.Columns[i]
		// A status is only glanced at, and an item is only a part of the title: rules may want both as they stand.
		isSpare := !r.fills(c) || c == r.source(Status).Column || r.isLenient(Title) && c == r.source(Title).Column || c.isStatus
		// A customer's code stays in the metadata too, where an export and older rules find it.
		isSpare = isSpare || c == r.source(Customer).Column && c.field == Customer && c != r.source(Reference).Column
		if r.Program != "" {
			isSpare = slices.Contains(worthKeeping, c) && !r.fills(c) && !c.isEmpty
		}
		if isSpare && !c.isNeverKept && !keys[c.Key()] && c.Key() != "" && len([]rune(c.Key())) <= maxKeyLength {
			kept, keys[c.Key()] = append(kept, c), true
		}
	}
	if len(kept) > ledger.MaxMetadata && !fit(kept, lines) {
		kept = slices.DeleteFunc(kept, func(c *Column) bool { return c.isEmpty })
		kept = kept[:min(len(kept), ledger.MaxMetadata)]
	}
	for _, c := range kept {
		c.Kept = true
	}
}

// fit reports whether each order fills few enough of the columns.
func fit(columns []*Column, lines []line) bool {
	used := map[string]*[grid.MaxColumns]bool{}
	counts := map[string]int{}
	for _, l := range lines {
		if used[l.Reference] == nil {
			used[l.Reference] = new([grid.MaxColumns]bool)
		}
		for _, c := range columns {
			if seen := &used[l.Reference][c.Index]; !*seen && l.cells.Cell(c.Index).Text != "" {
				*seen = true
				counts[l.Reference]++
			}
		}
		if counts[l.Reference] > ledger.MaxMetadata {
			return false
		}
	}
	return true
}

func (r *reading) extrasOf(row grid.Row) (extras map[string]string) {
	for i := range r.Columns {
		if c := &r.Columns[i]; c.Kept && row.Cell(c.Index).Text != "" {
			if extras == nil {
				extras = map[string]string{}
			}
			extras[c.Key()] = r.book.Shown(row.Cell(c.Index))
		}
	}
	return extras
}

var familyName = pattern(`^HO( (VA )?(TEN |CHU )?(DEM|LOT))?$`)

// findNameParts finds a name that is split, as school lists have it: into
// "Họ đệm" and "Tên", or into two columns under one header.
func (r *reading) findNameParts() {
	name := r.source(Name).Column
	if name == nil {
		return
	}
	for _, c := range r.columnsThat(func(c Column) bool { return !c.isEmpty }) {
		switch {
		case r.fills(c):
		case c.Index == name.Index-1 && familyName().MatchString(memo.Fold(c.Header)):
			r.nameParts = []*Column{c, name}
		case c.Index == name.Index+1 && c.Header == "" && !slices.ContainsFunc(r.likelyOrders(), func(row grid.Row) bool {
			given := row.Cell(c.Index).Text
			return strings.ContainsAny(given, digits+" ") || given == "" && row.Cell(name.Index).Text != "" || len(given) == 1
		}):
			r.nameParts = []*Column{name, c}
		}
	}
}
