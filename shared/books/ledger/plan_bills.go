package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// customersPerBilling bounds one commit of BillPlans.
const customersPerBilling = 200

// QueuePlansDue adds to a pipeline the question of whether BillPlans has anything to do.
func QueuePlansDue(batch *pgx.Batch, now time.Time, due *bool) {
	store.Row(pgx.RowTo[bool], `SELECT EXISTS (SELECT `+hasPlanDue+`)`, now.In(bank.Vietnam).Format(time.DateOnly)).In(batch, due)
}

const hasPlanDue = `FROM tingting.customers WHERE bills_on <= $1::text::date`

// BillPlans makes the orders of every plan whose day has come by now, and returns how many.
// Any number may run at once: each order's key is its plan and month.
func (l *Ledger) BillPlans(ctx context.Context, now time.Time) (made int, err error) {
	for {
		codes, err := store.ReadJSON[string](ctx, l.db, `SELECT to_json(code) `+hasPlanDue+` ORDER BY id LIMIT $2`,
			now.In(bank.Vietnam).Format(time.DateOnly), customersPerBilling)
		if err != nil || len(codes) == 0 {
			return made, err
		}
		n, err := l.billCustomers(ctx, ByMatching, codes, now)
		if err != nil {
			return made, err
		}
		if made += n; len(codes) < customersPerBilling {
			return made, nil
		}
	}
}

func (l *Ledger) billCustomers(ctx context.Context, actor Actor, codes []string, now time.Time) (made int, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) (err error) {
		made, err = b.billPlans(ctx, codes, now)
		return err
	})
	return made, err
}

func (b *books) billPlans(ctx context.Context, codes []string, now time.Time) (made int, err error) {
	b.skims = true
	if err := b.needPayers(ctx, codes...); err != nil {
		return 0, err
	}
	var drafts []*orderRow
	for _, c := range b.sortedPayers() {
		c.Plans = slices.Clone(c.Plans)
		for i := range c.Plans {
			for p := &c.Plans[i]; p.isDue(now); p.NextMonth = p.NextMonth.next() {
				if !slices.Contains(p.Skipped, p.NextMonth) {
					drafts = append(drafts, b.nextBill(c, p.Plan))
				}
			}
		}
	}
	if err := b.readAboutDrafts(ctx, drafts...); err != nil {
		return 0, err
	}
	for _, o := range drafts {
		if b.knownAs(o) != nil {
			continue
		}
		if b.byReference[o.Reference] != nil { // the shop has given it to another order
			o.Reference = o.Code
		}
		if err := b.insert(o); err != nil {
			return 0, err
		}
		made++
	}
	return made, nil
}

// nextBill is the draft of a plan's order for its NextMonth.
func (b *books) nextBill(c *payerRow, p Plan) *orderRow {
	day := p.NextMonth.day(p.Day)
	name := strings.ToLower(strings.ReplaceAll(memo.Fold(p.Name), " ", "-"))
	o := &orderRow{
		Order: Order{
			Reference: fmt.Sprintf("%.150s-%.40s-%s", c.Reference, name, p.NextMonth), CustomerCode: c.Code, Amount: p.Amount,
			Title:    fmt.Sprintf("%.190s %s", cmp.Or(p.Title, p.Name), day.Format(planTitleMonth)),
			PlacedAt: day, DueAt: new(day.AddDate(0, 0, p.DueDays).Add(bank.OpeningTime)),
		},
		Generated: true, FirstAmount: p.Amount,
		RequestKey: c.billKeyPrefix(p) + string(p.NextMonth),
	}
	o.Code = b.generateCode(o.RequestKey)
	return o
}

// billKeyPrefix and a month are the key of a plan's order.
func (c *payerRow) billKeyPrefix(p Plan) string {
	return fmt.Sprintf("plan\n%s %s ", c.Code, memo.Compact(p.Name))
}
