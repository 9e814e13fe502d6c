package grid

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func openCSV(data []byte) (*Book, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(decoded) {
		return nil, ErrNotUTF8
	}
	text := lineEnds.Replace(string(decoded))
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, ErrEmpty
	case start[0] == '<':
		return nil, ErrMarkup
	}
	book := &Book{IsCSV: true}
	for _, separator := range ",;\t" {
		if strings.Count(text, string(separator)) > maxCells {
			return nil, ErrTooManyCells
		}
		book.Tabs = append(book.Tabs, Tab{read: func(limit int) ([]Row, error) { return csvRows(text, separator, limit) }})
	}
	return book, nil
}

// csvRows numbers rows as a spreadsheet does: a line break inside a cell starts none.
func csvRows(text string, separator rune, limit int) (rows []Row, _ error) {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace, records.ReuseRecord = separator, -1, separator != '\t', true
	for breaksInCells := 0; len(rows) < limit; {
		values, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			rows = append(rows, Row{Number: bad.StartLine - breaksInCells, BadQuotes: true})
			continue
		}
		start, _ := records.FieldPos(0)
		row := Row{Number: start - breaksInCells, Cells: make([]Cell, len(values))}
		for i, value := range values {
			breaksInCells += strings.Count(value, "\n")
			row.Cells[i].Text = plain.Line(spreadsheet.Unguard(value))
		}
		switch width := row.Width(); {
		case width > MaxColumns:
			return nil, ErrTooManyCells
		case width > 0:
			rows = append(rows, row)
		}
	}
	return rows, nil
}
