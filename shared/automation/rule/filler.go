package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/cause"
)

// Step is an action with its values filled in. With Skip or Err, it is not to be sent.
type Step struct {
	Action
	Skip *cause.Cause
	Err  error
	// Lacks says that a value is blank because the event has no order, or no transaction.
	Lacks *cause.Cause
	// Prose names the entries that may be shortened to fit: they read names, and never a code, an amount or a link.
	Prose []string
}

// Stopped reports whether it has Skip or Err.
func (s Step) Stopped() bool { return s.Skip != nil || s.Err != nil }

// Filler is a Verb's view of one action that is being filled in. It keeps the first fault or reason to skip.
type Filler struct {
	Step
	Data Data

	program *Program
	number  int
	scope   scope
	size    int
}

// Fail fails the action for a cause of the Verb's own.
func (f *Filler) Fail(err error) {
	if !f.Stopped() {
		f.Err = err
	}
}

// FailIf blames a field of the rule for an error.
func (f *Filler) FailIf(err error, field string) {
	if err != nil {
		f.Fail(Broken.With(fmt.Errorf("%s: %w", f.program.Place(f.number, field), err)))
	}
}

// SkipIf leaves the action out for a reason that is nobody's fault.
func (f *Filler) SkipIf(lacking bool, reason *cause.Cause) {
	if lacking && !f.Stopped() {
		f.Skip = reason
	}
}

// Set replaces a field. The zero Value takes it away.
func (f *Filler) Set(field string, value Value) { f.Fields = f.Fields.With(field, value) }

// Line fills in a field that Checker.Template has checked, and returns it.
func (f *Filler) Line(field string, in Medium) string {
	if f.Text(field) == "" {
		return ""
	}
	filled, err := f.text(f.program.templates[f.Text(field)], in)
	f.FailIf(err, field)
	f.Set(field, Text(strings.TrimSpace(filled)))
	return f.Text(field)
}

// Tree fills in a field that Checker.Tree or FlatObject has checked, and returns it.
func (f *Filler) Tree(field string, in Medium) Value {
	for _, entry := range f.Fields.Get(field).fields {
		if entry.Value.kind == text && f.program.templates[entry.Value.text].isProse() {
			f.Prose = append(f.Prose, entry.Name)
		}
	}
	f.Set(field, f.tree(f.Fields.Get(field), field, in))
	return f.Fields.Get(field)
}

// SetEvent makes a field the whole event, as the API gives it.
func (f *Filler) SetEvent(field string) {
	event, err := f.valueOf(f.scope.Event, InJSON.TimeLayout, 0)
	if f.FailIf(err, field); err == nil {
		f.Set(field, event)
	}
}

func (f *Filler) tree(v Value, field string, in Medium) Value {
	filled := Value{kind: v.kind, text: v.text}
	if v.kind == text {
		var err error
		filled, err = f.value(f.program.templates[v.text], in)
		f.FailIf(err, field)
	}
	for i, item := range v.items {
		filled.items = append(filled.items, f.tree(item, fmt.Sprintf("%s[%d]", field, i), in))
	}
	for _, entry := range v.fields {
		filled.fields = append(filled.fields, Field{entry.Name, f.tree(entry.Value, within(field, entry.Name), in)})
	}
	if in.Flat && filled.isBlank() {
		return Text("")
	}
	return filled
}

var proseFields = []string{"order.customer.name", "customer.name", "order.title", "transaction.memo"}

// isProse reports whether the template reads free text and nothing else.
func (t *template) isProse() bool {
	for _, e := range t.expressions {
		for _, path := range e.reads {
			if !slices.ContainsFunc(proseFields, func(field string) bool { return strings.HasPrefix(field+".", path+".") }) {
				return false
			}
		}
	}
	return len(t.expressions) > 0
}
