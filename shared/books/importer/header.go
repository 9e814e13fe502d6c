package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

const (
	// headerWithin is how far down a header may be, below 50 rows of titles.
	headerWithin  = 50 + maxHeaderRows + 1
	maxHeaderRows = 3
)

// A header is the row, or the two or three, that names the columns. The zero header is none.
type header struct {
	rows    []grid.Row
	end     int // the index of the first row below it
	columns []Column
	// known is how many fields it names, and texts how many columns.
	known, texts int
}

// findHeader returns the rows near the top that are most like a header.
func findHeader(rows []grid.Row) (best header) {
	for i := range rows[:min(len(rows), headerWithin)] {
		if best.known > 1 && slices.ContainsFunc(filled(rows[i]), isSum) {
			continue // one of its orders
		}
		h := headerAt(rows, i)
		// A row that names as many fields without the one above it has only a title there.
		if h.isBetterThan(best) || h.end == best.end && h.known == best.known && h.known > 0 && len(h.rows) == 1 {
			best = h
		}
	}
	return best
}

// headerAt reads the header that starts at a row, if one does.
func headerAt(rows []grid.Row, start int) header {
	if isNote(rows[start]) {
		return header{}
	}
	end := start + 1
	for end < len(rows) && end-start < maxHeaderRows && continuesHeader(rows[start], rows[end]) {
		end++
	}
	return newHeader(rows[start:end], end)
}

func (h header) start() int { return h.end - len(h.rows) }

func (h header) isBetterThan(other header) bool {
	if h.isComplete() != other.isComplete() {
		return h.isComplete()
	}
	return cmp.Or(h.known-other.known, h.texts-other.texts) > 0
}

// isFigure is true of a sum, also one in thousands, and not of a day of the month.
func isFigure(text string) bool { return len(text) > 2 && isNumeric(text) || isSum(text) }

// continuesHeader reports whether a row holds more of the header that starts at
// top: no sums, and names that divide a cell above, as "Học phí" into "Toán",
// "Văn" and "Tổng". Some other cell of top must stand over both rows.
func continuesHeader(top, row grid.Row) bool {
	var spans, divides bool
	for i := range max(len(top.Cells), len(row.Cells)) {
		cell := row.Cell(i)
		own := cell.Text != "" && !cell.Merged
		if own && isFigure(cell.Text) {
			return false
		}
		if top.Cell(i).Text == "" {
			continue
		}
		if own && slices.Contains([]Field{Reference, Customer}, meaningOf(top.Cell(i).Text).field) {
			return false
		}
		spans = spans || !own
		divides = divides || own && top.Cell(i+1).Text == "" && row.Cell(i+1).Text != ""
	}
	return spans && divides
}

func newHeader(rows []grid.Row, end int) header {
	h := header{rows: rows, end: end}
	width := 0
	for _, row := range rows {
		width = max(width, min(len(row.Cells), grid.MaxColumns))
	}
	fields, figures, sums := map[Field]bool{}, 0, 0
	path := make([]string, len(rows)) // the names above a column, from the top
	for i := range width {
		c := columnUnder(rows, i, path)
		h.columns = append(h.columns, c)
		isLabel := strings.HasSuffix(c.Header, ":") && !strings.HasSuffix(rows[0].Cell(i+1).Text, ":") && rows[0].Cell(i+1).Text != ""
		switch {
		case isSum(c.Header):
			sums++
		case isFigure(c.Header):
			figures++
		case c.field != "" && !isLabel: // as in a letterhead's "Điện thoại:"
			fields[c.field] = true
			fallthrough
		case c.Header != "":
			h.texts++
		}
	}
	// A title block can hold "Mã đơn" and "Tổng tiền" too, and an order the words "Học phí"; but they hold sums.
	if h.known = len(fields); h.texts < 2 || h.known < 3 && (sums > 0 || figures > 0 && !h.isComplete() && h.known < 2) {
		return header{}
	}
	return h
}

// columnUnder names a column. A blank cell with a name below it belongs to the one on its left, which path remembers.
func columnUnder(rows []grid.Row, index int, path []string) Column {
	started := false
	for level, row := range rows {
		if cell := row.Cell(index); cell.Text != "" && !cell.Merged {
			path[level], started = cell.Text, true
		} else if started || cell.Merged {
			path[level] = ""
		}
	}
	if !started {
		clear(path)
	}
	names := slices.DeleteFunc(slices.Clone(path), func(name string) bool { return name == "" })
	c := Column{Index: index, Header: strings.Join(names, " ")}
	c.meaning, c.compact = meaningOf(c.Header), memo.Compact(c.Header)
	if len(names) > 1 {
		c.ownName = names[len(names)-1]
		if own := meaningOf(c.ownName); own.field != "" && !own.field.isMoney() || c.meaning == (meaning{}) {
			c.meaning = own
		}
	}
	if path[len(path)-1] == "" && len(rows) > 1 && len(names) == 1 {
		clear(path) // it stands over every row, and so over no neighbour
	}
	return c
}

func (h header) names(f Field) bool {
	return slices.ContainsFunc(h.columns, func(c Column) bool { return c.field == f })
}

// namesWho reports whether some column says which order or customer a row is.
func (h header) namesWho() bool { return h.names(Reference) || h.names(Name) || h.names(Customer) }

func (h header) isComplete() bool { return h.names(Reference) && h.names(Amount) }

// digest is the same for files with the same headers in the same places.
func (h header) digest() string {
	var names []string
	for _, c := range h.columns {
		names = append(names, c.digest())
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimRight(strings.Join(names, "\n"), "\n"))))
}

func (c Column) digest() string { return cmp.Or(c.compact, c.Header) }

// listsPeople is true of a table with a code, a name and sums, whatever those are called.
func (h header) listsPeople(rows []grid.Row) bool {
	hasKey := slices.ContainsFunc(h.columns, func(c Column) bool { return namesAKey().MatchString(memo.Fold(c.Header)) })
	return hasKey && h.names(Name) && slices.ContainsFunc(h.columns, func(c Column) bool {
		return c.money != notASum && slices.ContainsFunc(rows[h.end:], func(row grid.Row) bool { return isSum(row.Cell(c.Index).Text) })
	})
}
