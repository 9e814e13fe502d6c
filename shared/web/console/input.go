package console

import "github.com/tingting/tingting/shared/base/plain"

// input is a labelled field of a form, for the template "input".
type input struct {
	Name, Value, Type string
	Problem           *problem
	Needed, Focus     bool

	refused bool // the page explains a refusal, of this field or another
}

// Input returns a field with what was typed into it if its form was refused, or else with initial.
func (f frame) Input(name, initial string) input {
	field := input{Name: name, Value: initial, Type: "text", refused: f.Problem != nil}
	if f.Sent(name) {
		field.Value = plain.Cut(plain.Line(f.visit.posted.Get(name)), 400)
	}
	if f.Problem != nil && f.Problem.Field == name {
		field.Problem, field.Focus = f.Problem, true
	}
	return field
}

// Sent reports whether the form that was refused has this field.
func (f frame) Sent(name string) bool { return f.visit.posted.Has(name) }

// Required makes the browser refuse to send the field empty.
func (i input) Required() input {
	i.Needed = true
	return i
}

// As sets the field's HTML type, such as tel or date.
func (i input) As(kind string) input {
	i.Type = kind
	return i
}

// FocusIf puts the cursor in the field, unless a refusal needs the reader first.
func (i input) FocusIf(wanted bool) input {
	i.Focus = i.Focus || wanted && !i.refused
	return i
}
