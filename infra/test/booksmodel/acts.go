package booksmodel

import (
	"maps"
	"slices"
)

// Act changes the facts, or returns false if the books must refuse it.
type Act func(*Books) bool

// After returns the books after an act, or as they are if it is refused. It leaves b alone, which is all that Undo needs.
func (b Books) After(act Act) (_ Books, done bool) {
	next := Books{b.CounterSalesUpTo, maps.Clone(b.Orders), slices.Clone(b.Money)}
	if !act(&next) {
		return b, false
	}
	for code, o := range next.Orders {
		paid := next.Of(code).Paid
		if paid < 0 {
			return b, false
		}
		o.Kept = min(o.Kept, paid)
		next.Orders[code] = o
	}
	return next, true
}

// Undo returns the earlier books. An entry that was made since stays, as ignored.
func (b Books) Undo(earlier Books) Books {
	earlier.Money = slices.Clone(earlier.Money)
	for _, m := range b.Money[len(earlier.Money):] {
		m.Shares, m.Customer, m.Ignored = nil, "", true
		earlier.Money = append(earlier.Money, m)
	}
	return earlier
}

// Receive is a transfer from the bank. Any that names an order has the money for that order decided again.
func Receive(m Money) Act {
	return func(b *Books) bool {
		if !m.Out && m.Names == "" && m.Amount <= b.CounterSalesUpTo {
			m.Label = "sale"
		}
		if b.Money = append(b.Money, m); m.Names != "" {
			b.match(m.Names)
		}
		return true
	}
}

// match gives an order, for as long as it owes, the money that names it and that no person has acted on.
func (b *Books) match(code string) {
	for i := range b.Money {
		m := &b.Money[i]
		if m.Names != code || m.Out || m.Handled || len(m.Shares) > 0 {
			continue
		}
		if m.Late = b.Orders[code].Cancelled; b.Of(code).Owed > 0 {
			m.Shares = []Share{{Order: code, Amount: m.Amount}}
		}
	}
}

// Cash is taken for an order.
func Cash(code string, amount int64) Act {
	return func(b *Books) bool {
		b.Money = append(b.Money, Money{Amount: amount, Cash: true, Handled: true, Shares: []Share{{Order: code, Amount: amount}}})
		return !b.Orders[code].Cancelled
	}
}

// Refund is entered on an order.
func Refund(code string, amount int64, stillOwed bool) Act {
	return func(b *Books) bool {
		share := Share{Order: code, Amount: amount}
		if !stillOwed {
			share.Goods = b.goodsIn(code, amount)
		}
		b.Money = append(b.Money, Money{Amount: amount, Out: true, Handled: true, StillOwed: stillOwed, Shares: []Share{share}})
		return true
	}
}

// goodsIn is how much of a new refund is for goods: on an open order that owes nothing, all that it would otherwise come to owe.
func (b Books) goodsIn(code string, refund int64) int64 {
	if b.Orders[code].Cancelled || b.Of(code).Owed > 0 {
		return 0
	}
	b.Money = append(slices.Clip(b.Money), Money{Out: true, Shares: []Share{{Order: code, Amount: refund}}})
	return b.Of(code).Owed
}

// Split states all of the shares of the money at index i. With none, it is Unassign.
func Split(i int, shares ...Share) Act {
	return func(b *Books) bool {
		old := b.Money[i]
		m := old
		m.Shares, m.Ignored, m.Handled = slices.Clone(shares), false, true
		for n, share := range shares {
			if was := old.shareOf(share.Order); m.Out && share.Amount > was.Amount && m.StillOwed {
				m.Shares[n].Goods = was.Goods
			} else if m.Out && share.Amount > was.Amount {
				m.Shares[n].Goods = was.Goods + b.goodsIn(share.Order, share.Amount-was.Amount)
			} else if m.Out {
				m.Shares[n].Goods = max(was.Goods-(was.Amount-share.Amount), 0)
			}
		}
		if len(shares) == 0 || len(old.Shares) == 0 || m.Rest() == 0 || m.Rest() > old.Rest() {
			m.Label = ""
		}
		b.Money[i] = m
		return m.Rest() >= 0
	}
}

// Restate says anew what the first share of the refund at index i is for.
// For goods is all that the order owes because of it, unless the order is cancelled.
func Restate(i int, stillOwed bool) Act {
	return func(b *Books) bool {
		m := &b.Money[i]
		was := m.Shares[0]
		m.Shares, m.Handled = slices.Clone(m.Shares), true
		switch {
		case stillOwed:
			m.Shares[0].Goods = 0
		case !b.Orders[was.Order].Cancelled:
			m.Shares[0].Goods = 0
			m.Shares[0].Goods = min(b.Of(was.Order).Owed, was.Amount)
		}
		if m.Shares[0] != was {
			m.StillOwed = stillOwed
		}
		return true
	}
}

// Ignore takes the money at index i out of every sum.
func Ignore(i int) Act {
	return func(b *Books) bool {
		m := &b.Money[i]
		m.Shares, m.Label, m.Ignored, m.Handled = nil, "", true, true
		return true
	}
}

// Label says what the rest of the money at each index is.
func Label(label string, indexes ...int) Act {
	return func(b *Books) bool {
		for _, i := range indexes {
			m := &b.Money[i]
			if m.Rest() == 0 || m.Out && label == "sale" || !m.Out && label == "expense" {
				return false
			}
			m.Label, m.Ignored, m.Handled = label, false, true
		}
		return true
	}
}

func onOrder(code string, change func(*Books, *Order) bool) Act {
	return func(b *Books) bool {
		o := b.Orders[code]
		done := change(b, &o)
		b.Orders[code] = o
		return done
	}
}

// Reprice gives an order a new amount.
func Reprice(code string, amount int64) Act {
	return onOrder(code, func(_ *Books, o *Order) bool {
		allowed := amount >= o.Deposit && (!o.Cancelled || amount == o.Amount)
		o.Amount = amount
		return allowed
	})
}

// Cancel ends an order.
func Cancel(code string) Act {
	return onOrder(code, func(_ *Books, o *Order) bool {
		o.Cancelled = true
		return true
	})
}

// Keep says that the shop keeps a cancelled order's money.
func Keep(code string) Act {
	return onOrder(code, func(b *Books, o *Order) bool {
		o.Kept = b.Of(code).Paid
		return o.Cancelled && o.Kept > 0
	})
}

// Reopen takes back a cancellation.
func Reopen(code string) Act {
	return func(b *Books) bool {
		o := b.Orders[code]
		if !o.Cancelled {
			return true
		}
		o.Cancelled, o.Kept = false, 0
		b.Orders[code] = o
		cameLate := false
		for i, m := range b.Money {
			if m.Names == code && m.Late && m.Waits() && len(m.Shares) == 0 {
				b.Money[i].Handled, cameLate = false, true
			}
		}
		if cameLate {
			b.match(code)
		}
		return true
	}
}
