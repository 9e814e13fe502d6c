// Package cause names the reasons why work waits, is skipped or has failed. What
// is stored is a code, from which each page words the reason and its remedy in
// the shop's language. What another system said is kept beside it, as the detail.
package cause

import (
	"errors"

	"github.com/tingting/tingting/shared/base/i18n"
)

// Cause is an error with a code.
type Cause struct {
	Code                string
	vietnamese, english string
}

var known = map[string]*Cause{}

// New declares a cause. Call it for a package's variable, beside the code that meets it.
func New(code, vietnamese, english string) *Cause {
	if known[code] != nil {
		panic("two causes have the code " + code)
	}
	known[code] = &Cause{code, vietnamese, english}
	return known[code]
}

func (c *Cause) Error() string { return c.english }

// With adds what another system said, or the value at fault.
func (c *Cause) With(detail error) error { return detailed{c, detail} }

type detailed struct {
	cause  *Cause
	detail error
}

func (d detailed) Error() string   { return Text(i18n.English, d.cause.Code, d.detail.Error()) }
func (d detailed) Unwrap() []error { return []error{d.cause, d.detail} }

// Code returns the code of the Cause in err's chain, or "".
func Code(err error) string {
	if c, ok := errors.AsType[*Cause](err); ok {
		return c.Code
	}
	return ""
}

// Detail returns what err says beyond its code: all of it, if it has none.
func Detail(err error) string {
	if d, ok := errors.AsType[detailed](err); ok {
		return d.detail.Error()
	}
	if err == nil || Code(err) != "" {
		return ""
	}
	return err.Error()
}

// Words gives a code in a language, or "" for one that is not known.
func Words(language i18n.Language, code string) string {
	if c := known[code]; c != nil {
		return language.Say(c.vietnamese, c.english)
	}
	return ""
}

// Text is Words, followed by the detail. Either may be empty.
func Text(language i18n.Language, code, detail string) string {
	words := Words(language, code)
	if words == "" || detail == "" {
		return words + detail
	}
	return words + " (" + detail + ")"
}
