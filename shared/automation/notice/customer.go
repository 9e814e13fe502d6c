package notice

import (
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// paymentsOfCustomers returns the events that are the whole of a transaction for one customer, by its id.
func paymentsOfCustomers(events []ledger.Event) map[int64]ledger.Event {
	payments := map[int64]ledger.Event{}
	for _, e := range events {
		if e.Type == ledger.CustomerPaymentReceived && e.Payment.Amount == e.Transaction.Amount {
			payments[e.Transaction.ID] = e
		}
	}
	return payments
}

// ofCustomer is matched for a customer's money. c is nil if the money is not new to them.
func (n Notices) ofCustomer(e ledger.Event, c *ledger.Payer) string {
	t, name := e.Transaction, e.Transaction.CustomerCode
	if c != nil && c.Name != "" {
		name += " (" + plain.Cut(c.Name, 60) + ")"
	}
	lines := []string{n.Say("✅ +%s · khách %s", "✅ +%s · customer %s", bank.Format(t.Amount), name)}
	for _, share := range t.Allocations[:min(len(t.Allocations), sharesShown)] {
		lines = append(lines, share.OrderCode+": "+bank.Format(share.Amount))
	}
	switch {
	case c == nil:
	case c.Owed > 0:
		lines = append(lines, n.Say("Khách còn nợ %s", "%s still owed in all", bank.Format(c.Owed)))
	case c.Credit > 0:
		lines = append(lines, n.Say("Hết nợ, còn dư %s cho đơn sau", "Nothing owed, and %s of credit for the next order", bank.Format(c.Credit)))
	default:
		lines = append(lines, n.Say("Khách đã hết nợ", "Nothing owed"))
	}
	if redecided(e) {
		lines = append(lines, n.Say("Giao dịch số %d đã về từ trước, nay được xét lại.", "Transaction %d came earlier, and was decided again.", t.ID))
	}
	return strings.Join(lines, "\n")
}
