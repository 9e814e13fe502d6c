// Package importer turns a spreadsheet's rows into orders, and orders into a
// spreadsheet that reads back unchanged. A file is taken whole or not at all, and
// no sum is guessed: a cell that can mean two things is refused, and a file that
// can be read in two ways is a question.
//
// Reading goes tab, header, columns, rows, orders, totals; each has its file.
// The exported readers of one value, such as ReadAmount, also serve orders that come from hooks.
package importer

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
)

const (
	// MaxRows is the most rows of orders in one file.
	MaxRows = 20_000
	// MaxFileSize leaves each of MaxRows rows 500 bytes.
	MaxFileSize = 10 << 20
	// MaxProblems is the number of problems at which reading stops.
	MaxProblems = 200
)

// A Sheet is what a file says. It can be imported only with no Questions and no Problems.
type Sheet struct {
	Tabs []string // of a workbook that has several
	Tab  string
	// Program is the one whose export it is, if we know it.
	Program string
	Columns []Column // those that have a header or hold something
	Sources []Source // one for each of Fields, once the tab is known
	// Month is the one that the file seems to be for, as a period, or blank.
	Month string

	Rows []Row // the orders to bill
	Void []Row // cancelled or free
	// HasRepeats says that some order has several rows.
	HasRepeats bool
	// FileTotal is what the file's own totals say of the amounts, or 0.
	FileTotal int64

	Questions []Question
	Problems  []Problem // by row
	Warnings  []Problem // cells that were left out
	Skipped   []Skipped

	months []string // all that its tab, titles or name give
	// amountIsNet says that what was paid has been taken off the amounts.
	amountIsNet          bool
	exportedStatusColumn *Column
	nameParts            []*Column // of a name that is split in two

	layout      string // a digest of its headers
	isOurExport bool
}

// A Row is one order. A blank cell, or a column that the file lacks, gives the zero value.
type Row struct {
	Number             int // of its first row, as the spreadsheet shows it
	Reference, Code    string
	Customer           string // their reference
	Amount, Deposit    int64
	Paid               *int64
	Title              string
	Name, Phone, Email string
	Due, Ordered       time.Time
	Cancelled          bool
	Metadata           map[string]string // the cells that are not blank

	// exportedStatus is that of our own export, if it says that nothing is owed.
	exportedStatus string
}

func (r Row) paid() int64 {
	if r.Paid == nil {
		return 0
	}
	return *r.Paid
}

// allRows yields the rows to bill, and then the void ones.
func (s Sheet) allRows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for _, rows := range [][]Row{s.Rows, s.Void} {
			for i := range rows {
				if !yield(&rows[i]) {
					return
				}
			}
		}
	}
}

// Total adds up the orders to bill.
func (s Sheet) Total() (sum int64) {
	for i := range s.Rows {
		sum += s.Rows[i].Amount
	}
	return sum
}

// TotalPaid adds up what the file says they have paid.
func (s Sheet) TotalPaid() (sum int64) {
	for i := range s.Rows {
		sum += s.Rows[i].paid()
	}
	return sum
}

// Skipped is a row below the header that is no order, such as a total.
type Skipped struct {
	Row  int
	Text string
}

// A Problem is something wrong with a row, in the shop's language.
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

// firstByRow sorts problems, and keeps MaxProblems of them.
func firstByRow(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
	return problems[:min(len(problems), MaxProblems)]
}
