package rule

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Medium is where a value lands, and how it must be written to stay a value there.
type Medium struct {
	TimeLayout string
	Flat       bool // it takes only a text, a number or a boolean
	// Escape may be nil. before is the text up to the value.
	Escape func(before, value string) string
}

var (
	// InMessage is plain text, in which only a line break could pose as part of the message.
	InMessage = Medium{momentLayout, true, OneLine}
	// InJSON keeps the types of values.
	InJSON = Medium{TimeLayout: time.RFC3339}
)

func (m Medium) escape(before, value string) string {
	if m.Escape == nil {
		return value
	}
	return m.Escape(before, value)
}

// OneLine is the Escape of a value that must not start a line.
func OneLine(_, value string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, value)
}

// valueOf turns an expression's result into a Value. It counts as it goes,
// because a short list can name one large value many times.
func (f *Filler) valueOf(result any, timeLayout string, depth int) (Value, error) {
	if f.size++; f.size > maxSent {
		return Value{}, errSendsTooMuch
	}
	if depth > deepest/2 {
		return Value{}, errTooDeep
	}
	switch result := direct(result).(type) {
	case time.Time:
		return Text(result.In(bank.Vietnam).Format(timeLayout)), nil
	case float64:
		if tidied := tidy(result); tidied != result {
			return f.valueOf(tidied, timeLayout, depth)
		}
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
	return readJSON(newDecoder(encoded), depth+maxDepth+3) // as deep as it can lie in a stored action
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
