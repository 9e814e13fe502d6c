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
