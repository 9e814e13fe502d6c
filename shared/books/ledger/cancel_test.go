package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
)

// lateDeposit is a hold that was cancelled before its deposit came.
func lateDeposit(t *testing.T) *bookstest.Shop {
	s := bookstest.New(t)
	s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 900, Deposit: 300})
	s.DidOrder(s.CancelOrder(t.Context(), lan, "DH1", 0))
	s.Receive(credit(1, 300, "DH1"))
	s.Want("states", s.States(), "review cancelled_order")
	return s
}

func TestReopeningTakesTheMoneyThatCameLateAndUndoGivesItBack(t *testing.T) {
	t.Parallel()
	s, ctx := lateDeposit(t), t.Context()
	_, err := s.ReopenOrder(ctx, lan, "DH1", 1)
	wantFault(t, "order_changed", err)
	for range 2 {
		s.DidOrder(s.ReopenOrder(ctx, lan, "DH1", 0))
		reopened := s.DidOrder(s.ReopenOrder(ctx, lan, "DH1", 0))
		s.WantOrder("DH1", ledger.OrderDeposited, 300)
		s.DidOrder(s.UndoOnOrder(ctx, lan, "DH1", reopened.Version))
		s.Drain()
		s.WantOrder("DH1", ledger.OrderCancelled, 0)
		s.Want("states", s.States(), "review cancelled_order")
	}
	s.Want("payments", payments(s), "DH1 1 300")
	s.Want("log", acts(s, "DH1")[:5], "console Lan cancel >DH1 0", "console Lan reopen >DH1 0", "auto match >DH1 300", "console Lan cancel >DH1 0", "console Lan unassign DH1> 300")
	s.Want("undone", s.PG.Strings(t, `SELECT act FROM tingting.audit_log WHERE undo ORDER BY id LIMIT 2`), "cancel", "unassign")
}

func TestEveryWayOfReopeningDecidesOnTheLateMoney(t *testing.T) {
	t.Parallel()
	for name, reopen := range map[string]func(*bookstest.Shop){
		"undo": func(s *bookstest.Shop) { s.DidOrder(s.UndoOnOrder(s.T.Context(), lan, "DH1", 0)) },
		"a shop's website": func(s *bookstest.Shop) {
			syncAll(s, ledger.SyncOptions{}, ledger.Wanted{Reference: "1", Cancelled: new(false)})
		},
		"after a person put it back": func(s *bookstest.Shop) {
			s.Did(s.Ignore(s.T.Context(), lan, tx(1)))
			s.Did(s.Unassign(s.T.Context(), lan, tx(1)))
			s.DidOrder(s.ReopenOrder(s.T.Context(), lan, "DH1", 0))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := lateDeposit(t)
			reopen(s)
			s.Drain()
			s.WantOrder("DH1", ledger.OrderDeposited, 300)
		})
	}
}

func TestAnOrderThatWasPaidWhileCancelledIsSettledWhenReopened(t *testing.T) {
	t.Parallel()
	s, ctx := lateDeposit(t), t.Context()
	s.Did(s.Split(ctx, lan, tx(1), []ledger.Share{{OrderCode: "DH1", Amount: 300, Fee: 600}}))
	told := len(s.Feed())
	s.DidOrder(s.ReopenOrder(ctx, lan, "DH1", 0))
	s.Want("events", s.Feed()[told:], "order.paid v4", "order.settled v4")
	s.Want("payments", payments(s), "DH1 1 900")
}

func TestARuleThatTriesAgainDoesNotCancelWhatWasReopenedMeanwhile(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	cancel := func(decided time.Time) []string {
		seen, err := ledger.ReadWaitingMoney().From(ctx, s.PG.DB)
		s.Check(err)
		cancelled, reopened, err := s.CancelUnpaid(ctx, ledger.Actor{Via: "rule"}, seen, map[string]time.Time{"DH1": decided})
		s.Check(err)
		return []string{fmt.Sprint(cancelled, reopened)}
	}
	decided := time.Now()
	s.Want("the first try", cancel(decided), "[DH1] []")
	s.DidOrder(s.ReopenOrder(ctx, lan, "DH1", 0))
	s.Want("the same run again", cancel(decided), "[] [DH1]")
	s.Want("a later run", cancel(time.Now()), "[DH1] []")
}

func TestKeepingEndsTheWarningForTheMoneyThatIsThere(t *testing.T) {
	t.Parallel()
	s, ctx := lateDeposit(t), t.Context()
	holds := func(want int64) {
		t.Helper()
		open, err := report.ReadOpenOrders().From(ctx, s.PG.DB)
		listed, _, listErr := find.Orders(ctx, s.Ledger, find.OrderFilter{Holding: true, Limit: 5})
		if err != nil || listErr != nil || open.Holding.Amount != want || len(listed) != int(min(want, 1)) {
			t.Errorf("%+v, with %d listed; want %d held (%v, %v)", open.Holding, len(listed), want, err, listErr)
		}
	}
	_, err := s.KeepMoney(ctx, lan, "DH1", 0)
	wantFault(t, "nothing_to_keep", err)
	_, err = s.KeepMoney(ctx, lan, s.Bill("DH2", 100).Code, 0)
	wantFault(t, "order_not_cancelled", err)

	s.Did(s.Assign(ctx, lan, tx(1), "DH1", 0))
	s.Enter("DH1", ledger.Refund, 150)
	holds(150)
	s.DidOrder(s.UndoOnOrder(ctx, lan, "DH1", s.DidOrder(s.KeepMoney(ctx, lan, "DH1", 0)).Version))
	holds(150)
	seen := s.WantOrder("DH1", ledger.OrderCancelled, 150).Version
	s.DidOrder(s.KeepMoney(ctx, lan, "DH1", seen))
	kept := s.DidOrder(s.KeepMoney(ctx, lan, "DH1", seen))
	holds(0)

	s.Did(s.Ignore(ctx, lan, tx(2))) // the refund was never sent
	holds(150)
	_, err = s.UndoOnOrder(ctx, lan, "DH1", kept.Version)
	wantFault(t, "order_changed", err)
}
