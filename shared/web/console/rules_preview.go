package console

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

func (p rulePages) previewRoutes() {
	p.route("GET /console/rules/rule/{name}/preview", staff.Owner, p.preview)
	p.route("POST /console/rules/rule/{name}/test", staff.Owner, p.sendTest)
}

// connectionPatience keeps a silent service from holding the page.
const connectionPatience = 6 * time.Second

type previewView struct {
	ruleCard
	Preview  rulebook.Preview
	Reason   *why
	Actions  []actionCard
	Faults   []*why
	Asks     string // the type of the input for where a test goes
	OnOrders bool   // another order can be its example
	Sends    bool   // it has something to test
}

func (p rulePages) preview(v *visit) error {
	stored, err := p.rules.Rule(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	view := previewView{ruleCard: p.card(stored)}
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

func (p rulePages) sendTest(v *visit) error {
	stored, err := p.rules.Rule(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	id, err := p.rules.SendTest(v.ctx, stored.Rule, rulebook.Example{OrderCode: v.posted.Get("order")}, cmp.Or(v.posted.Get("rule_tel"), v.posted.Get("rule_email")), v.posted.Get("nonce"))
	if asks, ok := strings.CutPrefix(fault.Code(err), "test_"); ok {
		err = fieldError{err, "rule_" + asks}
	}
	if err != nil {
		return v.again(err, p.preview)
	}
	return v.redirect(runPath(id))
}
