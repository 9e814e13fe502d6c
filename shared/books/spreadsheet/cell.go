package spreadsheet

import (
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

type kind int

const (
	blank kind = iota
	text
	number
	moment
	day
)

// A Cell is one value of a row. The zero Cell is blank.
type Cell struct {
	kind   kind
	text   string
	number int64
	time   time.Time // in Vietnam
}

// Blank is a cell with nothing in it.
func Blank() Cell { return Cell{} }

// Text is a cell that holds s, on one line.
func Text(s string) Cell { return Cell{kind: text, text: s} }

// Number is a cell that a spreadsheet can add up.
func Number(n int64) Cell { return Cell{kind: number, number: n} }

// Time is t's date and time in Vietnam. The zero time is blank.
func Time(t time.Time) Cell {
	if t.IsZero() {
		return Blank()
	}
	return Cell{kind: moment, time: t.In(bank.Vietnam).Truncate(time.Second)}
}

// Day is t's date in Vietnam. The zero time is blank.
func Day(t time.Time) Cell {
	if t.IsZero() {
		return Blank()
	}
	return Cell{kind: day, time: bank.StartOfDay(t)}
}
