package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// The years that dateSerial covers. Another number is more likely a slip than a date.
const firstSerialYear, lastSerialYear = 1983, 2118

// A spreadsheet's count of days, and the time as a fraction.
var dateSerial = regexp.MustCompile(`^([3-7]\d{4})(?:[.,](\d+))?$`)

// dateColumn remembers what shows that Excel has swapped a column's days and months.
type dateColumn struct {
	textRow  int  // the first date that stayed text, with a day over 12
	swapped  int  // the first real date whose day and month could be swapped
	dayFirst bool // some date shows that nothing was swapped
}

func (r *rowReader) readDate(l line, c Column) (time.Time, error) {
	value := l.value(c.Index)
	if isBlank(value) {
		return time.Time{}, nil
	}
	at, isSerial := r.fromSerial(value)
	if !isSerial {
		var err error
		if at, err = bank.ParseMoment(value); err != nil {
			return time.Time{}, err
		}
	}
	if l.formatted != nil && (isSerial || strings.Contains(value, "/")) {
		r.dates[c.Field].note(l.number, at, isSerial)
	}
	return at, nil
}

func (r *rowReader) fromSerial(value string) (at time.Time, ok bool) {
	parts := dateSerial.FindStringSubmatch(value)
	if parts == nil {
		return time.Time{}, false
	}
	days, _ := strconv.Atoi(parts[1])
	fraction, _ := strconv.ParseFloat("0."+parts[2], 64)
	clock := time.Duration(fraction * float64(bank.Day)).Round(time.Second)
	if fraction == 0 {
		clock = bank.OpeningTime
	}
	if r.date1904 {
		return time.Date(1904, time.January, 1+days, 0, 0, 0, 0, bank.Vietnam).Add(clock), true
	}
	return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, bank.Vietnam).Add(clock), true
}

func (d *dateColumn) note(row int, at time.Time, isSerial bool) {
	switch couldBeMonth := at.Day() <= 12; {
	case isSerial != couldBeMonth:
		d.dayFirst = true
	case !isSerial:
		d.textRow = cmp.Or(d.textRow, row)
	case at.Day() != int(at.Month()):
		d.swapped = cmp.Or(d.swapped, row)
	}
}

// checkDateOrder refuses a column typed day first into an Excel set to month
// first. That makes 5/3 the third of May, and leaves 25/3 as text.
func (r *rowReader) checkDateOrder() {
	for _, c := range r.Columns {
		if d := r.dates[c.Field]; d != nil && d.textRow > 0 && d.swapped > 0 && !d.dayFirst {
			r.Problems = append(r.Problems, Problem{d.swapped, c.String(), r.lang.Say(
				"có thể Excel đã đảo ngày và tháng: ô này là ngày, còn dòng %d là chữ. Hãy gõ lại cột này theo dạng 2027-03-25.",
				"Excel may have swapped the day and the month: this cell is a date, but row %d is text. Type the column again as 2027-03-25.", d.textRow)})
		}
	}
}
