package bank

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// The reasons for which an amount is refused. Each reads on from the field's name.
var (
	ErrMissing    = errors.New("is missing")
	ErrNotNumber  = errors.New("is not a plain number such as 150000")
	ErrZero       = errors.New("is zero")
	ErrNegative   = errors.New("is negative")
	ErrFractional = errors.New("is fractional, and đồng are whole")
	ErrTooLarge   = fmt.Errorf("is too large: it overflows the limit of %s", Format(MaxAmount))
)

// mostWholeDigits is no part of the pattern, because a long counted repeat takes milliseconds to compile at every start.
const mostWholeDigits = 400

var (
	decimal = regexp.MustCompile(`^[+-]?(\d+)(\.\d{1,30})?([eE][+-]?\d{1,3})?$`)
	// In Vietnam "150.000" is a hundred and fifty thousand; to a program it is 150.
	ambiguous = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}\.\d{3}$`)
)

// Format writes an amount as Vietnamese do: "1.500.000đ".
func Format(amount int64) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(amount, 10), "-")
	var b strings.Builder
	if negative {
		b.WriteByte('-')
	}
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 {
			b.WriteByte('.')
		}
		b.WriteByte(digits[i])
	}
	return b.String() + "đ"
}

// ParseAmount reads a gateway's positive amount, such as "150000" or "150000.00".
func ParseAmount(s string) (int64, error) {
	amount, direction, err := ParseSigned(s)
	if direction == Out {
		return 0, ErrNegative
	}
	return amount, err
}

// ParseSigned reads an amount whose sign is its direction. It is exact: no
// value passes through a float.
func ParseSigned(s string) (int64, Direction, error) {
	s = strings.TrimSpace(s)
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		if n, err = parseDecimal(s); err != nil {
			return 0, "", err
		}
	}
	switch {
	case n == 0:
		return 0, "", ErrZero
	case n > MaxAmount || n < -MaxAmount:
		return 0, "", ErrTooLarge
	case n < 0:
		return -n, Out, nil
	}
	return n, In, nil
}

func parseDecimal(s string) (int64, error) {
	if s == "" {
		return 0, ErrMissing
	}
	if parts := decimal.FindStringSubmatch(s); parts == nil || len(parts[1]) > mostWholeDigits || ambiguous.MatchString(s) {
		return 0, ErrNotNumber
	}
	exact, ok := new(big.Rat).SetString(s)
	switch {
	case !ok:
		return 0, ErrNotNumber
	case !exact.IsInt():
		return 0, ErrFractional
	case !exact.Num().IsInt64():
		return 0, ErrTooLarge
	}
	return exact.Num().Int64(), nil
}
