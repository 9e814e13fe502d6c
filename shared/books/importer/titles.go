package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A unit is what a sum without one of its own is counted in.
type unit int64

const (
	unsaid   unit = 0 // đồng, but a small sum may be meant in thousands
	dong     unit = 1
	thousand unit = 1e3
	million  unit = 1e6
	foreign  unit = -1
)

// pattern compiles at its first use, so that no other request's cold start pays for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// These are matched with folded text.
const unitName = `(?:(NGHIN|NGAN|K|X? ?1 ?000|000|THOUSANDS?)|(TRIEU|TR|MILLIONS?)|(USD|EUR)) ?(?:DONG|VND|D)?`

var (
	// Not any line with such a word: "Đơn vị: Ngân hàng ABC", "Bằng chữ: năm triệu đồng".
	unitLine = pattern(`(?:\b(?:DON VI(?: TINH| TIEN(?: TE)?)?|DVT|UNITS?|CURRENCY|TINH BANG|AMOUNTS? IN)(?: LA| IN| VND)? |^)` + unitName + `(?: VND)?$`)
	// After a header's name, or in a title's brackets.
	unitRemark = pattern(`(?:^|\b(?:DON VI(?: TINH)?|DVT|IN|VND) )` + unitName + `(?: VND)?$`)
	unitEnding = pattern(`\b(?:(NGHIN|NGAN|1 ?000)|(TRIEU)|(USD|EUR)) ?(?:DONG|VND|D)?$`)
	monthNamed = pattern(`(?:^|\b(?:THANG|KY|T) ?)(\d\d?) (?:NAM )?(20\d\d)\b`)
)

func unitIn(text string, where *regexp.Regexp) unit {
	switch found := where.FindStringSubmatch(memo.Fold(text)); {
	case found == nil:
		return unsaid
	case found[1] != "":
		return thousand
	case found[2] != "":
		return million
	}
	return foreign
}

// unitOfHeader reads "Số tiền (nghìn đồng)".
func unitOfHeader(header string) unit {
	if strings.Contains(header, "$") {
		return foreign
	}
	_, remark := cutRemark(header)
	return cmp.Or(unitIn(remark, unitRemark()), unitIn(header, unitEnding()))
}

// titles is what a file says around its table.
type titles struct {
	unit    unit
	unitRow int
	period  time.Time // the chosen one, or zero
	// near is the moment that a date without a year is closest to.
	near time.Time
}

func (r *reading) readTitles(above []grid.Row, period time.Time) {
	month := monthIn(r.Tab)
	for _, row := range above {
		month = cmp.Or(month, monthIn(strings.Join(filled(row), " ")))
	}
	r.period, r.near = period, time.Now().In(bank.Vietnam)
	if known := cmp.Or(period, month); !known.IsZero() {
		r.near = known.AddDate(0, 0, 14)
	}
	if !month.IsZero() {
		r.Month = month.Format(periodLayout)
	}
	// The unit may also stand in a note below the header, or below the table.
	notes := slices.DeleteFunc(slices.Clone(r.body), func(row grid.Row) bool { return !isNote(row) })
	for _, row := range slices.Concat(above, notes) {
		cells := filled(row)
		for i, text := range cells {
			_, remark := cutRemark(text)
			labelled := text
			if i > 0 {
				labelled = cells[i-1] + " " + text // the label has a cell of its own
			}
			if u := cmp.Or(unitIn(labelled, unitLine()), unitIn(remark, unitRemark())); u != unsaid && r.unit == unsaid && !isNumeric(labelled) {
				r.unit, r.unitRow = u, row.Number
			}
		}
	}
}

func isNote(row grid.Row) bool {
	cells := 0
	for _, cell := range row.Cells {
		if cell.Text != "" {
			cells++
		}
	}
	return cells == 1
}

func monthIn(text string) time.Time {
	found := monthNamed().FindStringSubmatch(memo.Fold(text))
	if found == nil {
		return time.Time{}
	}
	month, _ := strconv.Atoi(found[1])
	year, _ := strconv.Atoi(found[2])
	if month < 1 || month > 12 {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
}
