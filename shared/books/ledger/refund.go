package ledger

// A refund is for goods that came back, or it is not. That is decided by the order's sums when
// it is booked, unless a person says which it is. What they say stays with the transaction.

// refundShare returns the order's share of a refund once that is amount. What the share
// grows by is returned goods as far as it would put an order that owes nothing in debt.
func (o Order) refundShare(t Transaction, amount int64) Allocation {
	share := t.AllocationOf(o.Code)
	switch more := amount - share.Amount; {
	case more < 0:
		share.Returned = max(share.Returned+more, 0)
	case o.Owed == 0 && o.Status != OrderCancelled && !t.StillOwed:
		share.Returned += max(more-o.Spare(), 0)
	}
	share.Amount = amount
	return share
}

// statedShare is refundShare for a person who may have said what the whole share is for.
func (o Order) statedShare(t Transaction, amount int64, stillOwed *bool) Allocation {
	share := o.refundShare(t, amount)
	switch {
	case stillOwed == nil:
	case *stillOwed:
		share.Returned = 0
	case o.Status != OrderCancelled:
		share.Returned = max(amount-o.Without(t).Spare(), 0)
	}
	return share
}

// Spare is what could leave an order, and it would still owe nothing. It is more than Surplus once goods
// have come back. A customer is told only of Surplus: the shop may have lowered the amount for those goods too.
func (o Order) Spare() int64 {
	if o.Status == OrderCancelled {
		return o.Surplus()
	}
	return max(o.Paid+o.Returned-o.Amount, 0)
}

// WithRefund returns the order's sums as they would be with this share of a refund.
func (o Order) WithRefund(t Transaction, amount int64, stillOwed *bool) Order {
	row := orderRow{Order: o.Without(t), Cancelled: o.Status == OrderCancelled}
	row.add(t, o.statedShare(t, amount, stillOwed), +1)
	return row.Order
}

// WouldOwe is what the order would owe if it were open, and had this amount.
func (o Order) WouldOwe(amount int64) int64 {
	row := orderRow{Order: o}
	row.Amount = amount
	row.recount()
	return row.Owed
}
