package importer

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

var (
	formulaError = regexp.MustCompile(`^#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!|##+)$`)
	// How a spreadsheet shortens a long number. Its last digits are gone.
	rounded = regexp.MustCompile(`^\d(?:[.,]\d+)?E\+\d+$`)
	// A program's way to write a large number. Three decimals are left out: 15000.000 may be 15 million.
	computed = regexp.MustCompile(`^0\.0+$|^\d{5,}\.(?:\d\d?|\d{4,})$|^\d+(?:\.\d+)?[eE]\+?\d\d?$`)
)

// isBlank is also true of the dash that people, and Excel's accounting format, put for nothing.
func isBlank(value string) bool {
	return value == "" || value == "-" || value == "–" || value == "—"
}

// setField reads one cell into its field of the row.
func (r *rowReader) setField(row *Row, l line, c Column) (err error) {
	value := l.value(c.Index)
	switch {
	case c.Field == Ignored:
		return nil
	case formulaError.MatchString(value) && c.Field != Metadata:
		return errFormula
	}
	switch c.Field {
	case Reference:
		row.Reference, err = readReference(l, c)
	case Amount:
		row.Amount, err = readMoney(l, c, 0)
	case Deposit:
		row.Deposit, err = readMoney(l, c, row.Amount)
	case Paid:
		if !isBlank(value) {
			row.Paid = new(int64)
			*row.Paid, err = readMoney(l, c, 0)
		}
	case Due:
		row.Due, err = r.readDate(l, c)
	case Ordered:
		row.Ordered, err = r.readDate(l, c)
	case Phone:
		row.Phone, err = readPhone(value)
	case Code:
		row.Code, err = readCode(value)
	case Email:
		if !isBlank(value) {
			row.Email = value
		}
	case Title:
		row.Title = readLiteral(l.shown(c.Index))
	case Name:
		row.Name = readLiteral(l.shown(c.Index))
	default:
		row.setMetadata(c.Key(), l.shown(c.Index))
	}
	return err
}

func (row *Row) setMetadata(key, value string) {
	if value == "" {
		return
	}
	if row.Metadata == nil {
		row.Metadata = map[string]string{}
	}
	row.Metadata[key] = value
}

// readReference gives a number the same text whether or not its cell groups the digits.
func readReference(l line, c Column) (string, error) {
	value, shown := l.value(c.Index), l.shown(c.Index)
	switch {
	case isBlank(value):
		return "", errNoReference
	case rounded.MatchString(value):
		return "", errRounded
	case rounded.MatchString(shown), strings.ReplaceAll(shown, ",", "") == value:
		return readLiteral(value), nil
	}
	return readLiteral(shown), nil
}

// readMoney reads a sum. What is stored may be no sum in đồng (0.3, 1500, 333333.33)
// when the cell shows one (30%, 1,500k, 333,333).
func readMoney(l line, c Column, orderAmount int64) (int64, error) {
	read := func(text string) (int64, error) {
		if isBlank(text) {
			text = ""
		}
		switch c.Field {
		case Deposit:
			return bank.ReadDeposit(text, orderAmount)
		case Paid:
			return bank.ReadOptionalAmount(text)
		default:
			return bank.ReadAmount(text)
		}
	}
	value := l.value(c.Index)
	if computed.MatchString(value) {
		value = scaled(value, 1)
	}
	amount, err := read(value)
	if err == nil {
		return amount, nil
	}
	shown := l.shown(c.Index)
	if strings.HasSuffix(shown, "%") && storedNumber.MatchString(value) {
		shown = scaled(value, 100) + "%" // 12.5% may be shown as 13%
	}
	if amount, shownErr := read(shown); shownErr == nil && !strings.HasPrefix(value, "-") {
		return amount, nil
	}
	return 0, err
}

// scaled multiplies a number and writes it to Excel's 15 digits, so that a formula's 1650000.0000000002 is whole.
func scaled(number string, factor float64) string {
	n, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	return strconv.FormatFloat(n*factor, 'g', 15, 64)
}

func readPhone(value string) (string, error) {
	if isBlank(value) || value == "0" { // a look-up of a blank cell gives 0
		return "", nil
	}
	return phone.Parse(value)
}

func readCode(value string) (string, error) {
	if isBlank(value) {
		return "", nil
	}
	code, err := memo.ParseCode(value)
	if err != nil {
		return "", errCode
	}
	return code, nil
}
