package ledger_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
)

func acts(s *bookstest.Shop, code string) (lines []string) {
	acts, _, err := s.Audit(s.T.Context(), ledger.AuditFilter{OrderCode: code, Limit: 100})
	s.Check(err)
	for _, a := range slices.Backward(acts) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s>%s %d %s", a.Via, a.Person, a.Act, a.FromOrderCode, a.OrderCode, a.Amount, a.Detail)), " "))
	}
	return lines
}

func wantFault(t *testing.T, code string, err error) {
	t.Helper()
	if fault.Code(err) != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

var lan = ledger.Actor{Via: "console", Person: "Lan"}

func TestAssigningMovingAndIgnoringAreCountedAndLoggedOnce(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("A1", 500)
	s.Bill("B1", 800)
	s.Record(credit(1, 500, "no code")) // and still pending
	twice := func(act func() (ledger.Transaction, error)) { s.Did(act()); s.Did(act()) }

	twice(func() (ledger.Transaction, error) { return s.Assign(ctx, ledger.ByAPI, tx(1), "a1", 0) })
	s.Drain()
	s.WantOrder("A1", ledger.OrderPaid, 500)
	twice(func() (ledger.Transaction, error) { return s.Assign(ctx, lan, tx(1), "B1", 0) })
	s.WantOrder("A1", ledger.OrderPending, 0)
	s.WantOrder("B1", ledger.OrderPartial, 500)
	twice(func() (ledger.Transaction, error) { return s.Ignore(ctx, ledger.ByAPI, tx(1)) })
	s.WantOrder("B1", ledger.OrderPending, 0)
	twice(func() (ledger.Transaction, error) { return s.Unassign(ctx, lan, tx(1)) })

	s.Want("log", acts(s, ""), "api assign >A1 500", "console Lan move A1>B1 500", "api ignore B1> 500", "console Lan unassign > 500")
	s.Want("A1's log", acts(s, "A1"), "api assign >A1 500", "console Lan move A1>B1 500")
	s.Want("allocations", s.PG.Strings(t, `SELECT concat_ws(' ', order_id, amount, actor) FROM tingting.allocations ORDER BY id`),
		"1 500 api", "1 -500 console", "2 500 console", "2 -500 api")
	s.Want("events", s.Feed(), "transaction.received", "order.paid v2", "order.settled v2", "order.pending v3", "order.partial v2", "order.pending v3")
	s.Want("states", s.States(), "unmatched")
	if told, in := s.Told(), s.Totals().Takings.Amount; len(told) != 3 || !strings.HasSuffix(told[2], "API ignored it\nOrder B1: 800đ still owed") || in != 500 {
		t.Errorf("takings are %d, and the notices %q", in, told)
	}
}

func TestIgnoringPendingMoneyNeverPaysItsOrder(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Record(credit(1, 500, "DH1"))
	s.Did(s.Ignore(t.Context(), ledger.ByAPI, tx(1)))
	s.Want("notices", s.Told())
	s.Want("events", s.Feed(), "transaction.received")
	s.WantOrder("DH1", ledger.OrderPending, 0)
}

func TestTheDatabaseRefusesToBendTheBooks(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	s.Receive(credit(1, 500, "DH1"))
	statements := []string{
		`UPDATE tingting.transactions SET amount = 600`,
		`UPDATE tingting.transactions SET direction = 'out'`,
		`UPDATE tingting.transactions SET allocated = 400`,
		`UPDATE tingting.orders SET paid = 1`,
		`UPDATE tingting.allocations SET order_id = 2`,
		`UPDATE tingting.sightings SET amount = 1`,
		`UPDATE tingting.audit_log SET actor = 'api'`,
		`INSERT INTO tingting.allocations (transaction_id, order_id, amount, actor) VALUES (1, 2, 500, 'api')`,
		`WITH more AS (INSERT INTO tingting.allocations (transaction_id, order_id, amount, actor) VALUES (1, 2, 500, 'api')),
		      paid AS (UPDATE tingting.orders SET paid = 500 WHERE id = 2)
		 UPDATE tingting.transactions SET allocated = 1000`,
	}
	for _, table := range []string{"orders", "transactions", "sightings", "allocations", "audit_log"} {
		statements = append(statements, `DELETE FROM tingting.`+table, `TRUNCATE tingting.`+table+` CASCADE`)
	}
	for _, statement := range statements {
		_, err := s.PG.DB.Exec(t.Context(), statement)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || !strings.HasPrefix(refusal.Code, "23") {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func TestASplitStatesTheWholeResultAndItsRestWaits(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	first := s.NewOrder(ledger.NewOrder{Reference: "first", Amount: 500}).Code
	s.Bill("B1", 300)
	s.Receive(credit(1, 1000, first))
	split := func(shares ...ledger.Share) (ledger.Transaction, error) { return s.Split(ctx, lan, tx(1), shares) }
	waiting := func() int64 {
		health, err := report.ReadHealth(nil).From(ctx, s.PG.DB)
		s.Check(err)
		return health.All().Amount
	}

	got := s.Did(split(ledger.Share{OrderCode: first, Amount: 500}, ledger.Share{OrderCode: "b-1", Amount: 300}))
	if stored := s.Did(s.Transaction(ctx, 1)); !reflect.DeepEqual(got, stored) || got.Status != ledger.Matched || *got.OrderCode != first || got.Unallocated != 200 || waiting() != 200 {
		t.Errorf("got %+v, stored %+v, with %d waiting", got, stored, waiting())
	}
	s.WantOrder(first, ledger.OrderPaid, 500)
	s.WantOrder("B1", ledger.OrderPaid, 300)

	s.Did(s.SetLabel(ctx, lan, tx(1), ledger.Private))
	if totals := s.Totals(); waiting() != 0 || totals.In.Amount != 1000 || totals.Takings.Amount != 800 {
		t.Errorf("with the rest private: %+v, and %d waiting", totals, waiting())
	}

	for code, shares := range map[string][]ledger.Share{
		"allocations_exceed_amount": {{OrderCode: first, Amount: 701}, {OrderCode: "B1", Amount: 300}},
		"invalid_allocations":       {{OrderCode: "B1", Amount: 1}, {OrderCode: "b1", Amount: 1}},
		"unknown_order":             {{OrderCode: "B9", Amount: 1}},
	} {
		_, err := split(shares...)
		wantFault(t, code, err)
	}
	s.Want("log", acts(s, "")[1:], "console Lan unassign "+first+"> 500", "console Lan assign >B1 300", "console Lan label > 200 private")
}

func TestUnassignedMoneyReturnsToItsReviewAndNeverMatchesByItself(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	s.Bill("DH2", 900)
	s.Receive(credit(1, 500, "DH1"), credit(2, 100, "DH2"), credit(3, 700, "DH3"))
	s.Did(s.Assign(ctx, lan, tx(2), "DH2", 0))
	s.Did(s.SetLabel(ctx, lan, tx(3), ledger.Sale))
	s.Want("placed", s.States(), "matched", "matched", "unmatched sale")
	for id := range int64(3) {
		s.Did(s.Unassign(ctx, lan, tx(id+1)))
	}
	s.Receive(byList(credit(1, 500, "DH1")))
	s.Bill("DH3", 700)
	s.Drain()
	s.Want("undone", s.States(), "unmatched", "review amount_differs", "unmatched")
}

func TestAnOrderIsSettledOnceInItsLife(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	_, err := s.CancelOrder(ctx, lan, "DH2", 0)
	s.Check(err)
	s.Receive(credit(1, 500, "DH1"))
	s.Did(s.Assign(ctx, lan, tx(1), "DH2", 0))
	s.Receive(credit(2, 500, "DH1"))
	s.Want("events", s.Feed(), "order.cancelled v2", "transaction.received", "order.paid v2", "order.settled v2",
		"order.pending v3", "transaction.received", "order.paid v4")
	if told := s.Told(); len(told) != 4 || !strings.Contains(told[3], "paid in full again") {
		t.Errorf("notices: %q", told)
	}
}

func TestAnActOnAnOlderVersionIsRefusedUnlessItIsDone(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	seen := s.Bill("DH1", 600).Version
	s.Receive(credit(1, 600, "DH1"), credit(2, 600, "no code"))

	_, _, err := s.AddEntry(ctx, lan, "DH1", ledger.Entry{Kind: ledger.Cash, Amount: 600, Key: "k", Version: seen})
	wantFault(t, "order_changed", err)
	_, err = s.CancelOrder(ctx, lan, "DH1", seen)
	wantFault(t, "order_changed", err)
	_, err = s.ChangeOrder(ctx, lan, "DH1", seen, ledger.Change{Title: new("late")})
	wantFault(t, "order_changed", err)
	_, err = s.Assign(ctx, lan, tx(2), "DH1", seen)
	wantFault(t, "order_changed", err)

	card := ledger.Target{ID: 2, Version: s.Did(s.Transaction(ctx, 2)).Version}
	s.Did(s.Ignore(ctx, lan, card))
	s.Did(s.Ignore(ctx, lan, card))
	_, err = s.SetLabel(ctx, lan, card, ledger.Sale)
	wantFault(t, "settled_meanwhile", err)
	s.WantOrder("DH1", ledger.OrderPaid, 600)
}

func TestManyPeopleOnOneOrderAllGetThrough(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 10_000)
	var people sync.WaitGroup
	for amount := range int64(8) {
		for range 2 {
			people.Go(func() {
				if order := s.Enter("DH1", ledger.Cash, amount+1); !slices.ContainsFunc(order.Transactions, func(t ledger.Transaction) bool { return t.Amount == amount+1 }) {
					t.Errorf("the answer lacks the entry of %d", amount+1)
				}
			})
		}
	}
	people.Wait()
	s.WantOrder("DH1", ledger.OrderPartial, 36)
}

func TestRefundsNeverExceedWhatWasPaid(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("A1", 500)
	s.Receive(credit(1, 500, "A1"), debit(2, 200, "hoan tien A1"))
	s.Did(s.Assign(ctx, ledger.ByAPI, tx(2), "A1", 0))
	s.WantOrder("A1", ledger.OrderPartial, 300)

	_, _, err := s.AddEntry(ctx, ledger.ByAPI, "A1", ledger.Entry{Kind: ledger.Refund, Amount: 301, Key: "k"})
	wantFault(t, "refund_exceeds_paid", err)
	_, err = s.Ignore(ctx, ledger.ByAPI, tx(1))
	wantFault(t, "refund_exceeds_paid", err)

	_, err = s.CancelOrder(ctx, ledger.ByAPI, "A1", 0)
	s.Check(err)
	s.Enter("A1", ledger.Refund, 300)
	s.WantOrder("A1", ledger.OrderCancelled, 0)
	s.Want("log", acts(s, "A1"), "auto match >A1 500", "api assign >A1 200", "api cancel >A1 0", "api refund >A1 300")
	if refunds := s.Totals().Refunds.Amount; refunds != 500 {
		t.Errorf("%d refunded", refunds)
	}
}

func TestARefundForReturnedGoodsIsNoNewDebt(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	owes := func(code string, want int64) {
		t.Helper()
		if order, err := s.Order(ctx, code); err != nil || order.Owed != want || (order.QR != "") != (want > 0) {
			t.Errorf("got %+v, %v; want %d owed", order, err, want)
		}
	}
	for _, code := range []string{"DH1", "DH2", "DH3"} {
		s.Bill(code, 500)
		s.Enter(code, ledger.Cash, 500)
	}
	s.Enter("DH1", ledger.Refund, 200)
	owes("DH1", 0)
	_, err := s.ChangeOrder(ctx, lan, "DH1", 0, ledger.Change{Amount: new(int64(600))})
	s.Check(err)
	owes("DH1", 100)

	_, _, err = s.AddEntry(ctx, lan, "DH2", ledger.Entry{Kind: ledger.Refund, Amount: 500, Key: "k", StillOwed: true})
	s.Check(err)
	owes("DH2", 500)

	// A refund that was a slip leaves no trace.
	slip := s.Enter("DH3", ledger.Refund, 500).Transactions
	s.Did(s.Ignore(ctx, lan, tx(slip[1].ID)))
	s.Did(s.Ignore(ctx, lan, tx(slip[0].ID)))
	owes("DH3", 500)
}
