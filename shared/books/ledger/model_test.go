package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/booksmodel"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// comparison plays the same random acts on the ledger and on the model.
type comparison struct {
	*bookstest.Shop
	random *rand.Rand
	model  booksmodel.Books
	codes  []string
}

// step is one act, for both. real returns the way to undo it, or nil.
type step struct {
	story string
	model booksmodel.Act
	real  func() (undo func() error, err error)
}

// steps are drawn from at random. One that is there twice comes twice as often.
var steps = []func(*comparison) step{
	(*comparison).transfer, (*comparison).transfer, (*comparison).transfer,
	(*comparison).cash, (*comparison).refund, (*comparison).refund,
	(*comparison).split, (*comparison).split, (*comparison).split, (*comparison).unassign, (*comparison).ignore, (*comparison).label,
	(*comparison).reprice, (*comparison).reprice, (*comparison).restate, (*comparison).restate,
	(*comparison).cancel, (*comparison).cancel, (*comparison).reopen, (*comparison).reopen, (*comparison).reopen, (*comparison).keep,
}

func TestTheLedgerAgreesWithTheModelAfterEveryStep(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := newComparison(t, seed)
			var story []string
			check := func(event string) {
				story = append(story, event)
				if differences := c.differences(); len(differences) > 0 {
					t.Fatalf("after\n%s\n\n%s", strings.Join(story, "\n"), strings.Join(differences, "\n"))
				}
			}
			for n := range 100 {
				next := steps[c.random.IntN(len(steps))]
				if n == 0 { // so that there is money to act on
					next = (*comparison).transfer
				}
				s, earlier, touched := next(c), c.model, c.touched()
				var done bool
				c.model, done = c.model.After(s.model)
				undo, err := s.real()
				if err != nil && fault.Code(err) == "" || done != (err == nil) {
					t.Fatalf("after\n%s\n%s: the ledger says %v, and the model %v", strings.Join(story, "\n"), s.story, err, done)
				}
				check(fmt.Sprint(s.story, ": ", err))
				if undo != nil && c.random.IntN(4) == 0 {
					c.model = c.model.Undo(earlier)
					c.Check(errors.Join(undo(), undo())) // and a second tap
					check("undo")
					c.Want("touched after undoing "+s.story, c.touched()[:len(touched)], touched...)
				}
			}
		})
	}
}

func newComparison(t *testing.T, seed uint64) *comparison {
	c := &comparison{random: rand.New(rand.NewPCG(seed, 21))}
	c.model = booksmodel.Books{CounterSalesUpTo: int64(seed%2) * 300, Orders: map[string]booksmodel.Order{}}
	c.Shop = bookstest.New(t).WithCounterSales(c.model.CounterSalesUpTo)
	for i, order := range []booksmodel.Order{{Amount: 300}, {Amount: 600, Deposit: 200}} {
		code := c.NewOrder(ledger.NewOrder{Reference: fmt.Sprint(i), Amount: order.Amount, Deposit: order.Deposit}).Code
		c.codes, c.model.Orders[code] = append(c.codes, code), order
	}
	return c
}

func (c *comparison) touched() []string {
	return c.PG.Strings(c.T, `SELECT id || ' ' || touched FROM tingting.transactions ORDER BY id`)
}

