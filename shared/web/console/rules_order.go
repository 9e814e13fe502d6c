package console

import (
	"errors"
	"html/template"
	"slices"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

func (p rulePages) orderRoutes() {
	p.route("POST /console/rules/rule/{name}/run", staff.Staff, p.runByHand)
	p.addOrderSection(p.orderSection)
}

type orderRuns struct {
	Code string
	// Runs reach the customer or the books, or need a person. The others are Folded.
	Runs, Folded []runCard
	More         string // where the rest are, if there are more
	// ReceiptIsWrong says that the customer was told of money that the order no longer has.
	ReceiptIsWrong bool
	ByHand         []byHand
}

// byHand is a button that runs a rule on an order. A receipt has one for each payment.
type byHand struct {
	ruleCard
	Payment *ledger.Transaction
}

func (p rulePages) orderSection(v *visit, order ledger.Order) (template.HTML, error) {
	runs, next, rules, err := p.rules.RunsAndRules(v.ctx, run.Filter{OrderCode: order.Code, Limit: 40})
	if err != nil {
		return "", err
	}
	section := orderRuns{Code: order.Code}
	for _, card := range p.runCards(v, runs, rules) {
		if p.concerns(card) {
			section.Runs = append(section.Runs, card)
		} else {
			section.Folded = append(section.Folded, card)
		}
	}
	if next != 0 {
		section.More = "/console/rules/runs?show=all&order=" + order.Code
	}
	if slices.ContainsFunc(section.Runs, func(c runCard) bool { return c.TransactionID != nil }) {
		wrong, err := p.rules.ReceiptsWithoutMoney(v.ctx, order.Code)
		if section.ReceiptIsWrong = len(wrong) > 0; err != nil {
			return "", err
		}
	}
	for _, stored := range rules {
		switch event := run.EventByHand(stored.Rule); {
		case !stored.Enabled || event == "" || event == rule.Due && order.DueAt == nil || !v.viewer().MayAct():
		case event == rule.Receipt:
			for _, payment := range run.Payments(order) {
				section.ByHand = append(section.ByHand, byHand{p.card(stored), &payment})
			}
		default:
			section.ByHand = append(section.ByHand, byHand{ruleCard: p.card(stored)})
		}
	}
	if len(runs)+len(section.ByHand) == 0 {
		return "", nil
	}
	return drawSection(v, "rule-order", section)
}

// concerns reports whether somebody who looks at an order wants to see this run.
func (p rulePages) concerns(c runCard) bool {
	var kinds []string
	for _, a := range c.Actions {
		kinds = append(kinds, a.Type)
	}
	// A rule that passes over every change of an order has not failed to send a message.
	if c.Of != nil && len(kinds) == 0 && c.EventType != ledger.OrderUpdated && c.EventType != ledger.TransactionUpdated {
		for _, do := range c.Of.Do {
			kinds = append(kinds, do.Kind)
		}
	}
	return c.NeedsPerson || c.Status == run.Waiting && c.Why != nil || slices.ContainsFunc(kinds, func(kind string) bool { return p.traits(kind).Audience.ActsOnOrder() })
}

func (p rulePages) runByHand(v *visit) error {
	request := run.Request{OrderCode: v.posted.Get("order"), TransactionID: v.postedInt("transaction"), Key: v.posted.Get("nonce"), Confirm: v.posted.Has("confirmed")}
	id, _, err := p.rules.ByHand(v.ctx, v.who.Name, plain.Text(v.r.PathValue("name")), request)
	if errors.Is(err, run.ErrSecondReceipt) {
		return p.askOfSecondReceipt(v, v.back("/console/orders"))
	}
	if err != nil {
		return err
	}
	return v.redirect(runPath(id))
}

func (p rulePages) askOfSecondReceipt(v *visit, back string) error {
	return ask(v, askingView{Title: p.say("run.send_again"), Lines: []string{p.say("run.ask_receipt")}, Button: p.say("run.confirm"), Back: back}, "true")
}
