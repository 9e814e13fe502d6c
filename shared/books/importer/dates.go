package importer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// The years that dateSerial covers. Another number is more likely a slip than a date.
const firstSerialYear, lastSerialYear = 1983, 2118

var (
	// A spreadsheet's count of days, and the time as a fraction.
	dateSerial = pattern(`^([3-7]\d{4})(?:[.,](\d+))?$`)
	// 10/1, perhaps with a time. Not 10.1, which may be the number 10.10.
	withoutYear   = pattern(`^(\d\d?)[/-](\d\d?)( .+)?$`)
	dayAlone      = pattern(`^(?:TRUOC )?(?:NGAY|MUNG|MONG) (\d\d?)$`)
	beforeDay     = pattern(`(?i)^(?:trước )?(?:ngày )?(\d\d?[/-])`)
	withMonthName = pattern(`^(\d\d?[ -]\pL+[ -]\d+)(.*)$`)
	inWords       = pattern(`^(?:NGAY )?(\d\d?) THANG (\d\d?)(?: (?:NAM )?(\d{4}))?$`)
)

// ReadDate reads a date as a cell may hold it: 5/3/2027 with the day first, 2027-03-05,
// "5 tháng 3", perhaps with a time. A date without a year is the one closest to near.
func ReadDate(text string, near time.Time) (time.Time, error) {
	at, err := bank.ParseMoment(text)
	if err == nil {
		return at, nil
	}
	if said := withMonthName().FindStringSubmatch(text); said != nil {
		for _, layout := range []string{"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06"} {
			if day, dayErr := time.Parse(layout, said[1]); dayErr == nil {
				return bank.ParseMoment(day.Format(time.DateOnly) + said[2])
			}
		}
	}
	parts := withoutYear().FindStringSubmatch(text)
	if said := inWords().FindStringSubmatch(memo.Fold(text)); said != nil && said[3] != "" {
		return bank.ParseMoment(strings.Join(said[1:], "/"))
	} else if said != nil {
		parts = said
	}
	for year := near.Year() - 1; year <= near.Year()+1 && parts != nil; year++ {
		day, dayErr := bank.ParseMoment(fmt.Sprintf("%s/%s/%d%s", parts[1], parts[2], year, parts[3]))
		if dayErr == nil && day.Sub(near).Abs() <= halfYear {
			return day, nil
		}
	}
	return time.Time{}, err
}

const halfYear = 183 * bank.Day

// DayInWords writes a date so that its day and month cannot be mistaken. The zero time is blank.
func DayInWords(at time.Time, lang i18n.Language) string {
	if at.IsZero() {
		return ""
	}
	at = at.In(bank.Vietnam)
	day := at.Format(lang.Say("2 tháng 1 năm 2006", "2 January 2006"))
	if at.Sub(bank.StartOfDay(at)) == bank.OpeningTime {
		return day
	}
	return day + strings.TrimSuffix(at.Format(", 15:04:05"), ":00")
}

// dateColumn remembers what shows that Excel has swapped a column's days and months.
type dateColumn struct {
	textRow  int  // the first date that stayed text, with a day over 12
	swapped  int  // the first real date whose day and month could be swapped
	dayFirst bool // some date shows that nothing was swapped
}

func (r *rowReader) readDate(row int, cell grid.Cell, f Field) (time.Time, error) {
	if IsBlank(cell.Text) {
		return time.Time{}, nil
	}
	at, isSerial := r.fromSerial(cell.Text)
	if !isSerial {
		near := r.near
		if f == Ordered {
			near = time.Now().Add(bank.Day - halfYear) // an order was placed in the past
		}
		var err error
		if at, err = ReadDate(r.inFull(cell.Text, f), near); err != nil {
			return time.Time{}, err
		}
	}
	if !r.book.IsCSV && (isSerial || strings.Contains(cell.Text, "/")) {
		r.dates[f].note(row, at, isSerial)
	}
	return at, nil
}

// inFull reads a due date such as "trước 10/1", or "ngày 5" in a list whose month is known.
func (r *rowReader) inFull(text string, f Field) string {
	if f != Due || startsWithDigit(text) {
		return text
	}
	month := r.period.Format(periodLayout)
	if r.period.IsZero() {
		month = strings.Join(r.months, " ") // which is no date, unless there is just one
	}
	if day := dayAlone().FindStringSubmatch(memo.Fold(text)); day != nil {
		return fmt.Sprintf("%s-%02s", month, day[1])
	}
	return beforeDay().ReplaceAllString(text, "$1")
}

func (r *rowReader) fromSerial(value string) (at time.Time, ok bool) {
	parts := dateSerial().FindStringSubmatch(value)
	if parts == nil {
		return time.Time{}, false
	}
	days, _ := strconv.Atoi(parts[1])
	fraction, _ := strconv.ParseFloat("0."+parts[2], 64)
	clock := time.Duration(fraction * float64(bank.Day)).Round(time.Second)
	if fraction == 0 {
		clock = bank.OpeningTime
	}
	if r.book.Date1904 {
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
	for _, f := range []Field{Due, Ordered} {
		if d := r.dates[f]; d.textRow > 0 && d.swapped > 0 && !d.dayFirst {
			r.problem(d.swapped, f, r.lang.Say(
				"có thể Excel đã đảo ngày và tháng: ô này là ngày, còn dòng %d là chữ. Hãy gõ lại cột này theo dạng 2027-03-25.",
				"Excel may have swapped the day and the month: this cell is a date, but row %d is text. Type the column again as 2027-03-25.", d.textRow))
		}
	}
}
