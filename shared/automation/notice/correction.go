package notice

import (
	"cmp"
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// The chat's last word on an order must be true, so whatever takes money off an order, or puts it back, is told.

// moved reports whether money in has been placed anew.
func moved(e ledger.Event) bool {
	return e.Type == ledger.TransactionUpdated && e.Correction != nil && e.Transaction.Direction == bank.In
}

// lost returns the orders that have less of an event's transaction than they had.
func lost(e ledger.Event) (codes []string) {
	if !moved(e) {
		return nil
	}
	for _, share := range e.Correction.Before {
		if e.Transaction.AllocationOf(share.OrderCode).Pays() < share.Pays() {
			codes = append(codes, share.OrderCode)
		}
	}
	return codes
}

// corrected is what some events say of the orders whose money has moved.
type corrected struct {
	orders   map[string]ledger.Order
	payments map[payment]bool // that are new to their orders or customers
	receipts []string         // the codes of the orders and customers whose receipt is now wrong
}

type payment struct {
	code        string
	transaction int64
}

func (n Notices) readCorrected(ctx context.Context, events []ledger.Event) (c corrected, err error) {
	c.orders, c.payments = map[string]ledger.Order{}, map[payment]bool{}
	var codes []string
	for _, e := range events {
		if codes = append(codes, lost(e)...); e.Order != nil {
			c.orders[e.Order.Code] = *e.Order
		}
		if lostCredit(e) > 0 {
			codes = append(codes, e.Correction.Customer)
		}
		switch e.Type {
		case ledger.OrderPaymentReceived:
			c.payments[payment{e.Order.Code, e.Transaction.ID}] = true
		case ledger.CustomerPaymentReceived:
			c.payments[payment{e.Customer.Code, e.Transaction.ID}] = true
		}
	}
	if len(codes) > 0 && n.Receipts != nil {
		c.receipts, err = n.Receipts(ctx, codes...)
	}
	return c, err
}

// matters is false for waiting money that gets its first order, whose own notice is edited
// to say so. It is also false for cash, of which the team was never told, unless its receipt has gone.
func (c corrected) matters(e ledger.Event) bool {
	if !moved(e) {
		return false
	}
	t := e.Transaction
	if t.IsEntry() {
		return c.creditWasReceipted(e) || slices.ContainsFunc(lost(e), func(code string) bool { return slices.Contains(c.receipts, code) })
	}
	cameBack := func(share ledger.Allocation) bool {
		return !c.payments[payment{share.OrderCode, t.ID}] && !slices.Contains(e.Correction.Before, share)
	}
	changedHands := e.Correction.Customer != t.CustomerCode && (e.Correction.Customer != "" || !c.payments[payment{t.CustomerCode, t.ID}])
	return len(lost(e)) > 0 || changedHands || c.creditWasReceipted(e) || slices.ContainsFunc(t.Allocations, cameBack)
}

func (n Notices) correction(e ledger.Event, c corrected) string {
	t := *e.Transaction
	text := n.Say("↩️ Khoản %s: %s", "↩️ %s: %s", bank.Format(t.Amount), n.deed(e))
	holding := slices.DeleteFunc(slices.Clone(t.Allocations), func(share ledger.Allocation) bool {
		_, changed := c.orders[share.OrderCode]
		return slices.Contains(lost(e), share.OrderCode) || !changed && slices.Contains(e.Correction.Before, share)
	})
	for _, share := range holding[:min(len(holding), sharesShown)] {
		text += n.stateLine(share.OrderCode, c)
	}
	return text + n.notShown(len(holding)) + n.losses(e, c)
}

// losses has a line for each order that has lost money, and for credit that is gone, and says if the customer was told otherwise.
func (n Notices) losses(e ledger.Event, c corrected) (text string) {
	// Those with a receipt come first, since a long list is cut.
	var codes, others []string
	for _, code := range lost(e) {
		if slices.Contains(c.receipts, code) {
			codes = append(codes, code)
		} else {
			others = append(others, code)
		}
	}
	unseen := len(codes) - sharesShown
	codes = append(codes, others...)
	for _, code := range codes[:min(len(codes), sharesShown)] {
		if text += n.stateLine(code, c); slices.Contains(c.receipts, code) {
			text += n.tellTheCustomer()
		}
	}
	if text += n.notShown(len(codes)); unseen > 0 {
		text += n.Say(". ⚠️ %d đơn trong số đó đã có biên nhận gửi cho khách.", ". ⚠️ Receipts have gone for %d of them.", unseen)
	}
	return text + n.creditLine(e, c)
}

func (n Notices) tellTheCustomer() string {
	return n.Say(". ⚠️ Khách đã được gửi biên nhận: hãy báo lại cho khách.", ". ⚠️ Its receipt has gone: tell the customer.")
}

// notShown ends a list of so many orders, if it was cut.
func (n Notices) notShown(orders int) string {
	if orders <= sharesShown {
		return ""
	}
	return n.Say("\n… và %d đơn khác", "\n… and %d more", orders-sharesShown)
}

func (n Notices) stateLine(code string, c corrected) string {
	order, known := c.orders[code]
	if !known { // a very large change is dispatched in parts
		return n.Say("\nĐơn %s đã thay đổi", "\nOrder %s has changed", code)
	}
	return n.Say("\nĐơn %s: %s", "\nOrder %s: %s", orderName(order), n.state(order))
}

func actorOf(e ledger.Event) ledger.Actor {
	if e.Correction.ByPerson {
		return e.By
	}
	return ledger.ByMatching
}

// notes returns what to write under the notices of the transactions that have been placed anew.
func (n Notices) notes(events []ledger.Event) map[int64]string {
	notes := map[int64]string{}
	for _, e := range events {
		if moved(e) {
			notes[e.Transaction.ID] = markOf(*e.Transaction) + n.deed(e)
		}
	}
	return notes
}

// Note is WhoDidWhat as it stands under a notice.
func Note(l i18n.Language, by ledger.Actor, t ledger.Transaction) string {
	return markOf(t) + WhoDidWhat(l, by, t)
}

func markOf(t ledger.Transaction) string {
	if t.Status == ledger.Matched || !t.Waits() {
		return "✔️ "
	}
	return "↩️ "
}

func nameOf(by ledger.Actor) string {
	if by == ledger.ByAPI {
		return "API"
	}
	return cmp.Or(by.Person, "Tingting")
}

// WhoDidWhat says who has put a transaction where it is.
func WhoDidWhat(l i18n.Language, by ledger.Actor, t ledger.Transaction) string {
	who := nameOf(by)
	switch {
	case t.Status == ledger.Ignored:
		return l.Say("%s đã bỏ qua", "%s ignored it", who)
	case t.CustomerCode != "" && (len(t.Allocations) != 1 || t.Unallocated > 0):
		return l.Say("%s đã gán cho khách %s", "%s assigned it to customer %s", who, t.CustomerCode)
	case len(t.Allocations) == 1:
		return l.Say("%s đã gán vào đơn %s", "%s assigned it to order %s", who, t.Allocations[0].OrderCode)
	case len(t.Allocations) > 1:
		return l.Say("%s đã chia cho %d đơn", "%s split it between %d orders", who, len(t.Allocations))
	case t.Label != "":
		return l.Say("%s đã ghi là “%s”", "%s labelled it “%s”", who, LabelName(l, t.Label))
	}
	return l.Say("%s đã đưa về mục cần xử lý", "%s put it back in To review", who)
}

// LabelName is a label in the shop's words.
func LabelName(l i18n.Language, label ledger.Label) string {
	switch label {
	case ledger.Sale:
		return l.Say("Bán lẻ", "Sale")
	case ledger.Expense:
		return l.Say("Chi phí", "Expense")
	}
	return l.Say("Tiền riêng", "Private")
}
