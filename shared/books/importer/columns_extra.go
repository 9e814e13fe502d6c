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

var discount = pattern(`\b(GIAM|CHIET KHAU|HOC BONG|DISCOUNT)\b`)

// warnOfUnused points at words in an extra column that bear on what is owed: a note
// that says paid, or a discount that is no sum. Neither is enough to go by.
func (r *reading) warnOfUnused(lines []line) {
	for _, c := range r.columnsThat(func(c Column) bool { return c.Kept && !r.isOurExport }) {
		isDiscount := r.source(Amount).Column.money == plainSum && !r.source(Amount).Chosen && c.money == partOfSum && discount().MatchString(memo.Fold(c.Header))
		i := slices.IndexFunc(lines, func(l line) bool {
			text := l.cells.Cell(c.Index).Text
			mayBePaid := l.paid() == 0 && !l.Cancelled && (strings.HasPrefix(text, "đã ") || strings.HasPrefix(text, "Đã "))
			return isDiscount && !isZero(text) || mayBePaid && paidWords().MatchString(memo.Fold(text))
		})
		if i >= 0 {
			r.Warnings = append(r.Warnings, Problem{lines[i].Number, c.String(), r.lang.Say(
				"ô ghi %s, nhưng cột này không được trừ vào số phải trả, ở dòng nào cũng vậy.",
				"the cell says %s, but this column is not taken off what is owed, in any row.", quote(r.book.Shown(lines[i].cells.Cell(c.Index))))})
		}
	}
}
