package wire

import (
	"errors"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// maxLabel keeps ids, accounts and references short enough for an index.
const maxLabel = 200

var (
	errNotScalar    = errors.New("has the wrong type: it must be text or a number")
	errNotSerial    = errors.New("must be a whole number that is not negative")
	errNotDirection = errors.New(`must be "in" or "out"`)
	errTooLong      = errors.New("is longer than 200 characters")
)

// Fields reads a transfer's fields and remembers the first that is wrong, so that
// a parser reads as a table of names. Gateways write numbers as text and text as
// numbers; either is taken.
type Fields struct {
	Object Object
	Err    error
}

// Refuse records that a field is wrong. The reason reads on from its name.
func (f *Fields) Refuse(code, name string, reason error) {
	switch {
	case f.Err != nil:
	case errors.Is(reason, bank.ErrMissing):
		f.Err = fault.Invalid("missing_field", "%s %v", name, reason)
	default:
		f.Err = fault.Invalid(code, "%s %v; got %s", name, reason, plain.Cut(plain.Line(string(f.Object[name])), 40))
	}
}

// Text returns a field as text that Postgres takes; empty if absent or null.
func (f *Fields) Text(name string) string {
	text, ok := Scalar(f.Object[name])
	if !ok {
		f.Refuse("wrong_type", name, errNotScalar)
	}
	return plain.Text(text)
}

// Label returns an account or a reference. A lone 0 stands for none.
func (f *Fields) Label(name string) string {
	text := strings.TrimSpace(f.Text(name))
	if len(text) > maxLabel {
		f.Refuse("invalid_field", name, errTooLong)
	}
	if text == "0" {
		return ""
	}
	return text
}

// ID returns a field that must be there.
func (f *Fields) ID(name string) string {
	text := strings.TrimSpace(f.Text(name))
	if text == "" {
		f.Refuse("missing_field", name, bank.ErrMissing)
	}
	if len(text) > maxLabel {
		f.Refuse("invalid_field", name, errTooLong)
	}
	return text
}

// Serial returns a numeric id in one spelling, so that 7, "007" and 7.0 are one transfer.
func (f *Fields) Serial(name string) string {
	digits, fraction, _ := strings.Cut(f.ID(name), ".")
	if digits == "" || strings.Trim(digits, "0123456789") != "" || strings.Trim(fraction, "0") != "" {
		f.Refuse("wrong_type", name, errNotSerial)
		return ""
	}
	last := len(digits) - 1
	return strings.TrimLeft(digits[:last], "0") + digits[last:]
}

// Amount returns a positive amount.
func (f *Fields) Amount(name string) int64 {
	amount, err := bank.ParseAmount(f.Text(name))
	if err != nil {
		f.Refuse("invalid_amount", name, err)
	}
	return amount
}

// SignedAmount returns an amount that is negative for a debit.
func (f *Fields) SignedAmount(name string) (int64, bank.Direction) {
	amount, direction, err := bank.ParseSigned(f.Text(name))
	if err != nil {
		f.Refuse("invalid_amount", name, err)
	}
	return amount, direction
}

// Direction returns a field that says "in" or "out".
func (f *Fields) Direction(name string) bank.Direction {
	direction := bank.Direction(strings.ToLower(f.ID(name)))
	if direction != bank.In && direction != bank.Out {
		f.Refuse("invalid_field", name, errNotDirection)
	}
	return direction
}

// Time returns a booking time and its precision.
func (f *Fields) Time(name string) (time.Time, time.Duration) {
	at, precision, err := bank.ParseTime(f.Text(name))
	if err != nil {
		f.Refuse("invalid_time", name, err)
	}
	return at, precision
}
