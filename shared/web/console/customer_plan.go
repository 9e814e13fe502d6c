package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

type shownPlan struct{ ledger.Plan }

// Next is the day of the plan's next order as people write it, or "".
func (p shownPlan) Next() string {
	if p.NextOn == nil {
		return ""
	}
	day, _ := time.Parse(time.DateOnly, *p.NextOn) // the ledger wrote it
	return day.Format("02/01/2006")
}

// Terms stands in for a version, which a plan has not. It is empty for a plan that does not exist.
func (p shownPlan) Terms() string {
	if p.Name == "" {
		return ""
	}
	return termsOf(ledger.PlanChange{Amount: p.Amount, Title: p.Title, Day: p.Day, DueDays: p.DueDays, From: string(p.From), Until: string(p.Until), Paused: p.Paused})
}

func termsOf(c ledger.PlanChange) string {
	return fmt.Sprintf("%d %d %d %s %s %t %s", c.Amount, c.Day, c.DueDays, c.From, c.Until, c.Paused, c.Title)
}

// planOf is zero if the customer has no such plan.
func planOf(customer ledger.Statement, name string) shownPlan {
	if i := slices.IndexFunc(customer.Plans, func(p ledger.Plan) bool { return memo.Compact(p.Name) == memo.Compact(name) }); i >= 0 {
		return shownPlan{customer.Plans[i]}
	}
	return shownPlan{}
}

type planView struct {
	Customer ledger.Payer
	Plan     shownPlan // without a name, if it is new
	planQuestion
}

// planQuestion is what a person must say before a plan is saved.
type planQuestion struct {
	AskSince string // the earlier month from which it would bill, as typed
	Twice    *ledger.BilledTwiceError
}

// AskedMonth is the month in question, as people write it.
func (p planView) AskedMonth() string {
	asked := p.AskSince
	if p.Twice != nil {
		asked = string(p.Twice.Month)
	}
	if month, err := time.Parse("2006-01", asked); err == nil {
		return month.Format("01/2006")
	}
	return asked
}

func (c *Console) planPage(v *visit) error { return c.showPlan(v, planQuestion{}) }

func (c *Console) showPlan(v *visit, question planQuestion) error {
	customer, err := c.Ledger.Customer(v.ctx, v.r.PathValue("code"))
	if err != nil {
		return err
	}
	view := planView{customer.Payer, planOf(customer, v.query("name")), question}
	if view.Plan.Name == "" {
		view.Plan.Day, view.Plan.DueDays, view.Plan.From = 1, 7, ledger.MonthOf(time.Now())
	}
	if !v.reads() && v.posted.Get("terms") != view.Plan.Terms() {
		v.refuse(errPlanChanged)
		v.posted, view.planQuestion = nil, planQuestion{}
	}
	return show(v, "plan", view)
}

var (
	errPlanChanged = fault.Conflict("plan_changed", "the plan has changed since the page was drawn")
	errPlanExists  = fieldError{fault.Conflict("plan_exists", "the customer has a plan of this name"), "plan_name"}
)

var planFieldAtFault = map[string]string{
	"invalid_name": "plan_name", "invalid_title": "plan_title", "invalid_day": "plan_day", "invalid_due_days": "plan_due_days",
	"invalid_from": "plan_from", "invalid_until": "plan_until",
}

func (c *Console) savePlan(v *visit) error {
	code := v.r.PathValue("code")
	done, err := c.putPlan(v, code)
	if fault.Code(err) == "confirmation_required" {
		return c.showPlan(v, planQuestion{AskSince: plain.Line(v.posted.Get("plan_from"))})
	}
	if twice, ok := errors.AsType[ledger.BilledTwiceError](err); ok {
		return c.showPlan(v, planQuestion{Twice: &twice})
	}
	if field, ok := planFieldAtFault[fault.Code(err)]; ok {
		err = fieldError{fault.Invalid("invalid_"+field, "%v", err), field} // the ledger's codes have other meanings on other pages
	}
	if err != nil {
		return v.again(err, c.planPage)
	}
	return v.confirm(customerPath(code), done)
}

func (c *Console) putPlan(v *visit, code string) (confirmation, error) {
	name := v.posted.Get("plan_name")
	change, err := v.planChange()
	if err != nil {
		return confirmation{}, err
	}
	before, err := c.Ledger.Customer(v.ctx, code)
	if err != nil {
		return confirmation{}, err
	}
	switch terms := planOf(before, name).Terms(); {
	case terms == v.posted.Get("terms"), terms == termsOf(change): // as it was shown, or the form came twice
	case v.posted.Get("terms") == "":
		return confirmation{}, errPlanExists
	default:
		return confirmation{}, errPlanChanged
	}
	after, err := c.Ledger.PutPlan(v.ctx, v.actor(), code, name, change)
	if err != nil {
		return confirmation{}, err
	}
	plan := planOf(after, name)
	done := confirmation{Act: "plan_saved", Args: []string{plan.Name, plan.Next()}}
	switch {
	case after.Owed-after.Credit > before.Owed-before.Credit:
		done = confirmation{Act: "plan_billed", Args: []string{plan.Name}}
	case plan.NextOn == nil:
		done = confirmation{Act: "plan_idle", Args: []string{plan.Name}}
	}
	// A bill keeps its price, so a slip in the plan has to be put right on the bill.
	old := planOf(before, name)
	switch made, left := plan.lastOpenBill(after), old.lastOpenBill(after); {
	case left != nil && old.Amount != plan.Amount:
		done.Link = link{"plan.correct_bill", orderPath(left.Code)}
		done.Caveat, err = c.site.Say("plan.bill_stays", plain.Cut(left.Title, 80), bank.Format(left.Amount))
	case made != nil && done.Act == "plan_billed":
		done.Link = link{"plan.correct_bill", orderPath(made.Code)}
		done.Caveat, err = c.site.Say("plan.bill_made", plain.Cut(made.Title, 80), bank.Format(made.Amount))
	}
	return done, err
}

// lastOpenBill is the customer's latest unpaid bill with this plan's title and price, or nil.
func (p shownPlan) lastOpenBill(customer ledger.Statement) (last *ledger.Order) {
	for _, bill := range customer.Bills {
		if bill.Amount == p.Amount && strings.HasPrefix(bill.Title, cmp.Or(p.Title, p.Name)+" ") && (last == nil || bill.PlacedAt.After(last.PlacedAt)) {
			last = &bill
		}
	}
	return last
}

func (v *visit) planChange() (change ledger.PlanChange, err error) {
	typed := func(field string) string { return plain.Line(v.posted.Get(field)) }
	// What is no number becomes one that the ledger refuses.
	number := func(field string) int {
		n, err := strconv.Atoi(cmp.Or(typed(field), "0"))
		if err != nil {
			return -1
		}
		return n
	}
	change = ledger.PlanChange{
		Title: typed("plan_title"), Day: cmp.Or(number("plan_day"), -1), DueDays: number("plan_due_days"), From: typed("plan_from"), Until: typed("plan_until"),
		Paused: v.posted.Has("paused"), Again: v.posted.Has("again"), Confirm: typed("confirm") == typed("plan_from"), // another month asks again
	}
	change.Amount, err = v.amount("plan_amount")
	return change, err
}

func (c *Console) deletePlan(v *visit, code string) (confirmation, error) {
	name := plain.Line(v.posted.Get("plan_name"))
	_, err := c.Ledger.DeletePlan(v.ctx, v.actor(), code, name)
	return confirmation{Act: "plan_deleted", Args: []string{name}}, err
}
