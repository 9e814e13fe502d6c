package ledger_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func reprice(s *bookstest.Shop, amount int64) {
	s.T.Helper()
	_, err := s.ChangeOrder(s.T.Context(), lan, "DH1", 0, ledger.Change{Amount: &amount})
	s.Check(err)
}

// wantSums checks what an order owes, has returned and has refunded.
func wantSums(s *bookstest.Shop, owed, returned, refunded int64) {
	s.T.Helper()
	if o, err := s.Order(s.T.Context(), "DH1"); err != nil || o.Owed != owed || o.Returned != returned || o.Refunded != refunded {
		s.T.Errorf("it owes %d, with %d returned of %d refunded; want %d, %d and %d (%v)", o.Owed, o.Returned, o.Refunded, owed, returned, refunded, err)
	}
}

// paidOrder has DH1, of 1000, on which the helpers above act.
func paidOrder(t *testing.T, paid int64) *bookstest.Shop {
	s := bookstest.New(t)
	s.Bill("DH1", 1000)
	s.Enter("DH1", ledger.Cash, paid)
	return s
}

func TestAReturnLeavesWithItsRefundAndWithNothingElse(t *testing.T) {
	t.Parallel()
	s := paidOrder(t, 1000)
	s.Enter("DH1", ledger.Refund, 300)
	reprice(s, 100) // a slip
	wantSums(s, 0, 300, 300)
	reprice(s, 1000)
	wantSums(s, 0, 300, 300)

	_, _, err := s.AddEntry(t.Context(), lan, "DH1", ledger.Entry{Kind: ledger.Refund, Amount: 200, Key: "k", StillOwed: true})
	s.Check(err)
	reprice(s, 2000)
	wantSums(s, 1200, 300, 500)
	s.Did(s.Ignore(t.Context(), lan, tx(2)))
	wantSums(s, 1200, 0, 200)
	reprice(s, 1000)
	wantSums(s, 200, 0, 200)
}

func TestNeitherASurplusNorACancelledOrdersRefundIsAReturn(t *testing.T) {
	t.Parallel()
	s := paidOrder(t, 1200)
	s.Enter("DH1", ledger.Refund, 300)
	wantSums(s, 0, 100, 300)
	s.DidOrder(s.CancelOrder(t.Context(), lan, "DH1", 0))
	s.Enter("DH1", ledger.Refund, 400)
	s.DidOrder(s.ReopenOrder(t.Context(), lan, "DH1", 0))
	wantSums(s, 400, 100, 700)
}

func TestPairingKeepsWhatARefundWasFor(t *testing.T) {
	t.Parallel()
	s := paidOrder(t, 1000)
	s.Enter("DH1", ledger.Refund, 300)
	reprice(s, 2000)
	s.Receive(at(debit(1, 300, "hoan tien"), time.Now()))
	s.Did(s.Pair(t.Context(), lan, tx(3), 2))
	wantSums(s, 1000, 300, 300)
	s.Did(s.Unassign(t.Context(), lan, tx(3)))
	wantSums(s, 1000, 300, 300)
}

func TestTheDatabaseChecksReturnsAndFees(t *testing.T) {
	t.Parallel()
	s := paidOrder(t, 1000)
	s.Enter("DH1", ledger.Refund, 300)
	const allocate = `INSERT INTO tingting.allocations (order_id, actor, transaction_id, amount, fee, returned) VALUES (1, 'api', `
	for fault, statements := range map[string]string{
		"returned alone":     `UPDATE tingting.orders SET returned = 0`,
		"fees alone":         `UPDATE tingting.transactions SET fees = 1 WHERE id = 1`,
		"beyond the refund":  allocate + `2, 0, 0, 1); UPDATE tingting.orders SET returned = 301`,
		"a payment's return": allocate + `1, 0, 0, 1); UPDATE tingting.orders SET returned = 301`,
		"a refund's fee":     allocate + `2, 0, 1, 0); UPDATE tingting.orders SET paid = 701; UPDATE tingting.transactions SET fees = 1 WHERE id = 2`,
		"a return without its refund": allocate + `2, 300, 0, 0); UPDATE tingting.orders SET paid = 1000;
			UPDATE tingting.transactions SET allocated = 0, order_id = NULL, status = 'ignored' WHERE id = 2`,
	} {
		_, err := s.PG.DB.Exec(t.Context(), statements)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "23514" {
			t.Errorf("%s: %v", fault, err)
		}
	}
}

