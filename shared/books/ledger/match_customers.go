package ledger

import (
	"slices"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// payerOf returns the customer that a code stands for: their own, or one of their orders'. It is nil for any other.
func (b *books) payerOf(code string) *payerRow {
	if order := b.orders[code]; order != nil {
		code = order.CustomerCode
	}
	return b.payers[code]
}

// decidedWith returns the other money of a customer whose place may depend on t.
//
// Money with a generated code gives the same balance in any order, and stays where it is. But whether a code
// of the shop's own fits depends on what came before it. So money that is reported late is put back in its turn.
func (b *books) decidedWith(c *payerRow, t *moneyRow) []*moneyRow {
	c.claimed = true
	others := slices.DeleteFunc(slices.Clone(c.inReview), func(other *moneyRow) bool { return other.Touched })
	if t.before.Status != Pending && !t.overtaken {
		return others
	}
	alwaysFits := func(t *moneyRow) bool { return slices.ContainsFunc(t.Named, memo.IsGenerated) }
	for _, other := range b.moneyOf(c) {
		if !other.Touched && inBookingOrder(t, other) < 0 && (!alwaysFits(t) || !alwaysFits(other)) {
			other.overtaken, others = true, append(others, other)
		}
	}
	return others
}

// stayWithCustomer puts a customer's money back where it was, and reports whether it did.
// Spreading it again, over the orders of a later day, would only shuffle their receipts.
func (b *books) stayWithCustomer(t *moneyRow) bool {
	old := t.before
	theirs := old.CustomerCode != "" || slices.ContainsFunc(codesOf(old.Allocations), func(code string) bool { return b.payerOf(code) != nil })
	if !theirs || t.overtaken {
		return false
	}
	b.allocate(t, old.Allocations...)
	b.setCustomer(t, old.CustomerCode)
	return true
}

// solePayer returns the one customer that a claim is for, or nil. An order of nobody's that owes nothing is no rival.
func (b *books) solePayer(c claim) (sole *payerRow) {
	payers := slices.Clone(c.payers)
	for _, order := range c.orders {
		if payer := b.payers[order.CustomerCode]; payer != nil || order.Owed > 0 {
			payers = append(payers, payer)
		}
	}
	if payers = slices.Compact(payers); len(payers) != 1 {
		return nil
	}
	return payers[0]
}

// payCustomer is pay for a claim of one customer.
func (b *books) payCustomer(c claim, payer *payerRow) bool {
	b.settle(payer)
	named := slices.DeleteFunc(slices.Clone(c.orders), func(o *orderRow) bool { return o.CustomerCode != payer.Code })
	sure := len(c.payers) > 0 && payer.Generated || slices.ContainsFunc(named, c.namesSurely)
	open, mayHavePaid := b.openOrdersOf(payer), named
	if !sure {
		mayHavePaid = slices.Concat(named, open)
	}
	if opening := c.openingAfter(mayHavePaid); opening != nil {
		c.review(OpeningBalance, opening.ID)
		return false
	}
	switch {
	case sure || c.fits(named, open):
	case len(open) == 0 && len(named) > 0 && !named[0].Cancelled:
		c.review(AlreadyPaid, named[0].lastPayment())
		return false
	default:
		c.review(AmountDiffers, 0)
		return false
	}
	c.Status, c.Reason, c.RelatedID = Matched, "", 0
	b.setCustomer(c.moneyRow, payer.Code)
	b.payInTurn(c.moneyRow, named, c.Amount)
	b.spread(payer, c.moneyRow, c.Unallocated)
	return true
}

// fits reports whether the claim is the sum of one open order, or of all: those of today, or those that were there when it was booked.
func (c claim) fits(named, open []*orderRow) bool {
	var all, allThen int64
	for _, o := range open {
		if c.isLongBefore(o.PlacedAt) {
			continue
		}
		if o.Owed == c.Amount || o.DueNow() == c.Amount && slices.Contains(named, o) {
			return true
		}
		if all += o.Owed; o.PlacedAt.Before(c.BookedUntil) {
			allThen += o.Owed
		}
	}
	return c.Amount == all || c.Amount == allThen
}

// sharesOfSeveral is shares for a memo with a customer's code and somebody else's. Only the sum that they all owe says how to share it.
func (b *books) sharesOfSeveral(c claim) (shares []Allocation, _ Reason) {
	orders, rest := slices.Clone(c.orders), c.Amount
	for _, payer := range c.payers {
		orders = append(orders, b.openOrdersOf(payer)...)
	}
	for _, o := range orders {
		if o.Owed > 0 && !slices.Contains(codesOf(shares), o.Code) {
			shares, rest = append(shares, Allocation{OrderCode: o.Code, Amount: o.Owed}), rest-o.Owed
		}
	}
	if rest != 0 || c.overlap(c.Named) {
		return nil, SeveralOrders
	}
	return shares, ""
}
