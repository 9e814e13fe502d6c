package ledger_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func asLeft(t ledger.Transaction) ledger.Target { return ledger.Target{ID: t.ID, Version: t.Version} }

func TestUndoTakesBackTheCopyThatStoodInForIgnoredMoney(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	first := credit(1, 500, "DH1")
	s.Receive(first, reworded(first))
	ignored := s.Did(s.Ignore(ctx, lan, tx(1)))
	s.Want("states", s.States(), "ignored", "matched")

	for range 2 { // a second tap
		s.Did(s.Undo(ctx, lan, asLeft(ignored)))
		s.Drain()
		s.Want("states", s.States(), "matched", "review possible_duplicate")
		s.WantOrder("DH1", ledger.OrderPaid, 500)
	}
	s.Want("sums", bookstest.Unbalanced(t, s.PG))
}

func TestUndoCountsOnceACopyThatWasReportedAfterTheAct(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	first := credit(1, 500, "no code")
	s.Receive(first)
	ignored := s.Did(s.Ignore(ctx, lan, tx(1)))
	s.Receive(reworded(first))

	s.Did(s.Undo(ctx, lan, asLeft(ignored)))
	s.Want("states", s.States(), "unmatched", "review possible_duplicate")
}

func TestUndoLeavesTheCustomerOwingWhatTheyOwedBefore(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	for code, owed := range map[string]int64{"DH1": 0, "DH2": 200} {
		s.Bill(code, 500)
		s.Enter(code, ledger.Cash, 500)
		order, _, err := s.AddEntry(ctx, lan, code, ledger.Entry{Kind: ledger.Refund, Amount: 200, Key: "k", StillOwed: owed > 0})
		s.Check(err)

		s.Did(s.Undo(ctx, lan, asLeft(s.Did(s.Ignore(ctx, lan, tx(order.Transactions[1].ID))))))
		s.Did(s.Undo(ctx, lan, asLeft(s.Enter(code, ledger.Cash, 200).Transactions[2])))
		if order = s.WantOrder(code, ledger.OrderPartial, 300); order.Owed != owed {
			t.Errorf("%s owes %d, want %d", code, order.Owed, owed)
		}
	}
}

func TestUndoIsRefusedOnceAnyOfItsRowsHasChanged(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	refused := func(act ledger.Transaction, code string) {
		t.Helper()
		if _, err := s.Undo(ctx, lan, asLeft(act)); fault.Code(err) != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	s.Bill("DH1", 500)
	first := credit(1, 500, "no code")
	s.Receive(first, reworded(first))
	refused(s.Did(s.Transaction(ctx, 1)), "settled_meanwhile") // no person has acted

	assigned := s.Did(s.Assign(ctx, lan, tx(1), "DH1", 0))
	s.Enter("DH1", ledger.Cash, 100)
	refused(assigned, "order_changed")

	s.Did(s.Unassign(ctx, lan, tx(1)))
	refused(assigned, "settled_meanwhile") // it is no longer the last act

	ignored := s.Did(s.Ignore(ctx, lan, tx(1)))
	s.Did(s.SetLabel(ctx, lan, tx(2), ledger.Sale))
	refused(ignored, "settled_meanwhile") // the copy that took its place
	s.Want("states", s.States(), "ignored", "unmatched sale", "matched")
}

func TestAfterAnUndoTheMatchingIsAsFreeAsItWas(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	paid := credit(1, 500, "DH1")
	s.Receive(paid, credit(2, 700, "DH3"))
	s.Did(s.Undo(ctx, lan, asLeft(s.Did(s.Assign(ctx, lan, tx(2), "DH1", 0)))))

	s.Receive(with(paid, func(t *bank.Transfer) { t.Gateway, t.Road, t.OrderReference = "payos", "payos.webhook", "DH2" }))
	s.Bill("DH3", 700)
	s.Want("states", s.States(), "review several_orders", "matched")
}
