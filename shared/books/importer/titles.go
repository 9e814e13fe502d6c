package importer

import (
	"cmp"
	"regexp"
	"slices"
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
	monthNamed = pattern(`(?:^|\b(?:THANG|KY|T) ?)(\d\d?) (?:NAM )?(2[01]\d\d)\b`)
	monthAlone = pattern(`\b(?:THANG ?|T)(\d\d?)\b()`)
	// The day on which a list was printed is not the month that it is for.
	dayNamed = pattern(`\bNGAY \d\d? THANG \d\d?( NAM \d+)?`)
)

// monthInFigures finds "Học phí 01/2027" before folding, after which it looks like the end of a date.
var monthInFigures = pattern(`\s(\d\d?/2[01]\d\d)\b`)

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

func (r *reading) readTitles(above []grid.Row, fileName string, period time.Time) {
	r.period, r.near = period, time.Now().In(bank.Vietnam)
	texts := []string{r.Tab}
	for _, row := range above {
		cells := filled(row)
		if texts = append(texts, strings.Join(cells, " ")); len(cells) > 1 && slices.ContainsFunc(cells, isSum) {
			r.Skipped = append(r.Skipped, Skipped{row.Number, rowText(cells)})
		}
	}
	known := period
	for _, text := range texts {
		known = cmp.Or(known, r.noteMonth(text))
	}
	if len(r.months) == 0 {
		r.noteMonth(fileName)
	}
	if !known.IsZero() {
		r.near = known.AddDate(0, 0, 14)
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

// monthIn returns the middle of the month that a text names, or the zero time.
// A month without its year is the one closest to near.
func monthIn(text string, near time.Time) (middle time.Time, hasYear bool) {
	text = dayNamed().ReplaceAllString(memo.Fold(text), "")
	found := monthNamed().FindStringSubmatch(text)
	if found == nil {
		found = monthAlone().FindStringSubmatch(text)
	}
	if found == nil {
		return time.Time{}, false
	}
	middle, err := ReadDate(strings.TrimSuffix("15/"+found[1]+"/"+found[2], "/"), near)
	if err != nil {
		return time.Time{}, false
	}
	return middle, found[2] != ""
}

// titleMonth returns the month that an order's title names, as a period, or blank.
func titleMonth(title string, near time.Time) string {
	month, _ := monthIn(monthInFigures().ReplaceAllString(title, " tháng $1"), near)
	return periodOf(month)
}

// periodOf is blank for the zero time.
func periodOf(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.In(bank.Vietnam).Format(periodLayout)
}

// noteMonth keeps the month that a text names, and returns it if its year is named too.
func (r *reading) noteMonth(text string) time.Time {
	month, hasYear := monthIn(text, cmp.Or(r.period, r.near))
	if month.IsZero() {
		return month
	}
	if named := month.Format(periodLayout); !slices.Contains(r.months, named) {
		r.months, r.Month = append(r.months, named), cmp.Or(r.Month, named)
	}
	if !hasYear {
		return time.Time{}
	}
	return month.AddDate(0, 0, -14)
}

// shareUnit gives the unit in one money column's header to the others, unless their sums are plainly written in full.
func (r *reading) shareUnit() {
	said := r.columnsThat(func(c Column) bool { return c.field.isMoney() && c.unit > dong })
	if len(said) == 0 {
		return
	}
	largest := func(c *Column) (most int64) {
		for _, row := range r.body {
			if cell := row.Cell(c.Index); isNumeric(cell.Text) && !r.book.IsDate(cell) {
				sum, _ := r.readSum(cell, dong)
				most = max(most, sum)
			}
		}
		return most
	}
	inFull := max(20*largest(said[0]), bank.MinBareAmount)
	for _, c := range r.columnsThat(func(c Column) bool { return c.unit == unsaid && (c.money != notASum || c.field.isMoney()) }) {
		if c.sharesUnit = true; largest(c) < inFull {
			c.unit = said[0].unit
		}
	}
}