func TestAFeePaysItsOrderOutsideMoneyInAndLeavesWithItsAllocation(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	var shares []ledger.Share
	for i := range 25 {
		shares = append(shares, ledger.Share{OrderCode: s.Bill(fmt.Sprint("DH", i), 400_000).Code, Amount: 370_000, Fee: 30_000})
	}
	s.Receive(credit(1, 9_250_000, "GHN tra COD"), debit(2, 1000, "phi"))
	for range 2 {
		s.Did(s.Split(ctx, lan, tx(1), shares))
	}
	if totals := s.Totals(); totals.In.Amount != 9_250_000 || totals.Takings != totals.In || totals.Fees.Amount != 750_000 ||
		s.PG.Int(t, `SELECT count(*) FROM tingting.events WHERE type = 'order.settled'`) != 25 || s.WantOrder("DH7", ledger.OrderPaid, 400_000).Fees != 30_000 {
		t.Errorf("got %+v", totals)
	}
	one, err := s.Reports.Totals(ctx, find.Filter{OrderCode: "dh7"})
	if err != nil || one.In.Amount != 370_000 || one.Fees.Amount != 30_000 {
		t.Errorf("one order's part is %+v, %v", one, err)
	}

	shares[1].Fee = 0
	corrected := s.Did(s.Split(ctx, lan, tx(1), shares[1:]))
	s.WantOrder("DH0", ledger.OrderPending, 0)
	s.WantOrder("DH1", ledger.OrderPartial, 370_000)
	s.Want("log", acts(s, "DH1"), "console Lan assign >DH1 370000", "console Lan unassign DH1> 0")
	s.Did(s.Undo(ctx, lan, asLeft(corrected)))
	s.WantOrder("DH0", ledger.OrderPaid, 400_000)
	s.WantOrder("DH1", ledger.OrderPaid, 400_000)

	for id, fee := range map[int64]int64{1: -1, 2: 1} {
		_, err = s.Split(ctx, lan, tx(id), []ledger.Share{{OrderCode: "DH1", Amount: 1000, Fee: fee}})
		wantFault(t, "invalid_fee", err)
	}
}

func TestCashCountsOnTheDayThatItWasTaken(t *testing.T) {
	t.Parallel()
	s, ctx, now := bookstest.New(t), t.Context(), time.Now().In(bank.Vietnam)
	s.Bill("DH1", 1000)
	enter := func(amount int64, when string) error {
		_, _, err := s.AddEntry(ctx, lan, "DH1", ledger.Entry{Kind: ledger.Cash, Amount: amount, Key: fmt.Sprint(amount), BookedAt: when})
		return err
	}
	s.Check(errors.Join(enter(1, now.AddDate(0, 0, -2).Format("2/1/2006")), enter(2, morning.Format(time.RFC3339)), enter(4, now.Format(time.DateOnly)), enter(8, "")))
	for _, when := range []string{now.AddDate(0, 0, 2).Format(time.DateOnly), now.AddDate(-1, 0, 0).Format(time.DateOnly), "hôm qua"} {
		wantFault(t, "invalid_booked_at", enter(16, when))
	}
	wantFault(t, "idempotency_key_reused", enter(8, morning.Format(time.DateOnly)))
	s.Check(enter(2, morning.Format(time.RFC3339)))
	days, err := report.ReadDays(now, 3).From(ctx, s.PG.DB)
	if err != nil || days[0].Cash.Amount != 1 || days[1].Cash.Amount != 2 || days[2].Cash.Amount != 12 || !s.Did(s.Transaction(ctx, 1)).DateOnly {
		t.Errorf("got %+v, %v", days, err)
	}
}
