// Package grid reads .xlsx and CSV files as rows of cells, and knows nothing of
// what they mean. A cell that holds something is never read as blank: the file
// is refused instead.
package grid

import (
	"bytes"
	"errors"
)

const (
	// MaxRows counts the rows that hold something.
	MaxRows    = 21_000
	MaxColumns = 256
	// maxCells bounds a table's memory, at 24 bytes each.
	maxCells = 100 * MaxRows
)

// The reasons for which a file is refused.
var (
	ErrEmpty        = errors.New("the file is empty")
	ErrOldXLS       = errors.New("the file is an old .xls, or has a password")
	ErrMarkup       = errors.New("the file is a web page or XML")
	ErrNotUTF8      = errors.New("the file is not UTF-8")
	ErrDamaged      = errors.New("the file is damaged, or is not .xlsx")
	ErrTooManyRows  = errors.New("the file has too many rows")
	ErrTooManyCells = errors.New("the file holds too much data")
)

// A Cell is what is stored: a date is its serial, and a formula its last result.
type Cell struct {
	Text     string // one trimmed line
	style    uint16
	IsNumber bool // the file says so; CSV never does
	// Merged says that it is part of a cell which starts in a row above, whose text it repeats.
	Merged bool
}

// A Row is a row that holds something.
type Row struct {
	Number int    // as a spreadsheet shows it
	Cells  []Cell // up to the last that is not blank; in CSV, all
	// BadQuotes marks a line of CSV whose quotes do not pair. It has no cells.
	BadQuotes bool
}

// Cell is blank beyond the row's ends.
func (r Row) Cell(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Width is the number of columns up to the last that is not blank.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Text == "" {
		n--
	}
	return n
}

// A Tab is one way to see a file as rows: a visible sheet of a workbook, or CSV with one separator.
type Tab struct {
	Name string // blank for CSV
	read func(limit int) ([]Row, error)
}

// Top returns the first n rows. Merged cells may not be filled in, since a sheet lists them last.
func (t Tab) Top(n int) ([]Row, error) { return t.read(n) }

// Rows returns every row.
func (t Tab) Rows() ([]Row, error) {
	rows, err := t.read(MaxRows + 1)
	if len(rows) > MaxRows {
		return nil, ErrTooManyRows
	}
	return rows, err
}

// A Book is a file. It is for one goroutine.
type Book struct {
	Tabs     []Tab
	IsCSV    bool
	Date1904 bool // its date serials count from 1904, as on old Macs
	formats
}

var (
	zipStart = []byte("PK\x03\x04")
	// An old .xls starts like this, and so does an .xlsx with a password.
	oleStart = []byte("\xD0\xCF\x11\xE0")
)

// Open goes by the content, not by a name. Its errors, and those of its tabs, are this package's.
func Open(data []byte) (*Book, error) {
	switch {
	case bytes.HasPrefix(data, zipStart):
		return openXLSX(data)
	case bytes.HasPrefix(data, oleStart):
		return nil, ErrOldXLS
	}
	return openCSV(data)
}
