package ledger

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Month is written as 2027-02, so that months compare as text does.
type Month string

const monthLayout = "2006-01"

// MonthOf returns the month of a moment in Vietnam.
func MonthOf(t time.Time) Month { return Month(t.In(bank.Vietnam).Format(monthLayout)) }

func (m Month) start() time.Time {
	start, _ := time.ParseInLocation(monthLayout, string(m), bank.Vietnam) // readMonth has checked it
	return start
}

func (m Month) next() Month { return MonthOf(m.start().AddDate(0, 1, 0)) }

// day returns the start of a day of the month, or of its last if it has no such day.
func (m Month) day(n int) time.Time {
	return m.start().AddDate(0, 0, min(n, m.start().AddDate(0, 1, -1).Day())-1)
}

func readMonth(field, typed string) (Month, error) {
	if typed = plain.Line(typed); typed == "" {
		return "", nil
	}
	if start, ok := bank.ParseMonth(typed); ok {
		return MonthOf(start), nil
	}
	return "", fault.Invalid("invalid_"+field, "%s must be a month, such as 2027-02", field)
}

// Plan makes an order for a customer every month.
type Plan struct {
	Name    string `json:"name"`
	Amount  int64  `json:"amount"`
	Title   string `json:"title"`
	Day     int    `json:"day"`      // of the month; 31 is its last
	DueDays int    `json:"due_days"` // after that day
	From    Month  `json:"from"`
	Until   Month  `json:"until"` // the last month, or empty
	Paused  bool   `json:"paused"`
	// NextMonth is the first that is neither billed nor passed over.
	NextMonth Month `json:"next_month"`
	// NextOn is the day of its next order, such as 2027-02-01. It is nil while it is paused, and once it has ended.
	NextOn *string `json:"next_on"`
}

// planRow is a plan as it is stored.
type planRow struct {
	Plan
	// Skipped are the months that passed while it was paused or had ended.
	Skipped []Month `json:"skipped,omitempty"`
}

func (p Plan) ended() bool { return p.Until != "" && p.NextMonth > p.Until }

func (p Plan) billsOn() *string {
	if p.Paused || p.ended() {
		return nil
	}
	return new(p.NextMonth.day(p.Day).Format(time.DateOnly))
}

func (p Plan) isDue(now time.Time) bool {
	return p.billsOn() != nil && !p.NextMonth.day(p.Day).After(now)
}

// PlanChange is the whole of a plan.
type PlanChange struct {
	Amount  int64  `json:"amount"`
	Title   string `json:"title"`
	Day     int    `json:"day"` // zero is the first
	DueDays int    `json:"due_days"`
	From    string `json:"from"` // empty: as it is, or this month for a new plan
	Until   string `json:"until"`
	Paused  bool   `json:"paused"`
	// Confirm allows a new From before this month, whose orders are then all made.
	Confirm bool `json:"confirm"`
	// Again allows PutPlan to bill a month for which the customer seems to be billed already.
	Again bool `json:"again"`
}

// The limits of plans.
const (
	MaxPlans       = 20 // of one customer
	maxPlanName    = 40
	maxDueDays     = 365
	maxMonthsAgo   = 36
	planTitleMonth = "01/2006"
)

// PutPlan makes or replaces a customer's plan. Orders that it has made stay as they are.
// It makes those whose day has come, as the actor's own act, so that their messages wait for a slip to be put right.
// The sweep makes the later ones.
func (l *Ledger) PutPlan(ctx context.Context, actor Actor, code, name string, change PlanChange) (Statement, error) {
	return l.putPlanAt(ctx, actor, code, name, change, time.Now())
}

func (l *Ledger) putPlanAt(ctx context.Context, actor Actor, code, name string, change PlanChange, now time.Time) (Statement, error) {
	s, err := l.amendCustomer(ctx, actor, code, func(b *books, c *payerRow) error {
		old := c.plan(name)
		if err := b.putPlan(c, name, change, now); err != nil || change.Again {
			return err
		}
		return b.doubtPlan(ctx, c, old, c.plan(name))
	})
	if err != nil || !slices.ContainsFunc(s.Plans, func(p Plan) bool { return p.isDue(now) }) {
		return s, err
	}
	if _, err := l.billCustomers(ctx, actor, []string{s.Code}, now); err != nil {
		return Statement{}, err
	}
	return l.Customer(ctx, s.Code)
}

