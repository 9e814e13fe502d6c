package rule_test

import (
	"testing"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestARuleSeesWhatAnOrderHasRefunded(t *testing.T) {
	t.Parallel()
	books := ledger.New(nil, ledger.Options{})
	refund := ledger.Transaction{Direction: bank.Out, Allocations: []ledger.Allocation{{OrderCode: "DH1", Amount: 300, Returned: 200}}}
	order := books.Show(ledger.Order{Code: "DH1", Returned: 200, Transactions: []ledger.Transaction{refund}})
	data := rule.Books{Ledger: books}.See(rule.Event{Type: ledger.OrderUpdated}, rule.Subject{Order: &order})
	if got := step(t, say("{{ order.refunded }} {{ order.returned }}"), data); got.Err != nil || got.Text("text") != "300 200" {
		t.Errorf("got %q, %v", got.Text("text"), got.Err)
	}
}
