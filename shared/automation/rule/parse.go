package rule

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/plain"
)

var (
	errTooLarge = errors.New("the rule is larger than the limit of 32 KiB")
	numberShape = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
)

// ParseJSON reads and checks one rule. If name is given, the rule may leave its own out.
func (l Language) ParseJSON(body []byte, name string) (Rule, error) {
	if len(body) > 4*maxSize { // room for indentation; Compile measures the rule itself
		return Rule{}, Invalid("", "%s", errTooLarge)
	}
	if !utf8.Valid(body) {
		return Rule{}, Invalid("", "the rule is not UTF-8; save or send it as UTF-8")
	}
	var value Value
	if err := value.UnmarshalJSON(bytes.TrimPrefix(body, []byte("\uFEFF"))); err != nil {
		return Rule{}, Invalid("", "the rule cannot be read as JSON: %s", plain.Quote(err.Error(), 200))
	}
	return l.parse(value, name)
}

// UnmarshalJSON reads a rule's shape, and leaves the rest to Compile.
func (r *Rule) UnmarshalJSON(data []byte) (err error) {
	var value Value
	if err := value.UnmarshalJSON(data); err != nil {
		return err
	}
	*r, err = read(value)
	return err
}

func (l Language) parse(value Value, name string) (Rule, error) {
	r, err := read(value)
	if err != nil {
		return r, err
	}
	if r.Name = cmp.Or(r.Name, name); name != "" && r.Name != name {
		return r, Invalid("name", "is %.64q, but the rule is being saved as %.64q", r.Name, name)
	}
	program, err := l.Compile(r)
	if err != nil {
		return r, err
	}
	return program.Rule, nil
}

// reader reads the fields of one object, and keeps the first fault of the whole rule.
type reader struct {
	value Value
	place string
	fault *error
}

func read(value Value) (Rule, error) {
	var fault error
	top := reader{value: value, fault: &fault}.only("name", "enabled", "when", "before", "after", "if", "do")
	r := Rule{
		Name: top.literal("name"), Enabled: true,
		Before: Wait(top.literal("before")), After: Wait(top.literal("after")), If: top.literal("if"),
	}
	switch enabled := value.Get("enabled"); {
	case enabled.kind == boolean:
		r.Enabled = enabled.text == "true"
	case !enabled.isBlank():
		top.fail("enabled", "must be true or false")
	}
	for _, event := range oneOrList(value.Get("when")) {
		if event.kind != text {
			top.fail("when", "must be an event type such as order.paid, or a list of them")
		}
		r.When = append(r.When, strings.TrimSpace(event.text))
	}
	for i, action := range oneOrList(value.Get("do")) {
		r.Do = append(r.Do, reader{action, fmt.Sprintf("do[%d]", i), &fault}.action())
	}
	return r, fault
}

func oneOrList(v Value) []Value {
	if v.kind == list || v.isBlank() {
		return v.items
	}
	return []Value{v}
}

func (r reader) action() Action {
	if r.value.kind == text { // one that takes no fields
		return Action{Kind: r.value.text}
	}
	if len(r.value.fields) != 1 {
		r.fail("", "must hold exactly one action; give each its own item in the list")
		return Action{}
	}
	return Action{r.value.fields[0].Name, r.value.fields[0].Value}
}

// only requires an object with no fields but these, each at most once.
func (r reader) only(known ...string) reader {
	if r.value.kind != object {
		r.fail("", "expected an object with the fields %s", strings.Join(known, ", "))
	}
	seen := map[string]bool{}
	for _, field := range r.value.fields {
		if !slices.Contains(known, field.Name) {
			r.fail("", "unknown field %.40q; the fields are %s", field.Name, strings.Join(known, ", "))
		} else if seen[field.Name] {
			r.fail(field.Name, "is given twice")
		}
		seen[field.Name] = true
	}
	return r
}

func (r reader) literal(name string) string {
	v := r.value.Get(name)
	if !v.IsScalar() {
		r.fail(name, "must be text")
	}
	return strings.TrimSpace(v.text)
}

func (r reader) fail(field, format string, args ...any) {
	if *r.fault == nil {
		*r.fault = Invalid(within(r.place, field), format, args...)
	}
}
