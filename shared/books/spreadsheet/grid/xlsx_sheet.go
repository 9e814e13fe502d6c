package grid

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/plain"
)

var errEnough = errors.New("enough rows are read")

// walk streams a large part. It calls start and end for each element, and gives
// end the text of the values (v) and strings (t) since the last cell or shared text began.
func (a archive) walk(name string, start func(xml.StartElement) error, end func(name string, text []byte) error) error {
	content, err := a.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	var (
		text           []byte
		inText, inHint bool // a hint says how a text is pronounced
		depth          int
	)
	for decoder := xml.NewDecoder(content); err == nil; {
		token, tokenErr := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			element := token.Name.Local
			if element == "c" || element == "si" {
				text = text[:0]
			}
			depth, inText, inHint = depth+1, element == "v" || element == "t", inHint || element == "rPh"
			err = start(token)
		case xml.CharData:
			if inText && !inHint {
				text = append(text, token...)
			}
		case xml.EndElement:
			depth, inText, inHint = depth-1, false, inHint && token.Name.Local != "rPh"
			err = end(token.Name.Local, text)
		case nil:
			if errors.Is(tokenErr, io.EOF) && depth == 0 {
				return nil
			}
			return ErrDamaged
		}
	}
	return err
}

// readTexts returns the texts that cells name by their number. A file need have none.
func (a archive) readTexts(name string) (texts []string, err error) {
	if a[name] == nil {
		return nil, nil
	}
	err = a.walk(name, func(xml.StartElement) error { return nil }, func(element string, text []byte) error {
		if element == "si" {
			texts = append(texts, cellText(string(text)))
		}
		if len(texts) > maxCells {
			return ErrTooManyCells
		}
		return nil
	})
	return texts, err
}

// How a character that XML cannot hold is written.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func cellText(stored string) string {
	if strings.Contains(stored, "_x") {
		stored = escaped.ReplaceAllStringFunc(stored, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16)
			return string(rune(code))
		})
	}
	return plain.Line(stored)
}

// sheetReader gathers a sheet's rows from its elements.
type sheetReader struct {
	texts []string
	limit int
	rows  []Row
	spent int // of maxCells

	row    Row // the open one
	column int // of the open cell, from 1
	kind   string
	style  uint16
}

func (a archive) readSheet(name string, texts []string, limit int) ([]Row, error) {
	r := sheetReader{texts: texts, limit: limit}
	if err := a.walk(name, r.start, r.end); err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return r.rows, nil
}

func (r *sheetReader) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		r.row, r.column = Row{Number: r.row.Number + 1, Cells: r.row.Cells[:0]}, 0
		if number := attribute(element, "r"); number != "" {
			r.row.Number, err = strconv.Atoi(number)
		}
	case "c":
		style, _ := strconv.ParseUint(attribute(element, "s"), 10, 16) // some programs write s=""
		r.column, r.kind, r.style = r.column+1, attribute(element, "t"), uint16(style)
		if place := attribute(element, "r"); place != "" {
			r.column, err = excelize.ColumnNameToNumber(strings.TrimRight(place, "0123456789"))
		}
	case "mergeCell":
		return r.merge(attribute(element, "ref"))
	}
	if err != nil {
		return ErrDamaged
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *sheetReader) end(element string, text []byte) error {
	switch {
	case element == "c" && len(text) > 0:
		cell, err := r.cell(string(text))
		if err != nil || cell.Text == "" {
			return err
		}
		return r.put(&r.row, r.column-1, cell)
	case element == "row" && len(r.row.Cells) > 0:
		if r.rows = append(r.rows, Row{Number: r.row.Number, Cells: slices.Clone(r.row.Cells)}); len(r.rows) == r.limit {
			return errEnough
		}
	}
	return nil
}

func (r *sheetReader) cell(stored string) (Cell, error) {
	switch r.kind {
	case "", "n":
		return Cell{Text: plain.Line(stored), style: r.style, IsNumber: true}, nil
	case "s":
		i, err := strconv.Atoi(strings.TrimSpace(stored))
		if err != nil || i < 0 || i >= len(r.texts) {
			return Cell{}, ErrDamaged
		}
		return Cell{Text: r.texts[i]}, nil
	case "b":
		return Cell{Text: strings.ToUpper(strconv.FormatBool(stored == "1" || stored == "true"))}, nil
	case "d": // a date in ISO 8601, which has no zone whatever it says
		moment, _, _ := strings.Cut(strings.TrimSuffix(stored, "Z"), ".")
		return Cell{Text: plain.Line(strings.TrimSuffix(moment, "T00:00:00"))}, nil
	}
	return Cell{Text: cellText(stored)}, nil
}

func (r *sheetReader) put(row *Row, column int, cell Cell) error {
	if r.spent += max(1, column+1-len(row.Cells)); r.spent > maxCells || column >= MaxColumns {
		return ErrTooManyCells
	}
	for len(row.Cells) <= column {
		row.Cells = append(row.Cells, Cell{})
	}
	row.Cells[column] = cell
	return nil
}

// merge repeats a merged cell down its first column, in the rows that hold something else.
func (r *sheetReader) merge(area string) error {
	from, to, _ := strings.Cut(area, ":")
	column, top, fromErr := excelize.CellNameToCoordinates(from)
	_, bottom, toErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if fromErr != nil || toErr != nil {
		return ErrDamaged
	}
	i, found := slices.BinarySearchFunc(r.rows, top, func(row Row, number int) int { return cmp.Compare(row.Number, number) })
	if !found || r.rows[i].Cell(column-1).Text == "" {
		return nil
	}
	cell := r.rows[i].Cell(column - 1)
	cell.Merged = true
	for i++; i < len(r.rows) && r.rows[i].Number <= bottom; i++ {
		if err := r.put(&r.rows[i], column-1, cell); err != nil {
			return err
		}
	}
	return nil
}
