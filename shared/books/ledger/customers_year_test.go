package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/booksmodel"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// family is one customer of a tutoring centre, with a plan for each child.
type family struct {
	code    string
	ownCode bool
	plans   map[string]ledger.PlanChange
	bills   []ledger.Order
	// model has every payment that has been made, whether or not the bank has reported it yet.
	model booksmodel.Books
}

func (f *family) did(act booksmodel.Act) (done bool) {
	f.model, done = f.model.After(act)
	return done
}

// centre plays a year. Its story has one source of chance and the arrival of reports another, so the model does not depend on arrival.
type centre struct {
	*bookstest.Shop
	story, arrival *rand.Rand
	families       []*family
	month          time.Time
	transfers      int
	// late are the reports that are still to come, by the family's code.
	late map[string][]bank.Transfer
}

func TestAYearOfFamiliesAgreesWithTheModelInAnyOrderOfArrival(t *testing.T) {
	t.Parallel()
	for seed := range uint64(max(*seeds/4, 1)) {
		t.Run(fmt.Sprint("arrival ", seed), func(t *testing.T) {
			t.Parallel()
			c := &centre{
				Shop: bookstest.New(t), story: rand.New(rand.NewPCG(26, seed/2)), arrival: rand.New(rand.NewPCG(seed, 26)), late: map[string][]bank.Transfer{},
				month: bank.StartOfDay(time.Now()).AddDate(0, 0, 1-time.Now().In(bank.Vietnam).Day()).AddDate(0, -12, 0),
			}
			c.enrol(min(10**seeds, 150))
			for n := range 12 {
				c.changePlans()
				c.bill()
				c.pay(n == 11)
				c.correct()
				if c.compare(); t.Failed() {
					t.Fatal("in month ", n+1)
				}
				c.month = c.month.AddDate(0, 1, 0)
			}
			c.Want("unbalanced", bookstest.Unbalanced(t, c.PG))
			c.Want("payments without exactly one event", c.PG.Strings(t, `
				SELECT t.id::text FROM tingting.transactions t LEFT JOIN tingting.events e ON e.transaction_id = t.id AND type = 'customer.payment_received'
				WHERE direction = 'in' GROUP BY t.id HAVING count(type) <> 1`))
		})
	}
}

func (c *centre) enrol(n int) {
	var wanted []ledger.WantedCustomer
	for i := range n {
		f := &family{ownCode: i%10 == 0, plans: map[string]ledger.PlanChange{}, model: booksmodel.Books{Orders: map[string]booksmodel.Order{}}}
		w := ledger.WantedCustomer{Reference: fmt.Sprintf("HS%03d", i), Plans: f.plans}
		if f.ownCode {
			w.Code = w.Reference
		}
		for _, child := range []string{"an", "binh"}[:1+i%7/6] {
			f.plans[child] = ledger.PlanChange{Amount: c.price(), Day: 1 + i%3, DueDays: 7, From: string(ledger.MonthOf(c.month)), Confirm: true}
		}
		wanted, c.families = append(wanted, w), append(c.families, f)
	}
	made, err := c.SyncCustomers(c.T.Context(), lan, wanted, ledger.SyncOptions{})
	if err != nil {
		c.T.Fatal(err)
	}
	for i, f := range c.families {
		f.code = made[i].Code
	}
}

func (c *centre) price() int64 { return 100_000 * (5 + c.story.Int64N(8)) }

func (c *centre) anyFamily() *family { return c.families[c.story.IntN(len(c.families))] }

// changePlans pauses, resumes and reprices, on the eve of the month.
func (c *centre) changePlans() {
	for _, f := range c.families {
		plan := f.plans["an"]
		switch chance := c.story.IntN(100); {
		case chance < 2, plan.Paused && chance < 60:
			plan.Paused = !plan.Paused
		case chance == 99:
			plan.Amount = c.price()
		default:
			continue
		}
		f.plans["an"] = plan
		_, err := c.PutPlanAt(c.T.Context(), lan, f.code, "an", plan, c.month.Add(-time.Hour))
		c.Check(err)
	}
}

func (c *centre) bill() {
	_, err := c.BillPlans(c.T.Context(), c.month.AddDate(0, 0, 3))
	c.Check(err)
	made, _, err := find.Orders(c.T.Context(), c.Ledger, find.OrderFilter{From: c.month, Limit: 1000})
	c.Check(err)
	for _, f := range c.families {
		for child, plan := range f.plans {
			if !plan.Paused {
				f.did(booksmodel.Bill(f.code, billName(child, c.month), plan.Amount))
			}
		}
		for _, o := range made {
			if o.CustomerCode == f.code {
				f.bills = append(f.bills, o)
			}
		}
	}
}

func billName(child string, month time.Time) string { return child + " " + month.Format("01/2006") }

