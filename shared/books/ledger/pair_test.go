package ledger_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestARefundEntryAndItsDebitAreSummedOnceAndCanBePaired(t *testing.T) {
	t.Parallel()
	for _, debitFirst := range []bool{false, true} {
		s, ctx := bookstest.New(t), t.Context()
		s.Bill("DH1", 500)
		s.Receive(credit(1, 500, "DH1"))
		steps := []func(){func() { s.Enter("DH1", ledger.Refund, 200) }, func() { s.Record(at(debit(2, 200, "hoan tien"), time.Now())) }}
		entry, atBank := int64(2), int64(3)
		if debitFirst {
			slices.Reverse(steps)
			entry, atBank = atBank, entry
		}
		for _, step := range steps {
			step()
			s.Drain()
		}
		if offered := s.Did(s.Transaction(ctx, atBank)); offered.Reason != ledger.PossibleDuplicate || offered.RelatedID != entry || s.Totals().Out.Amount != 200 {
			t.Errorf("got %+v, with %+v", offered, s.Totals())
		}
		for range 2 {
			s.Did(s.Pair(ctx, lan, tx(atBank), entry))
		}
		s.Drain()
		order := s.WantOrder("DH1", ledger.OrderPartial, 300)
		if totals := s.Totals(); totals.Out.Amount != 200 || totals.Refunds.Amount != 200 || order.Owed != 0 || order.Transactions[1].ID != atBank {
			t.Errorf("after pairing: %+v, %+v", totals, order)
		}

		// They were two refunds after all.
		s.Did(s.Assign(ctx, lan, tx(entry), "DH1", 0))
		s.Drain()
		s.WantOrder("DH1", ledger.OrderPartial, 100)
		// No, the debit was for something else.
		s.Did(s.SetLabel(ctx, lan, tx(s.Did(s.Unassign(ctx, lan, tx(atBank))).ID), ledger.Expense))
		s.Drain()
		s.WantOrder("DH1", ledger.OrderPartial, 300)
		if totals := s.Totals(); totals.Out.Amount != 400 || totals.Refunds.Amount != 200 {
			t.Errorf("after undoing the pair: %+v", totals)
		}
	}
}

const pairedEntry, pairedDebit = 2, 3

// pairedShop has refunded 200 of a paid order of 500, and bills it again. The bank's debit has taken the entry's place.
func pairedShop(t *testing.T) *bookstest.Shop {
	t.Helper()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Receive(credit(1, 500, "DH1"))
	_, _, err := s.AddEntry(t.Context(), lan, "DH1", ledger.Entry{Kind: ledger.Refund, Amount: 200, Key: "k", StillOwed: true})
	s.Check(err)
	s.Receive(at(debit(2, 200, "hoan tien"), time.Now()))
	s.Did(s.Pair(t.Context(), lan, tx(pairedDebit), pairedEntry))
	return s
}

func TestUnassigningAPairedDebitGivesTheEntryItsPlaceBackInOneStep(t *testing.T) {
	t.Parallel()
	s, ctx := pairedShop(t), t.Context()
	for range 2 { // the second time round
		seen := asLeft(s.Did(s.Transaction(ctx, pairedDebit)))
		told := len(s.Feed())
		s.Did(s.Unassign(ctx, lan, seen))
		atBank := s.Did(s.Unassign(ctx, lan, seen)) // a second tap
		s.Drain()

		if atBank.Reason != ledger.PossibleDuplicate || atBank.RelatedID != pairedEntry {
			t.Errorf("the debit is %+v", atBank)
		}
		order := s.WantOrder("DH1", ledger.OrderPartial, 300)
		if totals := s.Totals(); order.Owed != 200 || totals.Out.Amount != 200 || totals.Refunds.Amount != 200 {
			t.Errorf("got %+v, %+v", order, totals)
		}
		s.Want("new events", s.Feed()[told:], ledger.TransactionNeedsReview)
		s.Did(s.Pair(ctx, lan, tx(pairedDebit), pairedEntry))
	}
}

func TestAPairEndsWhenAPersonMovesEitherHalf(t *testing.T) {
	t.Parallel()
	for name, half := range map[string]int64{"the entry": pairedEntry, "the debit": pairedDebit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, ctx := pairedShop(t), t.Context()
			s.Did(s.Split(ctx, lan, tx(half), []ledger.Share{{OrderCode: "DH1", Amount: 100}}))
			s.Did(s.Ignore(ctx, lan, tx(half)))
			s.Did(s.Assign(ctx, lan, tx(pairedDebit), "DH1", 0))

			s.Did(s.Unassign(ctx, lan, tx(pairedDebit)))
			s.Drain()
			s.WantOrder("DH1", ledger.OrderPaid, 500)
			if entry := s.Did(s.Transaction(ctx, pairedEntry)); entry.Status != ledger.Ignored {
				t.Errorf("the entry came back: %+v", entry)
			}
		})
	}
}

func TestIgnoringAPairedDebitLetsItsEntryCountAgain(t *testing.T) {
	t.Parallel()
	s, ctx := pairedShop(t), t.Context()
	seen := asLeft(s.Did(s.Transaction(ctx, pairedDebit)))
	s.Did(s.Ignore(ctx, lan, seen))
	ignored := s.Did(s.Ignore(ctx, lan, seen)) // a second tap
	s.Drain()
	if wantSums(s, 200, 0, 200); ignored.Status != ledger.Ignored || s.Totals().Out.Amount != 200 {
		t.Errorf("got %+v, with %+v", ignored, s.Totals())
	}
	if debit := s.Did(s.Undo(ctx, lan, asLeft(ignored))); !debit.IsPairedWith(s.Did(s.Transaction(ctx, pairedEntry))) || !debit.StillOwed {
		t.Errorf("after undoing, the debit is %+v", debit)
	}
	wantSums(s, 200, 0, 200)
}
