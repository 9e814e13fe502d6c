package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A tab may hold several tables, one below the other, such as one for each class.
// They are read as one, whose columns are matched by their headers.

// A table is a header and the rows up to the next one.
type table struct {
	header
	body []grid.Row
}

// stack returns the rows above the first table, and all the tables as one.
func stack(rows []grid.Row, best header) (titles []grid.Row, whole table) {
	tables := splitTables(rows, best)
	first := tables[0]
	if len(tables) == 1 {
		return rows[:first.start()], first
	}
	whole.header = first.header
	whole.columns = slices.Clone(first.columns)
	places := make([][]int, len(tables))
	for i, t := range tables {
		places[i] = whole.takeIn(t.columns)
	}
	for i, t := range tables {
		if i > 0 {
			whole.body = append(whole.body, grid.Row{Number: t.rows[0].Number, Cells: first.rows[0].Cells})
		}
		for _, row := range t.body {
			whole.body = append(whole.body, rearranged(row, places[i], len(whole.columns)))
		}
	}
	return rows[:first.start()], whole
}

// splitTables finds the tables above and below the one with the best header.
func splitTables(rows []grid.Row, best header) (tables []table) {
	names := map[string]bool{}
	for _, row := range best.rows {
		for _, text := range filled(row) {
			names[strings.ToLower(text)] = true
		}
	}
	isShared := func(text string) bool { return names[strings.ToLower(text)] }
	hasData := false // below the last header
	for i := 0; i < len(rows); i++ {
		h := best
		if i != best.start() {
			if slices.ContainsFunc(rows[i].Cells, func(c grid.Cell) bool { return isFigure(c.Text) }) {
				hasData = true
				continue
			}
			shared := len(slices.DeleteFunc(filled(rows[i]), func(text string) bool { return !isShared(text) }))
			// With no data in between, it is the header's translation.
			if i > best.start() && (!hasData || shared == 0) {
				continue
			}
			h = headerAt(rows, i)
			if h.known == 0 || shared < 2 && (!h.names(Amount) || !h.namesWho()) || i < best.start() && h.end > best.start() {
				continue
			}
		}
		if last := len(tables) - 1; last >= 0 && hasData {
			tables[last].body = rows[tables[last].end:i]
		} else if last >= 0 {
			tables = tables[:last] // it was a title
		}
		tables, hasData, i = append(tables, table{h, rows[h.end:]}), false, h.end-1
	}
	return tables
}

// takeIn returns where each of a table's columns goes, and adds those that are new.
// Another name for the reference or the amount is another column: it may be a table of costs.
func (h *header) takeIn(columns []Column) []int {
	places := slices.Repeat([]int{-1}, len(columns))
	for _, alike := range []func(a, b Column) bool{
		func(a, b Column) bool { return a.digest() == b.digest() },
		func(a, b Column) bool {
			return a.field == b.field && a.field != "" && !a.field.IsNeeded() && unitOfHeader(a.Header) == unitOfHeader(b.Header)
		},
	} {
		for i, c := range columns {
			if places[i] < 0 {
				places[i] = slices.IndexFunc(h.columns, func(known Column) bool { return alike(known, c) && !slices.Contains(places, known.Index) })
			}
		}
	}
	for i, c := range columns {
		if places[i] < 0 {
			places[i], c.Index = len(h.columns), len(h.columns)
			h.columns = append(h.columns, c)
		}
	}
	return places
}

// rearranged keeps the cells that lie past a row's own header past all the columns.
func rearranged(row grid.Row, places []int, width int) grid.Row {
	own := row.Cells[:row.Width()]
	row.Cells = nil
	for i, cell := range own {
		place := width + i - len(places)
		if i < len(places) {
			place = places[i]
		}
		if cell.Text != "" && place < grid.MaxColumns {
			row.Cells = append(row.Cells, make([]grid.Cell, max(place+1-len(row.Cells), 0))...)
			row.Cells[place] = cell
		}
	}
	return row
}

// secondTable returns the column at which a table starts beside the first: the
// headers that say whom it bills, and for how much, come again.
func (h header) secondTable() (Column, bool) {
	var again []Column
	for i, c := range h.columns {
		own := func(c Column) string { return memo.Compact(cmp.Or(c.ownName, c.Header)) }
		if own(c) != "" && slices.ContainsFunc(h.columns[:i], func(earlier Column) bool { return own(earlier) == own(c) }) {
			again = append(again, c)
		}
	}
	repeated := header{columns: again}
	if !repeated.names(Amount) || !repeated.namesWho() {
		return Column{}, false
	}
	return again[0], true
}