// differences words each figure on which the two disagree.
func (c *comparison) differences() (found []string) {
	ctx := c.T.Context()
	orders, err := c.OrdersByCode(ctx, c.codes...)
	c.Check(err)
	for _, o := range orders {
		got := booksmodel.Figures{Paid: o.Paid, Refunded: o.Refunded, Returned: o.Returned, Fees: o.Fees, Owed: o.Owed, Holds: o.Holds(), Status: string(o.Status)}
		if want := c.model.Of(o.Code); got != want {
			found = append(found, fmt.Sprintf("order %s is %+v, want %+v", o.Code, got, want))
		}
	}
	money, err := c.ReadTransactions(ctx, `ORDER BY t.id`)
	c.Check(err)
	for i, t := range money {
		if m := c.model.Money[i]; t.Waits() != m.Waits() || t.Unallocated != m.Rest() || string(t.Label) != m.Label || t.StillOwed != m.StillOwed {
			found = append(found, fmt.Sprintf("got %+v, want %+v", t, m))
		}
	}
	labelled := func(label ledger.Label) int64 {
		totals, err := c.Reports.Totals(ctx, find.Filter{Label: label})
		c.Check(err)
		return totals.In.Amount
	}
	waiting, err := report.ReadAwaiting().From(ctx, c.PG.DB)
	c.Check(err)
	open, err := report.ReadOpenOrders().From(ctx, c.PG.DB)
	c.Check(err)
	s := c.Totals()
	got := booksmodel.Sums{
		In: s.In.Amount, Out: s.Out.Amount, Takings: s.Takings.Amount, Cash: s.Cash.Amount, Refunds: s.Refunds.Amount, Fees: s.Fees.Amount,
		Sales: labelled(ledger.Sale), Private: labelled(ledger.Private), Waiting: waiting.All().Count, WaitingIn: waiting.All().Amount,
		Owed: open.Owing.Amount, Held: open.Holding.Amount,
	}
	if want := c.model.Sums(); got != want {
		found = append(found, fmt.Sprintf("the sums are %+v, want %+v", got, want))
	}
	return found
}

func (c *comparison) anyCode() string  { return c.codes[c.random.IntN(len(c.codes))] }
func (c *comparison) anyAmount() int64 { return 100 * (1 + c.random.Int64N(6)) }

// anyMoney returns an index in the model, and that transaction as it now stands.
func (c *comparison) anyMoney() (int, ledger.Transaction) {
	i := c.random.IntN(len(c.model.Money))
	return i, c.moneyAt(i)
}

func (c *comparison) moneyAt(i int) ledger.Transaction {
	money, err := c.ReadTransactions(c.T.Context(), `ORDER BY t.id OFFSET $1 LIMIT 1`, i)
	c.Check(err)
	return money[0]
}

func (c *comparison) undoOf(t ledger.Transaction) func() error {
	return func() error {
		_, err := c.Undo(c.T.Context(), lan, asLeft(t))
		return err
	}
}

func (c *comparison) transfer() step {
	n := len(c.model.Money)
	m := booksmodel.Money{Amount: c.anyAmount(), Names: []string{c.anyCode(), c.anyCode(), ""}[c.random.IntN(3)]}
	report := credit(n, m.Amount, m.Names)
	if m.Out = c.random.IntN(4) == 0; m.Out {
		m.Amount -= 50 // unlike any refund entry, of which it would be a possible copy
		report = debit(n, m.Amount, m.Names)
	}
	return step{fmt.Sprintf("%d: %+v", n, m), booksmodel.Receive(m), func() (func() error, error) {
		c.Record(report)
		return nil, c.MatchPending(c.T.Context())
	}}
}

func (c *comparison) entry(code string, entry ledger.Entry, act booksmodel.Act) step {
	entry.Key = fmt.Sprint(len(c.model.Money))
	return step{fmt.Sprintf("%+v on %s", entry, code), act, func() (func() error, error) {
		order, _, err := c.AddEntry(c.T.Context(), lan, code, entry)
		if err != nil {
			return nil, err
		}
		return c.undoOf(order.Transactions[len(order.Transactions)-1]), nil
	}}
}

func (c *comparison) cash() step {
	code, amount := c.anyCode(), c.anyAmount()
	return c.entry(code, ledger.Entry{Kind: ledger.Cash, Amount: amount}, booksmodel.Cash(code, amount))
}

func (c *comparison) refund() step {
	code, amount, stillOwed := c.anyCode(), c.anyAmount(), c.random.IntN(4) == 0
	return c.entry(code, ledger.Entry{Kind: ledger.Refund, Amount: amount, StillOwed: stillOwed}, booksmodel.Refund(code, amount, stillOwed))
}

func (c *comparison) onMoney(story string, t ledger.Transaction, act booksmodel.Act, do func(context.Context, ledger.Actor, ledger.Target) (ledger.Transaction, error)) step {
	return step{story, act, func() (func() error, error) {
		after, err := do(c.T.Context(), lan, asLeft(t))
		if err != nil || after.Version == t.Version {
			return nil, err
		}
		return c.undoOf(after), nil
	}}
}

