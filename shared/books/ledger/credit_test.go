package ledger_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestADebitIsNotTakenForGoodsWhileTheCustomerHasCredit(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "an"}, 500)
	p.Receive(credit(1, 800, p.code), debit(2, 300, "hoan tien"))
	_, err := p.Assign(ctx, lan, ledger.Target{ID: 2}, p.bills[0], 0)
	p.refused("customer_has_credit", err)
	p.Did(p.AssignAs(ctx, lan, ledger.Target{ID: 2}, p.bills[0], 0, new(false)))
	p.want("[200] +300")
}

func TestMoneyThatCannotBecomeCreditStillPaysTheCustomersOrders(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), bookstest.New(t)
	an, binh := newPayer(s, ledger.NewCustomer{Reference: "an"}, 500), newPayer(s, ledger.NewCustomer{Reference: "binh"}, 100)
	s.Receive(credit(1, 1200, an.code))
	s.Did(s.MoveCredit(ctx, lan, ledger.Target{ID: 1}, binh.code))
	an.bill(200)
	cancelled := s.DidOrder(s.CancelOrder(ctx, lan, an.bills[0], 0))
	an.want("[300 200] +0")
	s.DidOrder(s.UndoOnOrder(ctx, lan, an.bills[0], cancelled.Version))
	an.want("[500 0] +0")
	s.DidOrder(s.CancelOrder(ctx, lan, an.bills[0], 0))
	if held, err := s.HeldFor(ctx, an.code); err != nil || len(held) != 1 || held[0].TooMuch() != 300 {
		t.Errorf("held: %+v, %v", held, err)
	}
	an.bill(500)
	an.want("[0 200 300] +0")
	binh.want("[100] +600")

	chi := newPayer(s, ledger.NewCustomer{Reference: "chi"}, 500)
	s.Receive(credit(2, 520, chi.code))
	s.Did(s.SetLabel(ctx, lan, ledger.Target{ID: 2}, ledger.Sale))
	s.DidOrder(s.ChangeOrder(ctx, lan, chi.bills[0], 0, ledger.Change{Amount: new(int64(400))}))
	chi.bill(400)
	chi.want("[400 100] +0")
	s.Want("an's events", an.events(ledger.CustomerPaymentReceived), "1200 owes 0")
	s.Want("unbalanced", bookstest.Unbalanced(t, s.PG))
}
