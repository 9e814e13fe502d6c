package rule

import "bytes"

// Action is one item of a rule's do: as it was written, or with its values filled in.
// The language knows no kind. A Verb gives the fields their meaning.
type Action struct {
	Kind   string
	Fields Value
}

// Verb is the part of a kind of action that the language needs.
type Verb interface {
	// Name is the action's key in a rule.
	Name() string
	// Check reads an action's fields, and refuses what is wrong with them.
	Check(*Checker)
	// Fill puts an event's values into an action that has passed Check.
	Fill(*Filler)
}

// Language is the rules that can be written with some verbs.
type Language []Verb

// Text returns a field that is a text, or "".
func (a Action) Text(field string) string { return a.Fields.Get(field).text }

// IsZero reports whether there is no action.
func (a Action) IsZero() bool { return a.Kind == "" }

// Equal reports whether two actions are written alike.
func (a Action) Equal(other Action) bool {
	return a.Kind == other.Kind && bytes.Equal(a.Fields.JSON(), other.Fields.JSON())
}

// MarshalJSON writes an action as a rule has it: {"kind": {fields}}.
func (a Action) MarshalJSON() ([]byte, error) {
	if a.IsZero() {
		return []byte("{}"), nil
	}
	return Object(Field{a.Kind, a.Fields}).JSON(), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Action) UnmarshalJSON(data []byte) error {
	var value Value
	err := value.UnmarshalJSON(data)
	if *a = (Action{}); len(value.fields) == 1 {
		*a = Action{value.fields[0].Name, value.fields[0].Value}
	}
	return err
}
