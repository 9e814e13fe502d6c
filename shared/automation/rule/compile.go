package rule

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr"

	"github.com/tingting/tingting/shared/service/sheets"
	"github.com/tingting/tingting/shared/service/telegram"
)

// Program is a rule that has passed every check. It is safe for concurrent use.
type Program struct {
	Rule
	// Offset is from the event to the rule's start: negative with Before.
	Offset time.Duration

	condition *expression
	templates map[string]*template // by their source
	refusal   error
}

var (
	nameShape     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	customShape   = regexp.MustCompile(`^custom\.[A-Za-z0-9_.-]+$`)
	digitsShape   = regexp.MustCompile(`^\d{1,32}$`)
	endpointShape = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	methods       = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodGet}
)

// IsZaloID reports whether a template or an Official Account could have this id.
func IsZaloID(id string) bool { return digitsShape.MatchString(id) }

// IsName reports whether a rule could have this name.
func IsName(name string) bool { return len(name) <= 64 && nameShape.MatchString(name) }

// compiler keeps the first fault, so that its checks read as a list.
type compiler struct {
	*Program
	fault error
}

// Compile checks a rule. Its fault has the code invalid_rule, and names the place.
func Compile(r Rule) (*Program, error) {
	if encoded, _ := json.Marshal(r); len(encoded) > MaxSize {
		return nil, Invalid("", "%s", errTooLarge)
	}
	c := compiler{Program: &Program{Rule: r, templates: map[string]*template{}}}
	c.require(IsName(r.Name), "name", "must be 1 to 64 letters without accents, digits, hyphens or underscores, such as remind-balance")
	c.checkEvents()
	c.checkWait()
	if r.If != "" {
		c.checkCondition()
	}
	c.require(len(r.Do) > 0, "do", "needs at least one action")
	c.require(len(r.Do) <= MaxActions, "do", "has %d actions; the limit is %d", len(r.Do), MaxActions)
	for i := range r.Do {
		c.checkAction(i)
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
	c.require(c.Before == "" || slices.Equal(c.When, Events{Due}), "before", "works only with when: order.due, the one event that is known ahead")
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
	c.require(!slices.Contains(e.reads, "transaction") || slices.ContainsFunc(c.When, mayHaveTransaction),
		place, "reads transaction, and %s has none", strings.Join(c.When, ", "))
}

func (c *compiler) requireOrder(place string) {
	c.require(slices.ContainsFunc(c.When, mayHaveOrder), place, "needs an order, and a custom event has none; its values are in event.data")
}

func (c *compiler) checkAction(i int) {
	at := func(field string) string { return c.Place(i, field) }
	switch action := c.Do[i]; {
	case action.Telegram != nil:
		c.checkTelegram(action.Telegram, at)
	case action.Zalo != nil:
		c.checkZalo(action.Zalo, at)
	case action.Sheet != nil:
		c.checkSheet(action.Sheet, at)
	case action.HTTP != nil:
		c.checkHTTP(action.HTTP, at)
	default:
		c.require(action.CancelOrder != nil, fmt.Sprintf("do[%d]", i), "holds no action")
		c.requireOrder(at(""))
	}
}

func (c *compiler) checkTelegram(t *Telegram, at func(string) string) {
	c.require(strings.TrimSpace(t.Text) != "", at("text"), "is missing")
	c.require(telegram.Length(t.Text) <= telegram.MaxText, at("text"), "is longer than Telegram's limit of %d characters", telegram.MaxText)
	c.template(t.Text, at("text"))
	if t.Chat != "" {
		_, err := telegram.ParseChat(t.Chat)
		c.literal(t.Chat, err == nil, at("chat"), "a chat's id, such as -1001234567890")
	}
}

func (c *compiler) checkZalo(z *Zalo, at func(string) string) {
	c.literal(z.Template, IsZaloID(z.Template), at("template"), "a template's id, such as 412345")
	if z.OA != "" {
		c.literal(z.OA, IsZaloID(z.OA), at("oa"), "an Official Account's id")
	}
	if z.Phone == "" {
		c.requireOrder(at("phone"))
	}
	c.template(z.Phone, at("phone"))
	c.flatObject(z.Data, at("data"), "the template's parameters")
}

func (c *compiler) checkSheet(s *Sheet, at func(string) string) {
	c.literal(s.Spreadsheet, sheets.IsID(s.Spreadsheet), at("spreadsheet"), "the link of a Google Sheet, or the id in it")
	c.require(s.Tab != "", at("tab"), "is missing")
	c.template(s.Tab, at("tab"))
	c.flatObject(s.Row, at("row"), "headers")
	c.require(len(s.Row.fields) > 0, at("row"), "needs at least one header")
	seen := map[string]bool{sheets.Fold(sheets.RunHeader): true}
	for _, cell := range s.Row.fields {
		c.require(!seen[sheets.Fold(cell.Name)], at("row"), "the header %.40q is taken", cell.Name)
		seen[sheets.Fold(cell.Name)] = true
	}
	c.require(s.Key == "" || !s.Row.Get(s.Key).IsZero(), at("key"), "%.40q is not one of the row's headers", s.Key)
}

func (c *compiler) checkHTTP(h *HTTP, at func(string) string) {
	c.literal(h.Endpoint, endpointShape.MatchString(h.Endpoint), at("endpoint"), "the NAME in TINGTING_ENDPOINT_<NAME>_URL, not an address")
	c.require(h.Method == "" || slices.Contains(methods, h.Method), at("method"), "must be one of %s", strings.Join(methods, ", "))
	c.require(h.Method != http.MethodGet || h.Body.isBlank(), at("body"), "cannot go with GET")
	if path := c.template(h.Path, at("path")); path != nil {
		c.check(checkPath(strings.Join(path.literals, "x")), at("path"))
	}
	c.tree(h.Body, at("body"), 0)
}

// literal checks a value that chooses where something goes, and so must not come from an event.
func (c *compiler) literal(value string, wellFormed bool, place, what string) {
	c.require(value != "", place, "is missing; give %s", what)
	c.require(!strings.Contains(value, "{{"), place, "cannot hold {{ }}; give %s", what)
	c.require(wellFormed, place, "must be %s", what)
}

func (c *compiler) flatObject(v Value, place, names string) {
	c.require(v.kind == object, place, "must map %s to values", names)
	c.require(len(v.fields) <= maxFields, place, "has %d entries; the limit is %d", len(v.fields), maxFields)
	for _, field := range v.fields {
		c.require(strings.TrimSpace(field.Name) != "" && utf8.RuneCountInString(field.Name) <= 100, place, "each name must have 1 to 100 characters")
		c.require(field.Value.isScalar(), within(place, field.Name), "must be a text or a number")
	}
	c.tree(v, place, 0)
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

// template returns nil once there is a fault.
func (c *compiler) template(source, place string) *template {
	if c.fault != nil {
		return nil
	}
	t, err := compileTemplate(source)
	if err != nil {
		c.check(err, place)
		return nil
	}
	for _, e := range t.expressions {
		c.checkReads(e, place)
	}
	c.templates[source] = t
	return t
}

// Load compiles a stored rule. If a newer Tingting refuses it, each of its runs
// fails with the reason, and so is reported without holding up other rules.
func Load(name string, definition []byte) *Program {
	var r Rule
	err := json.Unmarshal(definition, &r)
	if err == nil {
		var program *Program
		if program, err = Compile(r); err == nil {
			return program
		}
	}
	return &Program{Rule: Rule{Name: name, When: r.When}, refusal: err}
}
