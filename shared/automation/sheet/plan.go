package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// page is a tab and its headers, folded.
type page struct {
	sheets.Tab
	headers   []string
	headerRow int // -1 if it was not found
}

// column is -1 for a header that the tab lacks.
func (p *page) column(header string) int { return slices.Index(p.headers, sheets.Fold(header)) }

func (p *page) wholeColumn(column int) string {
	return sheets.Range(p.Title, sheets.Column(column)+":"+sheets.Column(column))
}

// key is a row's identity.
type key struct {
	column int
	text   string
}

// plan is one batch's work on one tab. Rows and columns count from zero.
type plan struct {
	*page
	entries []*entry

	rowsOf     map[key][]int // as last read
	takenOver  []key         // in rowsOf, but still to be written to their rows
	newHeaders []sheets.Cell
	changed    []*line
	added      []*line
}

// line is one row of the tab, and the entries that write to it.
type line struct {
	key     key
	row     int
	cells   []sheets.Cell // nil for the owner's own columns
	entries []*entry
}

// wanted lists the entries' headers, folded.
func (p *plan) wanted() (headers []string) {
	seen := map[string]bool{}
	for _, e := range p.entries {
		for _, header := range e.headers {
			if !seen[header] {
				seen[header], headers = true, append(headers, sheets.Fold(header))
			}
		}
	}
	return headers
}

// keyColumns lists the columns that the entries' keys are in, as far as the headers are known.
func (p *plan) keyColumns() []int {
	var columns []int
	seen := map[string]bool{}
	for _, e := range p.entries {
		if !seen[e.key] {
			seen[e.key], columns = true, append(columns, p.column(e.key))
		}
	}
	slices.Sort(columns)
	return slices.DeleteFunc(slices.Compact(columns), func(column int) bool { return column < 0 })
}

// decide sorts the entries into rows to change and rows to add. Of two entries with one key, the later wins.
// It returns false if it has ended them all, because the tab has no headers to go by.
func (p *plan) decide() bool {
	if p.headerRow < 0 {
		for _, e := range p.entries {
			e.End(queue.Fail(errNoHeaders.With(fmt.Errorf("%s: %s", p.Title, strings.Join(e.headers, ", ")))))
		}
		return false
	}
	columns := map[string]int{}
	lines := map[key]*line{}
	for _, e := range p.entries {
		for _, header := range e.headers {
			if _, known := columns[header]; !known {
				columns[header] = p.place(header)
			}
		}
		k := key{columns[e.key], e.keyText()}
		rows := p.rowsOf[k]
		if len(rows) > 0 && e.key == sheets.RunHeader && !slices.Contains(p.takenOver, k) {
			e.End(p.done(rows[0])) // an earlier attempt added it
			continue
		}
		l := lines[k]
		if l == nil {
			l = &line{key: k}
			lines[k] = l
			if len(rows) > 0 {
				l.row, p.changed = rows[0], append(p.changed, l)
			} else {
				p.added = append(p.added, l)
			}
		}
		l.entries = append(l.entries, e)
		for i, header := range e.headers {
			column := columns[header]
			l.cells = append(l.cells, make([]sheets.Cell, max(0, column+1-len(l.cells)))...)
			l.cells[column] = e.cells[i]
		}
	}
	return true
}

// place returns a header's column, which for a new header is to the right of all others.
func (p *plan) place(header string) int {
	if p.column(header) < 0 {
		p.headers, p.newHeaders = append(p.headers, sheets.Fold(header)), append(p.newHeaders, sheets.TextCell(header))
	}
	return p.column(header)
}

func (p *plan) done(row int) queue.Outcome {
	return queue.Done().Saying(fmt.Sprintf("%s, row %d", p.Title, row+1))
}

func (l *line) end(outcome queue.Outcome) {
	for _, e := range l.entries {
		e.End(outcome)
	}
}