func (c *comparison) split() step {
	i, t := c.anyMoney()
	var shares []ledger.Share
	var same []booksmodel.Share
	for _, n := range c.random.Perm(len(c.codes))[:1+c.random.IntN(2)] {
		share := ledger.Share{OrderCode: c.codes[n], Amount: []int64{t.Amount, t.Amount / 2, 50}[c.random.IntN(3)]}
		if t.Direction == bank.In {
			share.Fee = []int64{0, 0, 30, 100}[c.random.IntN(4)]
		}
		shares, same = append(shares, share), append(same, booksmodel.Share{Order: share.OrderCode, Amount: share.Amount, Fee: share.Fee})
	}
	return c.onMoney(fmt.Sprintf("split %d: %+v", i, same), t, booksmodel.Split(i, same...),
		func(ctx context.Context, by ledger.Actor, target ledger.Target) (ledger.Transaction, error) {
			return c.Split(ctx, by, target, shares)
		})
}

// restate says what a refund is for or, if no order has one, makes one.
func (c *comparison) restate() step {
	i := slices.IndexFunc(c.model.Money, func(m booksmodel.Money) bool { return m.Out && len(m.Shares) > 0 })
	if i < 0 {
		return c.refund()
	}
	t, stillOwed := c.moneyAt(i), c.random.IntN(2) == 0
	var shares []ledger.Share
	for _, share := range c.model.Money[i].Shares {
		shares = append(shares, ledger.Share{OrderCode: share.Order, Amount: share.Amount})
	}
	shares[0].StillOwed = &stillOwed
	return c.onMoney(fmt.Sprint("restate ", i, ": still owed ", stillOwed), t, booksmodel.Restate(i, stillOwed),
		func(ctx context.Context, by ledger.Actor, target ledger.Target) (ledger.Transaction, error) {
			return c.Split(ctx, by, target, shares)
		})
}

func (c *comparison) unassign() step {
	i, t := c.anyMoney()
	return c.onMoney(fmt.Sprint("unassign ", i), t, booksmodel.Split(i), c.Unassign)
}

func (c *comparison) ignore() step {
	i, t := c.anyMoney()
	return c.onMoney(fmt.Sprint("ignore ", i), t, booksmodel.Ignore(i), c.Ignore)
}

func (c *comparison) label() step {
	label := []ledger.Label{ledger.Sale, ledger.Expense, ledger.Private, ledger.Private}[c.random.IntN(4)]
	var indexes []int
	var targets []ledger.Target
	for range 1 + c.random.IntN(2) {
		i, t := c.anyMoney()
		indexes, targets = append(indexes, i), append(targets, asLeft(t))
	}
	return step{fmt.Sprint(label, " ", indexes), booksmodel.Label(string(label), indexes...), func() (func() error, error) {
		changed, err := c.LabelMany(c.T.Context(), lan, targets, label)
		if len(changed) == 0 {
			return nil, err
		}
		return c.undoOf(changed[0]), err
	}}
}

func (c *comparison) reprice() step {
	code, amount := c.anyCode(), c.anyAmount()*(1+c.random.Int64N(6))
	return step{fmt.Sprint(code, " costs ", amount), booksmodel.Reprice(code, amount), func() (func() error, error) {
		_, err := c.ChangeOrder(c.T.Context(), lan, code, 0, ledger.Change{Amount: &amount})
		return nil, err
	}}
}

func (c *comparison) onOrder(name string, act func(string) booksmodel.Act, do func(context.Context, ledger.Actor, string, int) (ledger.Order, error)) step {
	code, ctx := c.anyCode(), c.T.Context()
	before, err := c.Order(ctx, code)
	c.Check(err)
	return step{name + " " + code, act(code), func() (func() error, error) {
		after, err := do(ctx, lan, code, before.Version)
		if err != nil || after.Version == before.Version {
			return nil, err
		}
		return func() error {
			_, err := c.UndoOnOrder(ctx, lan, code, after.Version)
			return err
		}, nil
	}}
}

func (c *comparison) cancel() step { return c.onOrder("cancel", booksmodel.Cancel, c.CancelOrder) }
func (c *comparison) reopen() step { return c.onOrder("reopen", booksmodel.Reopen, c.ReopenOrder) }
func (c *comparison) keep() step   { return c.onOrder("keep", booksmodel.Keep, c.KeepMoney) }
