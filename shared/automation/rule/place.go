package rule

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// place is where a value lands, and how it must be written to stay a value there.
type place struct {
	timeLayout string
	flat       bool // it takes only a text, a number or a boolean
	escape     func(before, value string) string
}

var (
	// Telegram messages are sent as plain text, so only a line break could pose as part of the message.
	inMessage = place{momentLayout, true, oneLine}
	inZalo    = place{dayLayout, true, oneLine}
	// Cells are written RAW, so = starts no formula. This layout sorts as text.
	inCell = place{time.DateTime, true, asItIs}
	inJSON = place{time.RFC3339, false, asItIs}
	inPath = place{time.RFC3339, true, percentEncoded}
)

func asItIs(_, value string) string { return value }

func oneLine(_, value string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, value)
}

func percentEncoded(before, value string) string {
	if strings.Contains(before, "?") {
		return url.QueryEscape(value)
	}
	return url.PathEscape(value)
}

// checkPath refuses a path that a server could read as leaving the endpoint's address.
func checkPath(path string) error {
	route, _, _ := strings.Cut(path, "?")
	if strings.ContainsAny(path, `#\`) || strings.ContainsFunc(path, unicode.IsSpace) || strings.ContainsFunc(path, unicode.IsControl) {
		return errors.New(`must not hold white space, # or \`)
	}
	if route != "" && (!strings.HasPrefix(route, "/") || strings.Contains(route, "//")) {
		return errors.New("must start with one / and have no empty part, as in /orders/{{ order.code }}; the host comes from the settings")
	}
	for segment := range strings.SplitSeq(route, "/") {
		decoded, err := url.PathUnescape(segment)
		if err != nil {
			return errors.New("has a % that two hex digits do not follow")
		}
		if decoded == "." || decoded == ".." {
			return errors.New("must not have . or .. as a part")
		}
	}
	return nil
}

// valueOf turns an expression's result into a Value. It counts as it goes,
// because a short list can name one large value many times.
func (f *filling) valueOf(result any, timeLayout string, depth int) (Value, error) {
	if f.size++; f.size > maxSent {
		return Value{}, errSendsTooMuch
	}
	if depth > deepest/2 {
		return Value{}, errTooDeep
	}
	switch result := direct(result).(type) {
	case time.Time:
		return Text(result.In(bank.Vietnam).Format(timeLayout)), nil
	case time.Duration:
		return Text(result.String()), nil
	case []any:
		v := Value{kind: list}
		for _, item := range result {
			converted, err := f.valueOf(item, timeLayout, depth+1)
			if err != nil {
				return v, err
			}
			v.items = append(v.items, converted)
		}
		return v, nil
	case map[string]any:
		v := Object()
		for _, name := range slices.Sorted(maps.Keys(result)) {
			f.size += len(name)
			converted, err := f.valueOf(result[name], timeLayout, depth+1)
			if err != nil {
				return v, err
			}
			v.fields = append(v.fields, Field{plain.Text(name), converted})
		}
		return v, nil
	}

	encoded, err := json.Marshal(result)
	if err != nil {
		return Value{}, errors.New("the result is not a value that can be sent; was something divided by zero?")
	}
	if f.size += len(encoded); f.size > maxSent {
		return Value{}, errSendsTooMuch
	}
	// It is counted as deeper than it is, so that it can still be read back from inside a body.
	return readJSON(newDecoder(encoded), depth+maxDepth+1)
}

var (
	storableNumber = regexp.MustCompile(`^[-._\d]{1,40}([eE][+-]?\d{1,2})?$`)
	// In Vietnam 500.000 is five hundred thousand; to a program it is 500.
	groupedNumber = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// checkNumber checks a number as a rule's author wrote it.
func checkNumber(written string) error {
	if groupedNumber.MatchString(written) {
		return fmt.Errorf("%s would be read as a fraction; write %s", written, strings.ReplaceAll(written, ".", ""))
	}
	if !storableNumber.MatchString(written) {
		return errors.New("is too large a number; put it in quotes")
	}
	return nil
}
