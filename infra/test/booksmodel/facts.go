// Package booksmodel is a second, plain statement of the books, for seeded tests to
// compare the ledger with. It imports nothing of the product. It holds only facts,
// and works every figure out from them afresh, so none of its figures can be stale.
//
// To extend it, add the fact and its figures here, what changes the fact in acts.go,
// and a step in the ledger's model_test.go.
package booksmodel

// Books are all the facts.
type Books struct {
	CounterSalesUpTo int64
	Orders           map[string]Order // by code
	Money            []Money          // in the order of arrival
}

// Order is what was agreed with a customer.
type Order struct {
	Amount, Deposit int64
	Cancelled       bool
	Kept            int64
	Customer        string
}

// Money is a transfer or an entry.
type Money struct {
	Amount    int64
	Out, Cash bool
	Names     string // the order in its memo
	Customer  string // whose it is; it then has no Shares
	Shares    []Share
	Label     string
	Ignored   bool
	StillOwed bool // a person has said that this refund is to be paid again
	Late      bool // it was left to a person because its order was cancelled
	Handled   bool // a person has acted on it
}

// Share is an order's part of some money. Goods is the part of a refund that is not owed again.
type Share struct {
	Order              string
	Amount, Fee, Goods int64
}

// Figures follow from the facts about one order.
type Figures struct {
	Paid, Refunded, Returned, Fees, Owed, Holds int64
	Status                                      string
}

// Of works an order's figures out.
func (b Books) Of(code string) (f Figures) {
	for _, m := range b.Money {
		share := m.shareOf(code)
		if m.Out {
			f.Refunded += share.Amount
		} else {
			f.Paid += share.Amount + share.Fee
		}
		f.Returned, f.Fees = f.Returned+share.Goods, f.Fees+share.Fee
	}
	f.Paid -= f.Refunded
	o := b.Orders[code]
	if o.Cancelled {
		f.Status, f.Holds = "cancelled", f.Paid-o.Kept
		return f
	}
	f.Owed = max(o.Amount-f.Returned-f.Paid, 0)
	switch {
	case f.Paid > o.Amount:
		f.Status = "overpaid"
	case f.Paid == o.Amount:
		f.Status = "paid"
	case f.Paid == 0:
		f.Status = "pending"
	case o.Deposit > 0 && f.Paid >= o.Deposit:
		f.Status = "deposited"
	default:
		f.Status = "partial"
	}
	return f
}

// Sums follow from the facts about all the money.
type Sums struct {
	In, Out, Takings, Cash, Refunds, Fees int64
	Sales, Private                        int64 // money in with that label
	Waiting, WaitingIn                    int64 // how many wait for a person, and their money in that no order has
	Owed, Held                            int64
}

// Sums adds everything up.
func (b Books) Sums() (s Sums) {
	for _, m := range b.Money {
		if m.Ignored {
			continue
		}
		if m.Waits() {
			s.Waiting++
		}
		if m.Out {
			s.Out, s.Refunds = s.Out+m.Amount, s.Refunds+m.Amount-m.Rest()
			continue
		}
		takings := m.Amount
		switch m.Label {
		case "private":
			s.Private, takings = s.Private+m.Rest(), takings-m.Rest()
		case "sale":
			s.Sales += m.Rest()
		default:
			s.WaitingIn += m.Rest()
		}
		if s.In, s.Takings = s.In+m.Amount, s.Takings+takings; m.Cash {
			s.Cash += takings
		}
	}
	for code := range b.Orders {
		f := b.Of(code)
		s.Fees, s.Owed, s.Held = s.Fees+f.Fees, s.Owed+f.Owed, s.Held+f.Holds
	}
	return s
}

// Rest is the part that no order has.
func (m Money) Rest() int64 {
	rest := m.Amount
	for _, share := range m.Shares {
		rest -= share.Amount
	}
	return rest
}

// Waits reports whether a person must still say what some of it is. A debit on no order needs nobody.
func (m Money) Waits() bool {
	return !m.Ignored && m.Label == "" && m.Customer == "" && m.Rest() > 0 && (!m.Out || len(m.Shares) > 0)
}

func (m Money) shareOf(code string) Share {
	for _, share := range m.Shares {
		if share.Order == code {
			return share
		}
	}
	return Share{}
}
