package console

import (
	"context"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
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
	Preview       automation.Preview
	Reason        string
	Actions       []actionCard
	Faults        []automation.Connection
	GoogleAccount string
	NeedsPhone    bool
	Sends         bool // it has something to test
}

func (p rulePages) preview(v *visit) error {
	stored, err := p.rules.Get(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	view := previewView{ruleCard: p.card(stored), NeedsPhone: stored.Does(rule.DoZalo), GoogleAccount: p.rules.GoogleAccount()}
	view.Preview, err = p.rules.Preview(v.ctx, stored.Rule, automation.Example{OrderCode: v.query("order")})
	if fault.Code(err) == "unknown_order" {
		v.refuse(err)
		view.Preview, err = p.rules.Preview(v.ctx, stored.Rule, automation.Example{})
	}
	if err != nil {
		return err
	}
	view.Reason = rule.Reason(view.Preview.Reason).In(p.Language)
	for _, a := range view.Preview.Actions {
		view.Actions = append(view.Actions, p.actionCard(automation.RunAction{Type: a.Type, Sent: a.Sent, Reason: a.Reason}))
		view.Sends = view.Sends || a.Type != rule.DoCancelOrder
	}
	asking, cancel := context.WithTimeout(v.ctx, connectionPatience)
	defer cancel()
	for _, c := range p.rules.Connections(asking, stored.Rule) {
		if c.Err != nil {
			view.Faults = append(view.Faults, c)
		}
	}
	return show(v, "rule-preview", view)
}

func (p rulePages) sendTest(v *visit) error {
	stored, err := p.rules.Get(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	id, err := p.rules.SendTest(v.ctx, stored.Rule, automation.Example{OrderCode: v.posted.Get("order")}, v.posted.Get("rule_phone"), v.posted.Get("nonce"))
	if strings.HasPrefix(fault.Code(err), "phone_") {
		err = fieldError{fault.Invalid("test_phone", "%v", err), "rule_phone"}
	}
	if err != nil {
		return v.again(err, p.preview)
	}
	return v.redirect(runPath(id))
}
