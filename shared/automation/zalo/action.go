// Package zalo is the action that sends a ZBS template to a customer's phone. A
// message costs money and Zalo cannot drop a repeat, so each goes at most once.
// The token is only ever read.
package zalo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

var (
	noPhone  = cause.New("no_phone", "khách chưa có số điện thoại", "the customer has no phone number")
	badPhone = cause.New("bad_phone", "số điện thoại không đúng; hãy sửa trong đơn rồi thử lại", "the phone number is wrong; correct it on the order, then retry")

	idShape    = regexp.MustCompile(`^\d{1,32}$`)
	inTemplate = rule.Medium{TimeLayout: "02/01/2006", Flat: true, Escape: rule.OneLine}
)

// IsID reports whether a template or an Official Account could have this id.
func IsID(id string) bool { return idShape.MatchString(id) }

// Action is the action.Kind.
type Action struct {
	Tokens     *token.Keeper // nil if the shop has no Zalo app
	Business   zalo.Business
	DailyLimit int
	Language   i18n.Language

	templates templates
}

func (*Action) Name() string { return "zalo" }

func (a *Action) Traits() action.Traits {
	return action.Traits{
		Title: a.Language.Say("Nhắn Zalo", "Zalo message"), Audience: action.Customer,
		// A batch is sent side by side, so a crash leaves at most this many unknown.
		Batch: 32, Workers: 1,
		AtMostOnce: true, DailyLimit: a.DailyLimit, DailyLimitEach: 5, TestAsks: "tel",
	}
}

func (*Action) Check(c *rule.Checker) {
	c.Takes("template", "data", "phone", "oa")
	c.Literal("template", IsID, "a template's id, such as 412345")
	if c.Trimmed("oa") != "" {
		c.Literal("oa", IsID, "an Official Account's id")
	}
	c.Address("phone")
	c.FlatObject("data", "the template's parameters")
}

func (*Action) Fill(f *rule.Filler) {
	typed := f.Address("phone", func(c rule.Customer) string { return c.Phone }, noPhone)
	f.Tree("data", inTemplate)
	if number, err := phone.Parse(typed); err != nil {
		f.Fail(badPhone.With(err))
	} else {
		f.Set("phone", rule.Text(number))
	}
}

func (*Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: strings.TrimSpace(a.Text("phone") + " #" + a.Text("template")), Values: a.Fields.Get("data").Fields()}
}

func (*Action) Lane(a rule.Action) string { return strings.TrimSuffix("zalo:"+a.Text("oa"), ":") }

func (a *Action) Lacks() string {
	if a.Tokens == nil {
		return "TINGTING_ZALO_APP_ID"
	}
	return ""
}

func parameterNames(a rule.Action) (names []string) {
	for _, parameter := range a.Fields.Get("data").Fields() {
		names = append(names, parameter.Name)
	}
	return names
}

// Accept passes a template that the app may not read: Zalo then checks it.
func (a *Action) Accept(ctx context.Context, message rule.Action) (string, error) {
	template, _ := a.template(ctx, message)
	return "data", template.CheckNames(parameterNames(message))
}

func (a *Action) Probe(ctx context.Context, message rule.Action) (action.Finding, error) {
	id := message.Text("template")
	template, err := a.template(ctx, message)
	failure, refused := errors.AsType[*zalo.Failure](err)
	switch {
	case refused && zalo.RemedyFor(failure) == zalo.FixSetUp:
		return action.Finding{Text: fmt.Sprintf("the app may not read the template %s, so its values are checked only by Zalo (%v)", id, failure)}, nil
	case refused:
		return action.Finding{}, causeOf(failure).With(fmt.Errorf("template %s: %w", id, failure))
	case err != nil:
		return action.Finding{}, errNoToken.With(err)
	}
	if err := errors.Join(template.CheckUsable(), template.CheckNames(parameterNames(message))); err != nil {
		return action.Finding{}, errBadMessage.With(err)
	}
	return action.Finding{Text: "the template " + id + " takes these values", Proven: true}, nil
}

func (a *Action) Fit(ctx context.Context, step *rule.Step) error {
	template, _ := a.template(ctx, step.Action)
	return fit(step, template)
}

func dataOf(message rule.Action) map[string]json.RawMessage {
	data := map[string]json.RawMessage{}
	for _, parameter := range message.Fields.Get("data").Fields() {
		data[parameter.Name] = parameter.Value.JSON()
	}
	return data
}

// fit shortens the names that are too long for a template, or says why Zalo would refuse the message.
func fit(step *rule.Step, template zalo.Template) error {
	fitted, err := template.Fit(dataOf(step.Action), step.Prose)
	if errors.Is(err, zalo.ErrEmptyValue) {
		return errEmptyValue.With(err)
	} else if err != nil {
		return errBadMessage.With(err)
	}
	for _, name := range step.Prose {
		var value rule.Value
		if err := value.UnmarshalJSON(fitted[name]); err != nil {
			return err
		}
		step.Fields = step.Fields.With("data", step.Fields.Get("data").With(name, value))
	}
	return nil
}
