package rule

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/sheets"
	"github.com/tingting/tingting/shared/service/telegram"
)

// Result is what a rule makes of one event. With Skip or Err, it has no Steps.
type Result struct {
	Skip  Reason
	Err   error
	Steps []Step // one for each action
}

// Step is an action with its values filled in. With Skip or Err, it is not to be sent.
type Step struct {
	Action Action
	// Prose lists the Zalo parameters that may be shortened to fit: names, never a code, an amount or a link.
	Prose []string
	Skip  Reason
	Err   error
}

// Evaluate tests the rule's condition, and fills in its actions.
func (p *Program) Evaluate(d Data) Result {
	s := newScope(d)
	if skip, err := p.test(s); skip != "" || err != nil {
		return Result{Skip: skip, Err: err}
	}
	steps := p.fill(s)
	if slices.ContainsFunc(steps, func(step Step) bool { return errors.Is(step.Err, ErrTooSlow) }) {
		return Result{Err: ErrTooSlow}
	}
	return Result{Steps: steps}
}

// Fill fills in the rule's actions whatever its condition says.
func (p *Program) Fill(d Data) []Step { return p.fill(newScope(d)) }

func (p *Program) test(s scope) (Reason, error) {
	if p.condition == nil {
		return "", p.refusal
	}
	holds, err := p.condition.evaluate(s)
	if lack, ok := errors.AsType[missing](err); ok {
		return lack.reason, nil
	}
	if err != nil {
		return "", fmt.Errorf("if: %w", err)
	}
	if holds != true {
		return ConditionFalse, nil
	}
	return "", nil
}

func (p *Program) fill(s scope) []Step {
	steps := make([]Step, len(p.Do))
	for i, action := range p.Do {
		f := stepFiller{filling: filling{scope: s}, program: p, number: i}
		switch {
		case action.Telegram != nil:
			f.step.Action.Telegram = f.telegram(*action.Telegram)
		case action.Zalo != nil:
			f.step.Action.Zalo = f.zalo(*action.Zalo)
		case action.Sheet != nil:
			f.step.Action.Sheet = f.sheet(*action.Sheet)
		case action.HTTP != nil:
			f.step.Action.HTTP = f.http(*action.HTTP)
		default:
			f.step.Action = action
			f.skipIf(s.Order == nil, NoOrder)
		}
		steps[i] = f.step
	}
	return steps
}

// stepFiller makes one Step, and keeps its first fault or reason to skip.
type stepFiller struct {
	filling
	program *Program
	number  int
	step    Step
}

func (f *stepFiller) stopped() bool { return f.step.Err != nil || f.step.Skip != "" }

func (f *stepFiller) failIf(err error, field string) {
	if err != nil && !f.stopped() {
		f.step.Err = fmt.Errorf("%s: %w", f.program.Place(f.number, field), err)
	}
}

func (f *stepFiller) skipIf(lacking bool, reason Reason) {
	if lacking && !f.stopped() {
		f.step.Skip = reason
	}
}

func (f *stepFiller) line(source, field string, to place) string {
	filled, err := f.text(f.program.templates[source], to)
	f.failIf(err, field)
	return strings.TrimSpace(filled)
}

func (f *stepFiller) tree(v Value, field string, to place) Value {
	filled := Value{kind: v.kind, text: v.text}
	if v.kind == text {
		var err error
		filled, err = f.value(f.program.templates[v.text], to)
		f.failIf(err, field)
	}
	for i, item := range v.items {
		filled.items = append(filled.items, f.tree(item, fmt.Sprintf("%s[%d]", field, i), to))
	}
	for _, entry := range v.fields {
		filled.fields = append(filled.fields, Field{entry.Name, f.tree(entry.Value, within(field, entry.Name), to)})
	}
	if to.flat && filled.isBlank() {
		return Text("")
	}
	return filled
}

func (f *stepFiller) telegram(t Telegram) *Telegram {
	t.Text = f.line(t.Text, "text", inMessage)
	if telegram.Length(t.Text) > telegram.MaxText {
		fits := []rune(telegram.Split(t.Text)[0])
		t.Text = string(fits[:len(fits)-1]) + "…"
	}
	f.skipIf(t.Text == "", NoText)
	return &t
}

var proseFields = []string{"order.customer.name", "order.title", "transaction.memo"}

func (f *stepFiller) zalo(z Zalo) *Zalo {
	switch {
	case z.Phone != "":
		z.Phone = f.line(z.Phone, "phone", inZalo)
	case f.scope.Order != nil:
		z.Phone = f.scope.Order.Customer.Phone
	default:
		f.step.Skip = NoOrder
	}
	f.skipIf(z.Phone == "", NoPhone)
	for _, parameter := range z.Data.fields {
		if parameter.Value.kind == text && f.program.templates[parameter.Value.text].isProse() {
			f.step.Prose = append(f.step.Prose, parameter.Name)
		}
	}
	z.Data = f.tree(z.Data, "data", inZalo)
	return &z
}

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

func (f *stepFiller) sheet(s Sheet) *Sheet {
	s.Tab = plain.Cut(f.line(s.Tab, "tab", inMessage), sheets.MaxTitle)
	if s.Tab == "" {
		f.failIf(errors.New("is empty"), "tab")
	}
	s.Row = f.tree(s.Row, "row", inCell)
	for i, cell := range s.Row.fields {
		s.Row.fields[i].Value.text = plain.Cut(cell.Value.text, sheets.MaxCell)
	}
	f.skipIf(s.Key != "" && strings.TrimSpace(s.Row.Get(s.Key).text) == "", NoKey)
	return &s
}

func (f *stepFiller) http(h HTTP) *HTTP {
	h.Method = cmp.Or(h.Method, http.MethodPost)
	route, _, _ := strings.Cut(h.Path, "?")
	h.Path = f.line(h.Path, "path", inPath)
	f.failIf(checkPath(h.Path), "path")
	// DELETE /orders/{{ order.reference }} must not become DELETE /orders/.
	if filled, _, _ := strings.Cut(h.Path, "?"); strings.HasSuffix(filled, "/") && strings.HasSuffix(route, "}}") {
		f.failIf(errors.New("its last part is empty"), "path")
	}
	switch {
	case !h.Body.isBlank():
		h.Body = f.tree(h.Body, "body", inJSON)
	case h.Method == http.MethodGet || h.Method == http.MethodDelete:
		h.Body = Value{}
	default:
		body, err := f.valueOf(f.scope.Event, inJSON.timeLayout, 0)
		if f.failIf(err, "body"); err == nil {
			h.Body = body
		}
	}
	return &h
}
