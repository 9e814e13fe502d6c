package console

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

func (p rulePages) previewRoutes() {
	p.route("GET /console/rules/rule/{name}/preview", staff.Owner, p.withRule(p.preview))
	p.route("POST /console/rules/rule/{name}/test", staff.Owner, p.withRule(p.sendTest))
}

// connectionPatience keeps a silent service from holding the page.
const connectionPatience = 6 * time.Second

type previewView struct {
	ruleCard
	Preview    rulebook.Preview
	Reason     *why
	Actions    []actionCard
	Faults     []*why
	Asks       string // the type of the input for where a test goes
	OnOrders   bool   // another order can be its example
	Sends      bool   // it has something to test
	AwaitsCall bool
}

func (p rulePages) preview(v *visit, stored rulebook.Stored) error {
	view := previewView{ruleCard: p.card(stored)}
	var err error
	if view.AwaitsCall, err = p.awaitsCall(v, stored); err != nil {
		return err
	}
	if view.AwaitsCall {
		return show(v, "rule-preview", view)
	}
	view.Preview, err = p.rules.Preview(v.ctx, stored.Rule, rulebook.Example{OrderCode: v.query("order")})
	if fault.Code(err) == "unknown_order" {
		v.refuse(err)
		view.Preview, err = p.rules.Preview(v.ctx, stored.Rule, rulebook.Example{})
	}
	if err != nil {
		return err
	}
	view.OnOrders = !view.Preview.MadeUp && !rule.IsCustom(view.Preview.EventType)
	view.Reason = p.why(view.Preview.Why)
	for _, a := range view.Preview.Actions {
		view.Actions = append(view.Actions, p.actionCard(run.Action{Type: a.Type, Sent: a.Sent, Why: a.Why}))
		view.Sends = view.Sends || !p.traits(a.Type).NoTest
		view.Asks = cmp.Or(view.Asks, p.traits(a.Type).TestAsks)
	}
	asking, cancel := context.WithTimeout(v.ctx, connectionPatience)
	defer cancel()
	for _, c := range p.rules.Connections(asking, stored.Rule) {
		if c.Err != nil {
			view.Faults = append(view.Faults, p.why(run.WhyOf(c.Err)))
		}
	}
	return show(v, "rule-preview", view)
}

// awaitsCall reports whether this is a hook's rule, and no call has brought anything to fill it with.
func (p rulePages) awaitsCall(v *visit, stored rulebook.Stored) (bool, error) {
	if stored.Recipe == nil || stored.Recipe.Values[recipe.HookAnswer] == "" {
		return false, nil
	}
	name := stored.Recipe.Values[recipe.HookAnswer]
	calls, err := hook.LastCalls(name).From(v.ctx, p.DB)
	return len(recipe.Picks(calls[name].Data)) == 0, err
}

func (p rulePages) sendTest(v *visit, stored rulebook.Stored) error {
	id, err := p.rules.SendTest(v.ctx, stored.Rule, rulebook.Example{OrderCode: v.posted.Get("order")}, cmp.Or(v.posted.Get("rule_tel"), v.posted.Get("rule_email")), v.posted.Get("nonce"))
	if asks, ok := strings.CutPrefix(fault.Code(err), "test_"); ok {
		err = fieldError{err, "rule_" + asks}
	}
	if err != nil {
		return v.again(err, p.withRule(p.preview))
	}
	return v.redirect(runPath(id))
}
