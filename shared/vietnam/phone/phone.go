// Package phone reads phone numbers as people type them and spreadsheets save
// them. A number has one stored form: 0901234567 in Vietnam, and + with its
// digits anywhere else.
package phone

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tingting/tingting/shared/base/fault"
)

const countryCode = "84"

var (
	// A mobile or fixed number without the 0 or 84 before it.
	national = regexp.MustCompile(`^(?:[35789]\d{8}|2\d{9})$`)
	// Mobile numbers had eleven digits until 2018.
	retired = regexp.MustCompile(`^(?:0|\+?84)1[2689]\d{8}$`)
	foreign = regexp.MustCompile(`^\+[1-9]\d{7,14}$`)
	// What a program makes of a number: 901234567.0, or 9.01234567E+08.
	decimal    = regexp.MustCompile(`^(\d{9,12})[.,]0{1,2}$`)
	scientific = regexp.MustCompile(`^(\d)[.,](\d+)[eE]\+?(\d{1,2})$`)
)

// Parse returns the stored form of one phone number.
func Parse(text string) (string, error) {
	typed := strings.TrimSpace(norm.NFKC.String(text))
	number := withoutSeparators(decimal.ReplaceAllString(typed, "$1"))
	if parts := scientific.FindStringSubmatch(typed); parts != nil {
		if exponent, _ := strconv.Atoi(parts[3]); exponent != len(parts[2]) {
			return "", fault.Invalid("phone_rounded", "a spreadsheet has rounded the phone number to %.40q: format its column as text and type it again", typed)
		}
		number = parts[1] + parts[2]
	}
	if rest, ok := strings.CutPrefix(number, "00"); ok {
		number = "+" + rest
	}
	if stored, ok := vietnamese(number); ok {
		return stored, nil
	}
	switch {
	case national.MatchString(number): // a spreadsheet took it for a number
		return "0" + number, nil
	case foreign.MatchString(number) && !strings.HasPrefix(number, "+"+countryCode):
		return number, nil
	case number == "":
		return "", fault.Invalid("phone_missing", "the phone number is missing")
	case retired.MatchString(number):
		return "", fault.Invalid("phone_retired", "%.40q is an old 11-digit mobile number: give its 10-digit form", typed)
	case len(Find(typed)) > 1:
		return "", fault.Invalid("phone_several", "%.40q holds several phone numbers: keep one", typed)
	}
	return "", fault.Invalid("phone_invalid", "%.40q is not a phone number: write it as 0901234567, or a foreign one with + and its country code", typed)
}

// International returns a stored number as its country code and digits: 84901234567.
func International(stored string) string {
	if rest, ok := strings.CutPrefix(stored, "0"); ok {
		return countryCode + rest
	}
	return strings.TrimPrefix(stored, "+")
}

// vietnamese returns the stored form of a number that starts with 0 or the country code.
func vietnamese(number string) (string, bool) {
	for _, start := range []string{"0", "84", "+84", "840", "+840"} {
		if rest, ok := strings.CutPrefix(number, start); ok && national.MatchString(rest) {
			return "0" + rest, true
		}
	}
	return "", false
}

func withoutSeparators(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Pd, unicode.Cf) || strings.ContainsRune(".,()'’", r) {
			return -1
		}
		return r
	}, text)
}