// payments returns the sums that a family sends this month.
func (c *centre) payments(f *family) []int64 {
	owed := f.model.BalanceOf(f.code).Owed
	switch chance := c.story.IntN(20); {
	case chance < 3: // late
		return nil
	case f.ownCode || chance >= 7:
		return []int64{owed}
	case chance == 3: // ahead
		return []int64{owed + 3*f.plans["an"].Amount}
	case chance == 4: // both parents
		return []int64{owed, owed}
	case chance == 5:
		return []int64{owed / 2}
	}
	return []int64{owed / 3, owed - owed/3}
}

// pay delivers each report up to three times, by two roads, shuffled, and some of them a month or more late.
func (c *centre) pay(last bool) {
	var reports []bank.Transfer
	for _, f := range c.families {
		for _, amount := range c.payments(f) {
			if amount == 0 {
				continue
			}
			code := f.code
			if !f.ownCode && len(f.bills) > 0 && c.story.IntN(2) == 0 { // a saved transfer, or this month's bill
				code = f.bills[c.story.IntN(len(f.bills))].Code
			}
			c.transfers++
			sent := bookstest.At(credit(c.transfers, amount, "hoc phi "+code), c.month.AddDate(0, 0, 5).Add(time.Duration(c.story.IntN(20*24*60))*time.Minute))
			c.late[f.code] = append(c.late[f.code], []bank.Transfer{sent, bookstest.ByList(sent), sent}[:1+c.arrival.IntN(5)/3+c.arrival.IntN(8)/7]...)
			f.did(booksmodel.Pay(f.code, amount, false))
		}
		if last || c.arrival.IntN(10) > 0 {
			reports = append(reports, c.late[f.code]...)
			delete(c.late, f.code)
		}
	}
	c.arrival.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
	for len(reports) > 0 {
		n := min(1+c.arrival.IntN(150), len(reports))
		c.Record(reports[:n]...)
		c.Check(c.MatchPending(c.T.Context()))
		reports = reports[n:]
	}
}

// correct is the staff's work: cash, refunds, cancelled bills and slips, half of them undone.
func (c *centre) correct() {
	ctx := c.T.Context()
	for n := range 5 {
		f, undone, amount := c.anyFamily(), c.story.IntN(2) == 0, c.price()
		if f.ownCode || len(f.bills) == 0 || c.late[f.code] != nil {
			continue
		}
		earlier, key := f.model, fmt.Sprint(c.month, n)
		var t ledger.Transaction
		var err error
		switch n {
		case 0:
			_, t, _, err = c.AddCustomerEntry(ctx, lan, f.code, ledger.Entry{Kind: ledger.Cash, Amount: amount, Key: key})
			f.did(booksmodel.Pay(f.code, amount, true))
		case 1:
			amount = max(f.model.BalanceOf(f.code).Credit/2, 1000)
			_, t, _, err = c.AddCustomerEntry(ctx, lan, f.code, ledger.Entry{Kind: ledger.Refund, Amount: amount, Key: key})
			if !f.did(booksmodel.RefundCredit(f.code, amount)) && fault.Code(err) == "refund_exceeds_credit" {
				continue
			}
		case 2:
			bill := f.bills[len(f.bills)-1]
			if f.model.Orders[bill.Title].Cancelled {
				continue
			}
			bill = c.DidOrder(c.CancelOrder(ctx, lan, bill.Code, 0))
			if f.did(booksmodel.Cancel(bill.Title)); undone {
				c.DidOrder(c.UndoOnOrder(ctx, lan, bill.Code, bill.Version))
				f.model = f.model.Undo(earlier)
			}
			continue
		default: // a slip: a payment is taken off the family, and comes back
			paid, _, listErr := find.Transactions(ctx, c.Ledger, find.Filter{CustomerCode: f.code, Gateway: "sepay"}, find.Page{Limit: 1})
			if c.Check(listErr); len(paid) == 0 {
				continue
			}
			t, err = c.Unassign(ctx, lan, asLeft(paid[0]))
			if fault.Code(err) == "refund_exceeds_credit" {
				continue
			}
			if c.Check(err); !undone {
				c.Did(c.AssignToCustomer(ctx, lan, asLeft(t), f.code))
			}
		}
		if c.Check(err); undone {
			c.Did(c.Undo(ctx, lan, asLeft(t)))
			f.model = f.model.Undo(earlier)
		}
	}
}

func (c *centre) compare() {
	page, err := find.Customers(c.T.Context(), c.Ledger, find.CustomerFilter{Limit: 1000})
	c.Check(err)
	got := map[string]booksmodel.Balance{}
	for _, p := range page.Customers {
		got[p.Code] = booksmodel.Balance{Owed: p.Owed, Credit: p.Credit}
	}
	for _, f := range c.families {
		if want := f.model.BalanceOf(f.code); got[f.code] != want && c.late[f.code] == nil {
			c.T.Errorf("%s has %+v, want %+v", f.code, got[f.code], want)
		}
	}
	waiting, err := report.ReadAwaiting().From(c.T.Context(), c.PG.DB)
	if c.Check(err); waiting.All().Count > 0 {
		c.T.Errorf("money waits for a person: %q", c.PG.Strings(c.T, `SELECT concat_ws(' ', memo, amount, review_reason) FROM tingting.transactions WHERE waits`))
	}
}
