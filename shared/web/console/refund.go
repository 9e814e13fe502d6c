package console

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Whether a refund was for goods decides what its order owes. So each page on which
// that matters says what the order will owe, and lets a person say the opposite.

// stillOwed is what the button that was pressed says of a refund, or nil.
func (v *visit) stillOwed() *bool {
	if !v.posted.Has("still_owed") {
		return nil
	}
	return new(v.posted.Get("still_owed") == "true")
}

// refundOutlook is what an order would owe with a debit as its refund.
type refundOutlook struct {
	Owed     int64
	ForGoods bool
}

// OutlookFor is nil if there is nothing to say: the order would owe nothing either way, or cannot take the refund.
func (d decision) OutlookFor(order ledger.Order) *refundOutlook {
	if d.Direction == bank.In {
		return nil
	}
	amount := d.Amount
	if d.IsRest() {
		amount = d.ShareWith(order.Code, d.Unallocated)
	}
	after := order.WithRefund(d.Transaction, amount, nil)
	if outlook := (refundOutlook{after.Owed, after.Returned > order.Returned}); after.Paid >= 0 && outlook != (refundOutlook{}) {
		return &outlook
	}
	return nil
}

// refundChoice is a refund on an order, and what the order would owe if it were for the other thing.
type refundChoice struct {
	ledger.Transaction
	Share       ledger.Allocation
	OwedInstead int64
}

// RefundChoices are the refunds of which the opposite can be said.
func (o orderView) RefundChoices() (choices []refundChoice) {
	for _, t := range o.Transactions {
		if t.Direction == bank.In {
			continue
		}
		share := t.AllocationOf(o.Code)
		if instead := o.WithRefund(t, share.Amount, new(share.Returned > 0)); instead.Returned != o.Returned {
			choices = append(choices, refundChoice{t, share, instead.WouldOwe(o.Amount)})
		}
	}
	return choices
}

var errReturnsDeducted = fieldError{fault.Conflict("returns_deducted", "returned goods are deducted from the amount already"), "amount"}

// meantTotals are the two things that a new amount may mean once goods have come back: that they
// are still to be deducted from it, or that the person has done so. It is nil if there is no doubt.
func (v *visit) meantTotals(order ledger.Order) []int64 {
	typed, err := v.amount("amount")
	if err != nil || order.Returned == 0 || typed == order.Amount {
		return nil
	}
	return []int64{typed, typed + order.Returned}
}

// settleTotal gives a change the total that the person has chosen, or asks for that choice.
func (v *visit) settleTotal(order ledger.Order, change *ledger.Change) error {
	totals := v.meantTotals(order)
	if totals == nil {
		return nil
	}
	chosen := v.postedInt("total")
	if !slices.Contains(totals, chosen) || v.postedInt("asked") != totals[0] {
		return errReturnsDeducted
	}
	change.Amount = &chosen
	return nil
}

// caveatOfRefund says where the first open order stands whose refund has left it or changed.
func (c *Console) caveatOfRefund(ctx context.Context, before, after ledger.Transaction) (string, error) {
	var changed []string
	for _, share := range before.Allocations {
		if after.AllocationOf(share.OrderCode) != share {
			changed = append(changed, share.OrderCode)
		}
	}
	orders, err := c.ordersInTurn(ctx, changed)
	for _, order := range orders {
		if order.Status != ledger.OrderCancelled {
			return c.site.Say("caveat.refunds", order.Code, bank.Format(order.Refunded), bank.Format(order.Owed))
		}
	}
	return "", err
}
