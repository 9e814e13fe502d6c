// Package importer turns a spreadsheet's rows into orders, and orders into a
// spreadsheet that reads back unchanged. A file is taken whole or not at all, and
// a cell that can mean two things is refused, never guessed.
package importer

import (
	"bytes"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
)

const (
	// MaxRows is the most orders in one file.
	MaxRows = 20_000
	// MaxFileSize leaves each of MaxRows rows 500 bytes.
	MaxFileSize = 10 << 20
	// MaxProblems is the number of problems at which reading stops.
	MaxProblems = 200

	maxColumns = 256
)

// A Sheet is what a file says. It can be imported only if it has no Problems.
type Sheet struct {
	Columns  []Column
	Unnamed  []Column // have values but no header, and are left out
	Rows     []Row
	Skipped  []Skipped
	Problems []Problem // by row
}

// A Row is one order. A blank cell, or a column that the file lacks, gives the zero value.
type Row struct {
	Number             int // as the spreadsheet shows it
	Reference, Code    string
	Amount, Deposit    int64
	Paid               *int64
	Title              string
	Name, Phone, Email string
	Due, Ordered       time.Time
	Metadata           map[string]string // the cells that are not blank
}

// Skipped is a row below the header that is no order, such as a total.
type Skipped struct {
	Row  int
	Text string
}

// A Problem is a reason to refuse the file, in the shop's language.
type Problem struct {
	Row    int
	Column string // such as "E (Tổng tiền)"; empty for the whole row
	Cause  string
}

// Describe names the place and the cause in one line.
func (p Problem) Describe(lang i18n.Language) string {
	if p.Column == "" {
		return lang.Say("Dòng %d: %s", "Row %d: %s", p.Row, p.Cause)
	}
	return lang.Say("Dòng %d, cột %s: %s", "Row %d, column %s: %s", p.Row, p.Column, p.Cause)
}

// A table is one way to see a file as rows: a sheet of a workbook, or CSV with one separator.
type table struct {
	name     string
	lines    iter.Seq2[line, error] // from the top, at each use
	date1904 bool                   // its date serials count from 1904, as on old Macs
}

// A line is a row of a table.
type line struct {
	number int
	values []string
	// formatted returns the cells as a spreadsheet shows them. It is slow, and nil for CSV.
	formatted func() []string
}

var (
	zipStart = []byte("PK\x03\x04")
	// An old .xls starts like this, and so does an .xlsx with a password.
	oleStart = []byte("\xD0\xCF\x11\xE0")
)

// Read reads an .xlsx or CSV file, whatever its name. An error about the file as
// a whole is a fault in the shop's language; those of its rows are in the Sheet.
func Read(r io.Reader, lang i18n.Language) (Sheet, error) {
	return ReadWithProgress(r, lang, func() {})
}

// ReadWithProgress is Read that calls onRow after each row.
func ReadWithProgress(r io.Reader, lang i18n.Language, onRow func()) (Sheet, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	switch {
	case err != nil:
		return Sheet{}, err
	case len(data) > MaxFileSize:
		return Sheet{}, TooLarge(MaxFileSize, lang)
	case bytes.HasPrefix(data, zipStart):
		return readXLSX(data, lang, onRow)
	case bytes.HasPrefix(data, oleStart):
		return Sheet{}, refuse("file_old_xls", lang.Say(
			"Đây là tệp .xls kiểu cũ, hoặc tệp có mật khẩu. Hãy mở bằng Excel và lưu lại (Save As) thành .xlsx, không đặt mật khẩu.",
			"This is an old .xls file, or it has a password. Open it in Excel and save it as .xlsx, without a password."))
	}
	return readCSV(data, lang, onRow)
}

// readTables reads the one table that has a header.
func readTables(tables []table, lang i18n.Language, onRow func()) (Sheet, error) {
	var (
		names  []string
		chosen table
		best   header
	)
	for _, t := range tables {
		h, err := findHeader(t, lang)
		if err != nil {
			return Sheet{}, err
		}
		if h.isComplete() {
			names = append(names, t.name)
		}
		if h.isBetterThan(best) {
			chosen, best = t, h
		}
	}
	if len(names) > 1 {
		return Sheet{}, refuse("file_several_sheets", lang.Say(
			"Tệp có nhiều trang tính chứa đơn (%s). Hãy giữ một trang, và ẩn hoặc xóa các trang kia.",
			"Several sheets hold orders (%s). Keep one, and hide or delete the others.", quote(strings.Join(names, ", "))))
	}
	if err := best.check(lang); err != nil {
		return Sheet{}, err
	}
	return readRows(chosen, best, lang, onRow)
}

func refuse(code, message string) error { return fault.Invalid(code, "%s", message) }

// TooLarge refuses a file of more than limit bytes.
func TooLarge(limit int, lang i18n.Language) error {
	return fault.TooLarge("file_too_large", "%s", lang.Say(
		"Tệp lớn hơn %d MB. Hãy xóa ảnh và các trang tính không cần, hoặc chia thành nhiều tệp.",
		"The file is larger than %d MB. Remove its pictures and other sheets, or split it.", limit>>20))
}

func tooManyRows(lang i18n.Language) error {
	return fault.TooLarge("file_too_many_rows", "%s", lang.Say(
		"Tệp có hơn 20.000 dòng. Hãy chia thành nhiều tệp.", "The file has more than 20,000 rows. Split it into several files."))
}

func tooManyCells(lang i18n.Language) error {
	return fault.TooLarge("file_too_large", "%s", lang.Say(
		"Tệp chứa quá nhiều dữ liệu. Hãy chép riêng các đơn (tối đa 20.000 dòng, %d cột) sang một tệp mới.",
		"The file holds too much data. Copy only the orders (at most 20,000 rows and %d columns) into a new file.", maxColumns))
}
