package rule

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/base/plain"
)

// Value is a JSON value whose objects keep their order, which for a row is the
// order of its columns, and whose numbers keep their digits. The zero Value is absent.
type Value struct {
	kind   kind
	text   string // of a text, a number or a boolean
	items  []Value
	fields []Field
}

// Field is one entry of an object.
type Field struct {
	Name  string
	Value Value
}

type kind int

const (
	absent kind = iota
	null
	boolean
	number
	text
	list
	object
)

// deepest bounds any Value, also one that holds an event's data.
const deepest = 64

var errTooDeep = errors.New("it is nested too deeply")

// Text returns a Value that is a string.
func Text(s string) Value { return Value{kind: text, text: s} }

// Object returns a Value that has these fields.
func Object(fields ...Field) Value { return Value{kind: object, fields: fields} }

// Number returns a Value that is a whole number.
func Number(n int64) Value { return Value{kind: number, text: strconv.FormatInt(n, 10)} }

// List returns a Value that has these items.
func List(items ...Value) Value { return Value{kind: list, items: items} }

// Items returns a list's items.
func (v Value) Items() []Value { return v.items }

// IsNumber reports whether the Value is a number.
func (v Value) IsNumber() bool { return v.kind == number }

// Fields returns an object's entries in order.
func (v Value) Fields() []Field { return v.fields }

// Get returns an object's entry, or the zero Value.
func (v Value) Get(name string) Value {
	for _, field := range v.fields {
		if field.Name == name {
			return field.Value
		}
	}
	return Value{}
}

// With returns a copy of an object with an entry set. The zero Value takes the entry out.
func (v Value) With(name string, value Value) Value {
	fields := slices.Clone(v.fields)
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		fields[i].Value = value
	} else {
		fields = append(fields, Field{name, value})
	}
	return Object(slices.DeleteFunc(fields, func(f Field) bool { return f.Value.IsZero() })...)
}

// IsZero reports whether the Value is absent.
func (v Value) IsZero() bool { return v.kind == absent }

// String is a scalar as a person reads it, and anything else as JSON.
func (v Value) String() string {
	if v.IsScalar() {
		return v.text
	}
	return string(v.JSON())
}

// IsScalar is false for a list and an object.
func (v Value) IsScalar() bool { return v.kind != list && v.kind != object }

func (v Value) isBlank() bool { return v.kind == absent || v.kind == null }

// JSON encodes the Value.
func (v Value) JSON() json.RawMessage { return v.appendTo(nil) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

func (v Value) appendTo(b []byte) []byte {
	switch v.kind {
	case boolean, number:
		return append(b, v.text...)
	case text:
		quoted, _ := json.Marshal(v.text) // a string always encodes
		return append(b, quoted...)
	case list:
		b = append(b, '[')
		for i, item := range v.items {
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendTo(b)
		}
		return append(b, ']')
	case object:
		b = append(b, '{')
		for i, field := range v.fields {
			if i > 0 {
				b = append(b, ',')
			}
			b = field.Value.appendTo(append(Text(field.Name).appendTo(b), ':'))
		}
		return append(b, '}')
	}
	return append(b, "null"...)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	decoder := newDecoder(data)
	if *v, err = readJSON(decoder, 0); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the first value")
	}
	return nil
}

func newDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder
}

func readJSON(decoder *json.Decoder, depth int) (Value, error) {
	if depth > deepest {
		return Value{}, errTooDeep
	}
	token, err := decoder.Token()
	if err != nil {
		return Value{}, err
	}
	switch token := token.(type) {
	case nil:
		return Value{kind: null}, nil
	case bool:
		return Value{kind: boolean, text: strconv.FormatBool(token)}, nil
	case json.Number:
		return Value{kind: number, text: token.String()}, nil
	case string:
		return Text(plain.Text(token)), nil
	}

	v := Value{kind: list}
	if token == json.Delim('{') {
		v.kind = object
	}
	for decoder.More() {
		var name json.Token
		if v.kind == object {
			if name, err = decoder.Token(); err != nil {
				return v, err
			}
		}
		item, err := readJSON(decoder, depth+1)
		if err != nil {
			return v, err
		}
		if v.kind == object {
			v.fields = append(v.fields, Field{plain.Text(fmt.Sprint(name)), item})
		} else {
			v.items = append(v.items, item)
		}
	}
	_, err = decoder.Token()
	return v, err
}
