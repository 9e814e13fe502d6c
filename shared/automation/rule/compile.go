package rule

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr"
)

// Program is a rule that has passed every check. It is safe for concurrent use.
type Program struct {
	Rule
	// Offset is from the event to the rule's start: negative with Before.
	Offset time.Duration
	// ToCustomer has the numbers of the actions that go to whoever the event is about.
	ToCustomer []int

	verbs     []Verb // of each action
	condition *expression
	templates map[string]*template // by their source
	refusal   error
	cancels   bool // see Checker.Cancels
}

var (
	nameShape   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	customShape = regexp.MustCompile(`^custom\.[A-Za-z0-9_.-]+$`)
)

// IsName reports whether a rule could have this name.
func IsName(name string) bool { return len(name) <= 64 && nameShape.MatchString(name) }

// compiler keeps the first fault, so that its checks read as a list.
type compiler struct {
	*Program
	fault error
}

// Compile checks a rule, and gives it the form in which it is stored. Its fault has the code invalid_rule, and names the place.
func (l Language) Compile(r Rule) (*Program, error) {
	if encoded, _ := json.Marshal(r); len(encoded) > maxSize {
		return nil, Invalid("", "%s", errTooLarge)
	}
	r.Do = slices.Clone(r.Do)
	c := compiler{Program: &Program{Rule: r, templates: map[string]*template{}}}
	c.require(IsName(r.Name), "name", "must be 1 to 64 letters without accents, digits, hyphens or underscores, such as remind-balance")
	c.checkEvents()
	c.checkWait()
	if r.If != "" {
		c.checkCondition()
	}
	c.require(len(r.Do) > 0, "do", "needs at least one action")
	c.require(len(r.Do) <= maxActions, "do", "has %d actions; the limit is %d", len(r.Do), maxActions)
	for i := range r.Do {
		c.checkAction(i, l)
	}
	if c.fault != nil {
		return nil, c.fault
	}
	return c.Program, nil
}

func (c *compiler) require(holds bool, place, format string, args ...any) {
	if !holds && c.fault == nil {
		c.fault = Invalid(place, format, args...)
	}
}

func (c *compiler) check(err error, place string) { c.require(err == nil, place, "%v", err) }

func (c *compiler) checkEvents() {
	c.require(len(c.When) > 0, "when", "is missing; name an event type such as order.paid")
	for _, event := range c.When {
		c.require(slices.Contains(EventTypes, event) || len(event) <= 100 && customShape.MatchString(event), "when",
			"%.60q is not an event type; there are %s and custom.<name>", event, strings.Join(EventTypes, ", "))
	}
}

func (c *compiler) checkWait() {
	before, err := c.Before.duration()
	c.check(err, "before")
	after, err := c.After.duration()
	c.check(err, "after")
	c.require(c.Before == "" || c.After == "", "before", "cannot be given together with after")
	c.require(c.Before == "" || len(c.When) == 1 && IsDue(c.When[0]), "before", "works only with when: order.due or customer.due, the events that are known ahead")
	c.Offset = after - before
}

func (c *compiler) checkCondition() {
	c.require(!strings.HasPrefix(c.If, "{{"), "if", "is written without {{ }}, as in order.owed > 0")
	var err error
	if c.condition, err = compileExpression(c.If, expr.AsBool()); err != nil {
		c.check(err, "if")
		return
	}
	c.checkReads(c.condition, "if")
}

func (c *compiler) checkReads(e *expression, place string) {
	if slices.Contains(e.reads, "order") {
		c.requireOrder(place)
	}
	c.require(!slices.Contains(e.reads, "payment") || slices.ContainsFunc(c.When, IsReceipt), place, "reads payment, which only %s and %s have", Receipt, CustomerReceipt)
	c.require(!slices.Contains(e.reads, "customer") || slices.ContainsFunc(c.When, func(event string) bool { return !IsCustom(event) }),
		place, "reads customer, and a custom event has none; its values are in event.data")
	c.require(!slices.Contains(e.reads, "transaction") || slices.ContainsFunc(c.When, mayHaveTransaction),
		place, "reads transaction, and %s has none", strings.Join(c.When, ", "))
}

func (c *compiler) requireOrder(place string) {
	c.require(slices.ContainsFunc(c.When, mayHaveOrder) || !slices.ContainsFunc(c.When, IsOfCustomer), place, "needs an order, and a customer's event has none; read customer")
	c.require(slices.ContainsFunc(c.When, mayHaveOrder), place, "needs an order, and a custom event has none; its values are in event.data")
}

func (c *compiler) checkAction(i int, language Language) {
	var names []string
	for _, verb := range language {
		if names = append(names, verb.Name()); verb.Name() == c.Do[i].Kind {
			c.verbs = append(c.verbs, verb)
			verb.Check(&Checker{&c.Do[i], c, c.Place(i, "")})
			return
		}
	}
	c.require(false, fmt.Sprintf("do[%d]", i), "unknown field %.40q; the fields are %s", c.Do[i].Kind, strings.Join(names, ", "))
}

func (c *compiler) tree(v Value, place string, depth int) {
	c.require(depth <= maxDepth, place, "is nested deeper than the limit of %d levels", maxDepth)
	if v.kind == text {
		c.template(v.text, place)
	}
	if v.kind == number {
		c.check(checkNumber(v.text), place)
	}
	for i, item := range v.items {
		c.tree(item, fmt.Sprintf("%s[%d]", place, i), depth+1)
	}
	seen := map[string]bool{}
	for _, field := range v.fields {
		c.require(!strings.Contains(field.Name, "{{"), place, "the name %.40q cannot hold {{ }}", field.Name)
		c.require(!seen[field.Name], place, "%.40q is given twice", field.Name)
		seen[field.Name] = true
		c.tree(field.Value, within(place, field.Name), depth+1)
	}
}

// template may return nil once there is a fault.
func (c *compiler) template(source, place string) *template {
	if c.fault != nil {
		return nil
	}
	t, err := compileTemplate(source)
	if c.check(err, place); err == nil {
		for _, e := range t.expressions {
			c.checkReads(e, place)
		}
	}
	switch {
	case errors.Is(err, errNotClosed), errors.Is(err, errEmpty):
		c.fault = refusal{c.fault, badBraces}
	case c.fault != nil:
		c.fault = refusal{c.fault, badBlank}
	}
	c.templates[source] = t
	return t
}

// Load compiles a stored rule. If a newer Tingting refuses it, each of its runs
// fails with the reason, and so is reported without holding up other rules.
func (l Language) Load(name string, definition []byte) *Program {
	var r Rule
	err := json.Unmarshal(definition, &r)
	if err == nil {
		var program *Program
		if program, err = l.Compile(r); err == nil {
			return program
		}
	}
	return &Program{Rule: Rule{Name: name, When: r.When}, refusal: err}
}
