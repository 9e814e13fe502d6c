package notice

import (
	"slices"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// A correction may touch only a transaction's rest: the part on no order, which may be a customer's credit.

func restBefore(e ledger.Event) int64 {
	rest := e.Transaction.Amount
	for _, share := range e.Correction.Before {
		rest -= share.Amount
	}
	return rest
}

// lostCredit is how much less credit an event's transaction holds for the customer whose it was.
func lostCredit(e ledger.Event) int64 {
	switch {
	case !moved(e) || e.Correction.Customer == "":
		return 0
	case e.Correction.Customer == e.Transaction.CustomerCode:
		return max(0, restBefore(e)-e.Transaction.Unallocated)
	}
	return restBefore(e)
}

// creditWasReceipted reports whether a customer has lost credit that a receipt told them of.
func (c corrected) creditWasReceipted(e ledger.Event) bool {
	return lostCredit(e) > 0 && slices.Contains(c.receipts, e.Correction.Customer)
}

func (n Notices) creditLine(e ledger.Event, c corrected) string {
	if lostCredit(e) == 0 {
		return ""
	}
	line := n.Say("\nKhách %s: tiền dư giảm %s", "\nCustomer %s: %s less credit", e.Correction.Customer, bank.Format(lostCredit(e)))
	if c.creditWasReceipted(e) {
		line += n.tellTheCustomer()
	}
	return line
}

// deed is WhoDidWhat for a correction. If the orders have kept their shares, it speaks of the rest alone.
func (n Notices) deed(e ledger.Event) string {
	t, before := *e.Transaction, e.Correction.Before
	changed := func(share ledger.Allocation) bool { return !slices.Contains(t.Allocations, share) }
	who, rest := nameOf(actorOf(e)), bank.Format(restBefore(e))
	switch {
	case len(before) == 0 || restBefore(e) == 0 || slices.ContainsFunc(before, changed):
	case t.CustomerCode != "" && t.CustomerCode != e.Correction.Customer:
		return n.Say("%s đã chuyển phần dư %s cho khách %s", "%s gave the remaining %s to customer %s", who, rest, t.CustomerCode)
	case len(t.Allocations) > len(before):
		return n.Say("%s đã gán %s của phần dư vào đơn khác", "%s put %s of the rest on other orders", who, bank.Format(restBefore(e)-t.Unallocated))
	case t.Label != "":
		return n.Say("%s đã ghi phần dư %s là “%s”", "%s labelled the remaining %s “%s”", who, rest, LabelName(n.Language, t.Label))
	case t.Waits():
		return n.Say("%s đã đưa phần dư %s về mục cần xử lý", "%s put the remaining %s back in To review", who, rest)
	}
	return WhoDidWhat(n.Language, actorOf(e), t)
}
