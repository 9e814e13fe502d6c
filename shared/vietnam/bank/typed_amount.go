package bank

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
)

var (
	errNoAmount   = fault.Invalid("amount_missing", "the amount is missing")
	errNotAmount  = fault.Invalid("amount_unreadable", "the amount is not a number")
	errNegative   = fault.Invalid("amount_negative", "the amount is negative")
	errZero       = fault.Invalid("amount_zero", "the amount is zero")
	errGrouping   = fault.Invalid("amount_grouping", "the digits are not in groups of three")
	errFractional = fault.Invalid("amount_fractional", "đồng are whole")
	errAmbiguous  = fault.Invalid("amount_ambiguous", "the amount can be read in two ways")
	errSmall      = fault.Invalid("amount_small", "the amount may be meant in thousands: add k for thousands (1500k), or đ for đồng (1500đ)")
	errPhone      = fault.Invalid("amount_phone", "this looks like a phone or account number, and not an amount")
	errHuge       = fault.Invalid("amount_huge", "the amount is too large")
)

var (
	currency    = regexp.MustCompile(`^(vn[dđ]|₫) ?| ?(vn[dđ]|đồng|dong|[dđ₫])$`)
	amountText  = regexp.MustCompile(`^(\d(?:[\d., ]*\d)?) ?(\pL*) ?(?:(\d{1,3}) ?(\pL*))?$`)
	grouped     = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}((\.\d{3})+|(,\d{3})+|( \d{3})+))$`)
	fraction    = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:\.\d{3})+),(\d+)$|^(\d+|[1-9]\d{0,2}(?:,\d{3})+)\.(\d+)$`)
	countFirst  = regexp.MustCompile(`^\d+ [1-9]`)
	dialled     = regexp.MustCompile(`^(0\d{8,}|\+\d{10,})$`)
	withCountry = regexp.MustCompile(`^84[35789]\d{8}$`)
	percentage  = regexp.MustCompile(`^(\d{1,3}) ?%$`)
	separators  = strings.NewReplacer(".", "", ",", "", " ", "")
	phoneSigns  = strings.NewReplacer(".", "", ",", "", " ", "", "-", "", "(", "", ")", "")

	units = map[string]int64{
		"": 1, "k": 1e3, "nghìn": 1e3, "nghin": 1e3, "ngàn": 1e3, "ngan": 1e3,
		"tr": 1e6, "triệu": 1e6, "trieu": 1e6, "m": 1e6, "tỷ": 1e9, "tỉ": 1e9, "ty": 1e9,
	}
)

// MinBareAmount is the least that ReadAmount takes without a unit. In a shop,
// "350" and "1.500" are as often thousands, so they need a đ or a k.
const MinBareAmount = 10_000

// ReadAmount reads đồng as people type them: 1.500.000, 1,500,000, 1500k, 1,5tr
// or 1tr5. What could mean two amounts is refused, never guessed.
func ReadAmount(text string) (int64, error) {
	written := strings.ToLower(plain.Line(norm.NFKC.String(text)))
	bare := currency.ReplaceAllString(written, "")
	parts := amountText.FindStringSubmatch(bare)
	switch {
	case written == "":
		return 0, errNoAmount
	case strings.HasPrefix(bare, "-"), strings.HasPrefix(bare, "−"):
		return 0, errNegative
	case len(bare) > 60:
		return 0, errHuge
	case isPhone(bare, bare != written):
		return 0, errPhone
	case parts == nil || units[parts[2]] == 0:
		return 0, errNotAmount
	}
	unit := units[parts[2]]
	digits, err := typedDecimal(parts[1], unit)
	if err == nil && parts[3] != "" {
		digits, err = withTail(digits, unit, parts[3], units[parts[4]])
	}
	if err != nil {
		return 0, err
	}
	exact, _ := new(big.Rat).SetString(digits)
	exact.Mul(exact, big.NewRat(unit, 1))
	switch amount := exact.Num().Int64(); {
	case !exact.IsInt():
		return 0, errFractional
	case exact.Cmp(big.NewRat(MaxAmount, 1)) > 0:
		return 0, errHuge
	case amount == 0:
		return 0, errZero
	case amount < MinBareAmount && unit == 1 && bare == written:
		return 0, errSmall
	default:
		return amount, nil
	}
}

// isPhone reports whether text is written as a phone or account number is. Without
// its plus, 84901234567 is a sum only if it says đồng or is round.
func isPhone(text string, inDong bool) bool {
	digits := phoneSigns.Replace(text)
	if dialled.MatchString(digits) {
		return !strings.HasPrefix(text, "0.") && !strings.HasPrefix(text, "0,")
	}
	return !inDong && withCountry.MatchString(digits) && !strings.HasSuffix(digits, "000000") && !fraction.MatchString(text)
}

// typedDecimal rewrites a number without grouping, and with a point before any fraction.
func typedDecimal(number string, unit int64) (string, error) {
	if grouped.MatchString(number) {
		if unit >= 1e6 && strings.Count(number, ".")+strings.Count(number, ",") == 1 {
			return "", errAmbiguous // 1.250tr
		}
		if unit > 1 && countFirst.MatchString(number) {
			return "", errAmbiguous // "2 500k" may be two things for 500k
		}
		return separators.Replace(number), nil
	}
	parts := fraction.FindStringSubmatch(number)
	if parts == nil {
		return "", errGrouping
	}
	whole, rest := parts[1]+parts[3], parts[2]+parts[4]
	// 150.00 is more likely a dropped zero than a hundred and fifty đồng.
	if unit == 1 && !strings.ContainsAny(whole, ".,") || unit == 1e3 && len(rest) > 1 {
		return "", errGrouping
	}
	return separators.Replace(whole) + "." + rest, nil
}

// withTail adds what follows the unit in 1tr5 or 1tr50k.
func withTail(whole string, unit int64, tail string, tailUnit int64) (string, error) {
	switch {
	case unit == 1 || strings.Contains(whole, "."):
		return "", errNotAmount
	case tailUnit*1000 == unit && tailUnit > 1:
		return whole + "." + strings.Repeat("0", 3-len(tail)) + tail, nil
	case tailUnit != 1:
		return "", errNotAmount
	case len(tail) == 2 && tail[1] == '0': // 1tr50 is said for 1.050.000, and typed for 1.500.000
		return "", errAmbiguous
	}
	return whole + "." + tail, nil
}

// ReadDeposit reads the deposit of an order of this amount. It may be blank, zero or a percentage.
func ReadDeposit(text string, amount int64) (int64, error) {
	if share := percentage.FindStringSubmatch(plain.Line(text)); share != nil {
		percent, err := strconv.ParseInt(share[1], 10, 64)
		return amount * percent / 100, err
	}
	return ReadOptionalAmount(text)
}

// ReadOptionalAmount is ReadAmount for a sum that may be blank or zero.
func ReadOptionalAmount(text string) (int64, error) {
	amount, err := ReadAmount(text)
	if errors.Is(err, errNoAmount) || errors.Is(err, errZero) {
		return 0, nil
	}
	return amount, err
}
