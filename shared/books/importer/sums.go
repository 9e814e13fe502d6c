package importer

import (
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

const digits = "0123456789"

var (
	// A number as an .xlsx stores it.
	storedNumber = pattern(`^(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	// A program's way to write a large number, with a decimal comma on Vietnamese Windows.
	// Three decimals are left out: 15000.000 may be 15 million.
	computed = pattern(`^0\.0+$|^\d{5,}[.,](?:\d\d?|\d{4,})$|^\d+(?:\.\d+)?[eE]\+?\d\d?$`)

	freeWords = pattern(`^(DUOC )?(MIEN( (PHI|HOC PHI|THU|GIAM 100|100))?|FREE|KHONG THU( PHI)?)$`)
	// What says in any column that all is paid, and what says so only under a header such as "Đã nộp".
	paidWords  = pattern(`^((DA )?(THANH TOAN|TT|NOP|DONG|THU|TRA)( (DU|HET|XONG|ROI|TOAN BO))|DA (THANH TOAN|TT|NOP|DONG|THU|TRA|CK|CHUYEN KHOAN)( (TIEN|HOC PHI))?|(FULLY )?PAID)$`)
	ticks      = pattern(`^(X|V|R|OK|ROI|XONG|DU|CO|YES|TRUE)$`)
	payMethod  = pattern(`^(CK|TM|CHUYEN KHOAN|TIEN MAT|CASH)$`)
	notYet     = pattern(`^(CHUA|KHONG|CHO|NO|FALSE|UNPAID|PENDING)\b\D*$`)
	partlyPaid = pattern(`\b(MOT PHAN|1 PHAN|COC|THIEU|PARTIAL\w*|PARTLY)\b`)
)

// ReadAmount reads a sum as a cell may hold it: 1500000, 1.500.000 đ, 1500k, 1tr5,
// or a program's 1.5E+06. It refuses a blank, a zero and what may be meant in thousands.
func ReadAmount(text string) (int64, error) {
	// Most cells are plain numbers that no phone is written as.
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= bank.MinBareAmount && n < 1e10 && text[0] >= '1' {
		return n, nil
	}
	return bank.ReadAmount(asTyped(text))
}

// IsFree reports whether an amount says that there is nothing to bill, as 0 and "Miễn phí" do. A blank does not say it.
func IsFree(amount string) bool {
	_, err := ReadAmount(amount)
	return !IsBlank(amount) && (isZero(amount) || fault.Code(err) == "amount_zero" || freeWords().MatchString(memo.Fold(amount)))
}

// ReadDeposit reads a sum, or a share of an amount such as 30%. A blank is 0.
func ReadDeposit(text string, amount int64) (int64, error) {
	return bank.ReadDeposit(asTyped(text), amount)
}

func asTyped(text string) string {
	switch {
	case IsBlank(text):
		return ""
	case computed().MatchString(text):
		return scaled(strings.Replace(text, ",", ".", 1), 1)
	}
	return text
}

// scaled multiplies a number and writes it to Excel's 15 digits, so that a formula's 1650000.0000000002 is whole.
func scaled(number string, factor float64) string {
	n, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	return strconv.FormatFloat(n*factor, 'g', 15, 64)
}

// IsBlank is also true of the dash that people, and Excel's accounting format, put for nothing.
func IsBlank(text string) bool { return text == "" || text == "-" || text == "–" || text == "—" }

// isZero is true of a blank, and of nothing as a currency format shows it: "0 ₫", "- ₫".
func isZero(text string) bool {
	return IsBlank(text) || (text[0] == '0' || text[0] == '-') && strings.Trim(text, "0.,- đ₫VNDĐ") == ""
}

func isNumeric(text string) bool { return text != "" && strings.Trim(text, digits+"., ") == "" }

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// isSum is true of what can only be money: a round number, or one with groups or a unit.
func isSum(text string) bool {
	if !startsWithDigit(text) || text[0] == '0' || strings.HasSuffix(text, "m") { // more often metres than millions
		return false
	}
	sum, err := ReadAmount(text)
	return err == nil && (sum%100 == 0 || strings.Trim(text, digits) != "")
}

// readSum reads a cell of money, which may be blank, zero or negative.
func (r *reading) readSum(cell grid.Cell, u unit) (int64, error) {
	if isZero(cell.Text) {
		return 0, nil
	}
	if r.book.InThousands(cell) {
		u = thousand
	}
	text, sign := unsigned(cell.Text)
	sum, err := readIn(u, text, cell.IsNumber)
	if err != nil && cell.IsNumber && u <= dong {
		// What is stored may be no sum in đồng (333333.33) when the cell shows one (333,333).
		shown, _ := unsigned(r.book.Shown(cell))
		if sum, shownErr := ReadAmount(shown); shownErr == nil {
			return sign * sum, nil
		}
	}
	if fault.Code(err) == "amount_zero" {
		return 0, nil
	}
	return sign * sum, err
}

func unsigned(text string) (_ string, sign int64) {
	if rest := strings.TrimLeft(text, "-−"); rest != text {
		return strings.TrimSpace(rest), -1
	}
	return text, 1
}

// readIn gives a bare number its column's unit. One with a unit of its own keeps that.
func readIn(u unit, text string, isNumber bool) (int64, error) {
	// Typed, 1.500 is fifteen hundred; stored, it is one and a half.
	_, decimals, _ := strings.Cut(text, ".")
	isStored := isNumber || u == dong && len(decimals) != 3 && storedNumber().MatchString(text)
	if u <= unsaid || !isStored && !isNumeric(text) {
		return ReadAmount(text)
	}
	written := text + map[unit]string{dong: "đ", thousand: "k", million: "tr"}[u]
	if isStored {
		written = scaled(text, float64(u)) + "đ"
	}
	sum, err := bank.ReadAmount(written)
	// A title from an old template may say thousands over sums that are written in full.
	if u == thousand && sum >= 100e6 && sum%1e6 == 0 || u == million && sum >= 10e9 {
		return 0, errUnit
	}
	return sum, err
}

// share returns a cell as a percentage, if it is one.
func (r *reading) share(cell grid.Cell) (percentage string, ok bool) {
	if cell.IsNumber && len(cell.Text) > 0 && cell.Text[0] <= '1' && strings.HasSuffix(r.book.Shown(cell), "%") {
		return scaled(cell.Text, 100) + "%", true // 12.5% may be shown as 13%
	}
	return cell.Text, strings.HasSuffix(cell.Text, "%")
}

// saysPaid reports whether a cell says, without a sum, that its order is paid in full: "Đã nộp", a tick, or the day of payment.
func (r *reading) saysPaid(cell grid.Cell, c *Column) bool {
	switch {
	case IsBlank(cell.Text):
		return false
	case cell.IsNumber || isNumeric(cell.Text):
		return r.book.IsDate(cell)
	case paidWords().MatchString(memo.Fold(cell.Text)):
		return true
	case c.isStatus && !payingWord().MatchString(memo.Fold(c.Header)):
		return false
	case c.isStatus:
		return isTick(cell.Text)
	}
	_, err := ReadDate(cell.Text, r.near)
	return err == nil || isTick(cell.Text) || c.field == Paid && payMethod().MatchString(memo.Fold(cell.Text))
}

func isTick(text string) bool {
	return ticks().MatchString(memo.Fold(text)) || strings.Trim(text, "✓✔✅☑\uFE0F") == ""
}
