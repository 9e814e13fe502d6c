package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
)

// An accountant's row below the header: A, B, 1, 2, (3)=(1)x(2).
var columnNumber = pattern(`^[(-]?([A-Z]|\d\d?)\)?( ?=.*)?$`)

// skip reports whether a row is no order: blank, a total, a heading, the header
// again, or a footer. It lists the row in Skipped unless it is blank.
func (r *rowReader) skip(row grid.Row) bool {
	reference, amount := r.cell(row, Reference).Text, r.cell(row, Amount).Text
	cells := r.ownCells(row)
	switch {
	case len(cells) == 0:
		return true
	case r.isHeaderAgain(row), len(r.lines) == 0 && len(cells) > 2 && !slices.ContainsFunc(cells, func(text string) bool { return !columnNumber().MatchString(text) }):
		r.totals.endGroup(len(r.lines))
	case r.isTotal(row, cells):
		r.noteTotal(row)
	case len(cells) == 1 && amount == "" && !r.mayBeReference(reference): // a heading or a note
		r.totals.endGroup(len(r.lines))
	case row.Number == r.unitRow:
	case r.isFooter(reference, amount):
		r.totals.footer = append(r.totals.footer, Problem{row.Number, r.place(Amount), cause(errNoAmount, "", r.lang)})
	case r.isUnlikeTheOrders(row):
		r.totals.footer = append(r.totals.footer, Problem{row.Number, r.place(Reference), r.lang.Say(
			"%s nằm dưới dòng tổng, và không giống các đơn khác. Nếu là đơn, hãy chuyển lên trên dòng tổng; nếu không, hãy xóa.",
			"%s stands below a total, and is unlike the orders. If it is one, move it above the total; if not, delete it.", quote(reference))})
		r.Warnings = append(r.Warnings, Problem{row.Number, "", r.lang.Say(
			"%s nằm dưới dòng tổng, nên không được thu.", "%s stands below the total, and is not billed.", quote(rowText(cells)))})
	default:
		r.endFooter()
		return false
	}
	r.Skipped = append(r.Skipped, Skipped{row.Number, rowText(cells)})
	return true
}

func rowText(cells []string) string { return plain.Cut(strings.Join(cells, " · "), 2*maxQuoted) }

// filled returns a row's cells that are not blank.
func filled(row grid.Row) (cells []string) {
	for _, cell := range row.Cells {
		if cell.Text != "" {
			cells = append(cells, cell.Text)
		}
	}
	return cells
}

// ownCells leaves out what is merged down from above, and what a prepared but
// unused row holds: its number, and the zeros of its formulas.
func (r *rowReader) ownCells(row grid.Row) []string {
	cells := make([]string, 0, len(row.Cells))
	for i := range r.Columns {
		c := &r.Columns[i]
		cell := row.Cell(c.Index)
		if !isZero(cell.Text) && !cell.Merged && (!c.isNeverKept || r.fills(c) || c.Header != "" && !isNumeric(cell.Text) || isTotalLabel(cell.Text)) {
			cells = append(cells, cell.Text)
		}
	}
	return cells
}

// isHeaderAgain is true of the header above a later group, and of its translation
// just below it. A second table with other columns is not: its rows would be misread.
func (r *rowReader) isHeaderAgain(row grid.Row) bool {
	if len(r.lines) == 0 && meaningOf(r.cell(row, Reference).Text).field == Reference && meaningOf(r.cell(row, Amount).Text).field == Amount {
		return true
	}
	return slices.ContainsFunc(r.header.rows, func(header grid.Row) bool {
		return r.cell(row, Reference).Text+r.cell(row, Amount).Text != "" && !slices.ContainsFunc(r.Sources, func(s Source) bool {
			return s.Column != nil && !strings.EqualFold(row.Cell(s.Column.Index).Text, header.Cell(s.Column.Index).Text)
		})
	})
}

// mayBeReference tells "DH13" from "Lớp 6A", unless the file's references have spaces too.
func (r *rowReader) mayBeReference(text string) bool {
	spaced := strings.Contains(r.lastReference(), " ") && !r.totals.seen
	return text != "" && (spaced || !strings.Contains(text, " "))
}

// isFooter is true of a row below the totals with neither a sum nor a reference, such as "Người lập".
func (r *rowReader) isFooter(reference, amount string) bool {
	hasSum := amount != "" && strings.ContainsAny(amount[:1], "-"+digits)
	hasReference := r.mayBeReference(reference) && strings.ContainsAny(reference, digits)
	return r.totals.seen && !hasSum && !hasReference
}

// isUnlikeTheOrders is true of a row below the totals, such as a cost, that has
// words for a reference and names nobody, while the order above has a code.
func (r *rowReader) isUnlikeTheOrders(row grid.Row) bool {
	reference := r.cell(row, Reference).Text
	if !r.totals.seen || reference == "" || r.namesSomebody(row) || !strings.ContainsAny(r.lastReference(), digits) {
		return false
	}
	return !strings.ContainsAny(reference, digits) || !strings.Contains(r.lastReference(), " ") && strings.Count(reference, " ") > 1
}

// endFooter refuses the rows that were taken for a footer, now that an order follows them.
func (r *rowReader) endFooter() {
	r.Problems = append(r.Problems, r.totals.footer...)
	r.totals.seen, r.totals.footer = false, nil
}
