package booksmodel

// The model does not say which of a customer's orders their money pays. It says that
// this does not matter: their balance is all that they were billed, less all that they paid.

// Balance is what a customer owes, or their credit. One of them is zero.
type Balance struct{ Owed, Credit int64 }

// BalanceOf works a customer's balance out.
func (b Books) BalanceOf(customer string) Balance {
	var short int64
	for _, o := range b.Orders {
		if o.Customer == customer && !o.Cancelled {
			short += o.Amount
		}
	}
	for _, m := range b.Money {
		if m.Customer == customer && m.Out {
			short += m.Amount
		} else if m.Customer == customer {
			short -= m.Amount
		}
	}
	return Balance{Owed: max(short, 0), Credit: max(-short, 0)}
}

// Bill makes an order for a customer, once.
func Bill(customer, name string, amount int64) Act {
	return func(b *Books) bool {
		if _, billed := b.Orders[name]; !billed {
			b.Orders[name] = Order{Customer: customer, Amount: amount}
		}
		return true
	}
}

// Pay is a customer's transfer or cash.
func Pay(customer string, amount int64, cash bool) Act {
	return func(b *Books) bool {
		b.Money = append(b.Money, Money{Customer: customer, Amount: amount, Cash: cash})
		return true
	}
}

// RefundCredit gives a customer back some of their credit.
func RefundCredit(customer string, amount int64) Act {
	return func(b *Books) bool {
		enough := b.BalanceOf(customer).Credit >= amount
		b.Money = append(b.Money, Money{Customer: customer, Amount: amount, Out: true})
		return enough
	}
}