// DeletePlan removes a plan. One that is made again under its name bills no month twice.
func (l *Ledger) DeletePlan(ctx context.Context, actor Actor, code, name string) (Statement, error) {
	return l.amendCustomer(ctx, actor, code, func(b *books, c *payerRow) error {
		if i := c.planIndex(name); i >= 0 {
			c.Plans = slices.Delete(slices.Clone(c.Plans), i, i+1)
			b.acts = append(b.acts, Act{Actor: actor, Act: "plan", CustomerCode: c.Code})
		}
		return nil
	})
}

// planIndex takes "Học phí" and "hoc-phi" for one name, so that a slip bills nobody twice.
func (c *payerRow) planIndex(name string) int {
	return slices.IndexFunc(c.Plans, func(p planRow) bool { return memo.Compact(p.Name) == memo.Compact(name) })
}

// plan is zero if the customer has none of this name.
func (c *payerRow) plan(name string) planRow {
	if i := c.planIndex(name); i >= 0 {
		return c.Plans[i]
	}
	return planRow{}
}

func (b *books) putPlan(c *payerRow, name string, change PlanChange, now time.Time) error {
	plan, err := change.read(name)
	if err != nil {
		return err
	}
	plans, i := slices.Clone(c.Plans), c.planIndex(name)
	if i < 0 {
		i, plans = len(plans), append(plans, planRow{})
	}
	if len(plans) > MaxPlans {
		return fault.Invalid("too_many_plans", "a customer may have at most %d plans", MaxPlans)
	}
	old := plans[i]
	if plans[i], err = old.replacedBy(plan, change.Confirm, now); err != nil || reflect.DeepEqual(plans[i], old) {
		return err
	}
	c.Plans = plans
	b.acts = append(b.acts, Act{Actor: b.actor, Act: "plan", CustomerCode: c.Code, Amount: plan.Amount})
	return nil
}

func (c PlanChange) read(name string) (Plan, error) {
	from, fromErr := readMonth("from", c.From)
	until, untilErr := readMonth("until", c.Until)
	p := Plan{Name: plain.Line(name), Amount: c.Amount, Title: plain.Line(c.Title), Day: cmp.Or(c.Day, 1), DueDays: c.DueDays, From: from, Until: until, Paused: c.Paused}
	switch {
	case memo.Compact(p.Name) == "" || utf8.RuneCountInString(p.Name) > maxPlanName:
		return p, fault.Invalid("invalid_name", "a plan's name must have 1 to %d characters, with a letter or a digit", maxPlanName)
	case p.Day < 1 || p.Day > 31:
		return p, fault.Invalid("invalid_day", "day must be 1 to 31")
	case p.DueDays < 0 || p.DueDays > maxDueDays:
		return p, fault.Invalid("invalid_due_days", "due_days must be 0 to %d", maxDueDays)
	}
	return p, cmp.Or(checkAmount(p.Amount), checkLength("title", p.Title), fromErr, untilErr)
}

// replacedBy returns the plan with new terms. For a new plan, old is zero.
func (old planRow) replacedBy(terms Plan, confirmed bool, now time.Time) (planRow, error) {
	p, thisMonth := planRow{terms, slices.Clip(old.Skipped)}, MonthOf(now)
	p.From, p.NextMonth = cmp.Or(p.From, old.From, thisMonth), old.NextMonth
	switch {
	case p.Until != "" && p.Until < p.From:
		return p, fault.Invalid("invalid_until", "until (%s) is before from (%s)", p.Until, p.From)
	case p.From == old.From:
	case p.From < MonthOf(thisMonth.start().AddDate(0, -maxMonthsAgo, 0)):
		return p, fault.Invalid("invalid_from", "from may be at most %d months ago", maxMonthsAgo)
	case p.From < thisMonth && !confirmed:
		return p, fault.Conflict("confirmation_required", `from is before this month, so every month since %s will be billed; to do that, give "confirm": true`, p.From)
	}
	// A month is paused if its day passes during the pause. A plan that had ended goes on from this month.
	passed := func(m Month) bool {
		return old.Paused && m.day(old.Day).Before(bank.StartOfDay(now)) || old.ended() && m < thisMonth
	}
	for ; !p.Paused && !p.ended() && passed(p.NextMonth); p.NextMonth = p.NextMonth.next() {
		p.Skipped = append(p.Skipped, p.NextMonth)
	}
	if p.From != old.From {
		p.NextMonth = p.From
	}
	return p, nil
}
