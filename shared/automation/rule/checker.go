package rule

import (
	"strings"
	"unicode/utf8"
)

// Checker is a Verb's view of one action that is being compiled. It keeps the
// first fault, so that the checks read as a list.
type Checker struct {
	*Action
	compiler *compiler
	place    string
}

// Require refuses a field unless holds.
func (c *Checker) Require(holds bool, field, format string, args ...any) {
	c.compiler.require(holds, within(c.place, field), format, args...)
}

// Takes refuses any other field, and puts these in their order.
func (c *Checker) Takes(names ...string) {
	written := c.Fields
	if len(names) > 0 {
		reader{written, c.place, &c.compiler.fault}.only(names...)
	} else {
		c.Require(written.isBlank() || written.kind == object && len(written.fields) == 0, "", "takes no fields: write %s: {}", c.Kind)
	}
	c.Fields = Object()
	for _, name := range names {
		if value := written.Get(name); !value.isBlank() {
			c.Fields = c.Fields.With(name, value)
		}
	}
}

// Verbatim returns a field that must be a text. A number will do, because an id is often written without quotes.
func (c *Checker) Verbatim(field string) string {
	c.Require(c.Fields.Get(field).IsScalar(), field, "must be text")
	return c.Set(field, c.Text(field))
}

// Trimmed is Verbatim without the white space around it.
func (c *Checker) Trimmed(field string) string {
	return c.Set(field, strings.TrimSpace(c.Verbatim(field)))
}

// Set gives a field the form in which it is stored, and returns that. An empty one is left out.
func (c *Checker) Set(field, text string) string {
	if c.Fields = c.Fields.With(field, Text(text)); text == "" {
		c.Fields = c.Fields.With(field, Value{})
	}
	return text
}

// Literal checks a field that chooses where something goes, and so must not come from an event.
func (c *Checker) Literal(field string, wellFormed func(string) bool, what string) {
	value := c.Trimmed(field)
	c.Require(value != "", field, "is missing; give %s", what)
	c.Require(!strings.Contains(value, "{{"), field, "cannot hold {{ }}; give %s", what)
	c.Require(wellFormed(value), field, "must be %s", what)
}

// Template checks a text that may hold {{ }}. It returns the text with an x for each of them.
func (c *Checker) Template(field string) string {
	if t := c.compiler.template(c.Text(field), within(c.place, field)); t != nil {
		return strings.Join(t.literals, "x")
	}
	return ""
}

// Tree checks any JSON whose texts may hold {{ }}.
func (c *Checker) Tree(field string) { c.compiler.tree(c.Fields.Get(field), within(c.place, field), 0) }

// FlatObject checks a field that maps names to texts or numbers, and returns its entries.
func (c *Checker) FlatObject(field, names string) []Field {
	v := c.Fields.Get(field)
	c.Require(v.kind == object, field, "must map %s to values", names)
	c.Require(len(v.fields) <= maxFields, field, "has %d entries; the limit is %d", len(v.fields), maxFields)
	for _, entry := range v.fields {
		c.Require(strings.TrimSpace(entry.Name) != "" && utf8.RuneCountInString(entry.Name) <= 100, field, "each name must have 1 to 100 characters")
		c.Require(entry.Value.IsScalar(), within(field, entry.Name), "must be a text or a number")
	}
	c.Tree(field)
	return v.fields
}

// NeedsOrder refuses a rule none of whose events has an order.
func (c *Checker) NeedsOrder(field string) { c.compiler.requireOrder(within(c.place, field)) }

// When returns the events that start the rule.
func (c *Checker) When() Events { return c.compiler.When }
