package console

import (
	"cmp"
	"context"
	"slices"

	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// reviewSize is small, because each transfer costs a search for its likely orders.
const reviewSize = 10

// decision is a transaction, and what a person needs in order to settle it.
type decision struct {
	ledger.Transaction
	viewer
	Why        string
	Related    *ledger.Transaction // what it resembles, or the payment that came before it
	Candidates []candidate
	Customers  []customerCandidate
}

// candidate is an order that money could go to.
type candidate struct {
	ledger.Order
	Clue string // why it is suggested; empty if it was searched for
}

// Path is where the transaction's page and forms are.
func (d decision) Path() string { return transactionPath(d.ID) }

// IsRest reports whether orders have part of the money, and the decision is about the rest.
func (d decision) IsRest() bool { return len(d.Allocations) > 0 && d.Unallocated > 0 }

// Pairable reports whether this is the bank's report of a refund that was entered by hand.
func (d decision) Pairable() bool {
	return d.Related != nil && d.Related.Gateway == string(ledger.Refund) && d.Related.Status == ledger.Matched &&
		d.Direction == bank.Out && !d.IsEntry()
}

// Paired reports whether this debit has taken the place of a refund that was entered by hand.
func (d decision) Paired() bool { return d.Related != nil && d.IsPairedWith(*d.Related) }

// IsOwnMove reports whether the matching took it for one side of a move between the shop's accounts.
func (d decision) IsOwnMove() bool {
	return d.Label == ledger.Private && d.Related != nil && d.Related.Direction != d.Direction
}

// ExcessFor is how much more than it owes an order would get by its button.
func (d decision) ExcessFor(order ledger.Order) int64 {
	if d.Direction == bank.Out || order.Status == ledger.OrderCancelled {
		return 0
	}
	return max(cmp.Or(d.Unallocated, d.Amount-d.ShareOf(order.Code))-order.Owed, 0)
}

// ShareWith is what an order has of the transaction once it has been given more.
func (d decision) ShareWith(code string, more int64) int64 { return d.ShareOf(code) + more }

// Doubtful reports whether the money may not be real, or not the shop's. Then no order is the obvious answer.
func (d decision) Doubtful() bool { return isDoubtful(d.Transaction) }

func isDoubtful(t ledger.Transaction) bool {
	return t.Reason.MayBeCopy() || t.Reason == ledger.TestTransfer || t.Reason == ledger.OtherAccount
}

// Labels are those that the money could be given.
func (d decision) Labels() []ledger.Label {
	labels := []ledger.Label{ledger.Sale, ledger.Private}
	if d.Direction == bank.Out {
		labels[0] = ledger.Expense
	}
	return slices.DeleteFunc(labels, func(label ledger.Label) bool { return label == d.Label || d.Unallocated == 0 })
}

// decisions costs two round trips, however many transactions there are, and a third for customers.
func (c *Console) decisions(v *visit, money ...ledger.Transaction) ([]decision, error) {
	suggestions, err := find.Suggestions(v.ctx, c.Ledger, money...)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, t := range money {
		if t.RelatedID != 0 {
			ids = append(ids, t.RelatedID)
		}
	}
	related, err := c.Ledger.TransactionsByID(v.ctx, ids...)
	if err != nil {
		return nil, err
	}
	decisions := make([]decision, len(money))
	for i, t := range money {
		decisions[i] = decision{Transaction: t, viewer: v.viewer(), Why: notice.Explain(c.Language, t), Candidates: c.suggested(suggestions[i])}
		if at := slices.IndexFunc(related, func(other ledger.Transaction) bool { return other.ID == t.RelatedID }); at >= 0 {
			decisions[i].Related = &related[at]
		}
	}
	return decisions, c.suggestCustomers(v.ctx, decisions)
}

func (c *Console) suggested(suggestions []find.Suggestion) []candidate {
	var candidates []candidate
	for _, s := range suggestions {
		candidates = append(candidates, candidate{s.Order, notice.ExplainClue(c.Language, s.Clue)})
	}
	return candidates
}

// searchOrders returns a page of the orders that a person looks for, and the cursor of the next.
func (c *Console) searchOrders(ctx context.Context, search string, before int64, limit int) ([]candidate, int64, error) {
	orders, next, err := find.Orders(ctx, c.Ledger, find.OrderFilter{Search: search, Before: before, Limit: limit})
	var candidates []candidate
	for _, order := range orders {
		candidates = append(candidates, candidate{Order: order})
	}
	return candidates, next, err
}

func (c *Console) review(v *visit) error {
	waiting, next, err := find.Transactions(v.ctx, c.Ledger, find.Filter{Waiting: true}, find.Page{Before: v.before(), Limit: reviewSize, ByBooking: true})
	if err != nil {
		return err
	}
	if len(waiting) == 0 && v.before() != 0 {
		return v.redirect("/console/review") // this page has been cleared; the first may not have been
	}
	decisions, err := c.decisions(v, waiting...)
	if err != nil {
		return err
	}
	return show(v, "review", list(v, decisions, next))
}
