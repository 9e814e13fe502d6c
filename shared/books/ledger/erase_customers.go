package ledger

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// blankPayer is what an erasure leaves of the data of a customer's event.
const blankPayer = `{"name": "", "phone": "", "email": ""}`

// sharesContact picks the customers with the phone $2 or the e-mail address $3.
const sharesContact = `(phone = nullif($2, '') OR lower(email) = lower(nullif($3, '')))`

// ErasedWith returns, without their sums, the customers who would be erased with an order, besides its own.
// For a customer, give an order with their code and details.
func (l *Ledger) ErasedWith(ctx context.Context, order Order) ([]Payer, error) {
	known := order.contact()
	if known == (contact{}) {
		return nil, nil
	}
	return store.ReadJSON[Payer](ctx, l.db, `
		SELECT to_json(x) FROM (SELECT `+storedPayerFields+` FROM tingting.customers c WHERE code <> $1 AND `+sharesContact+` ORDER BY id) x`,
		order.CustomerCode, known.phone, known.email)
}

// readErasable reads all that is one person's: the order or customer with this code, the others
// with the same phone or e-mail address, and every order of those customers.
func (b *books) readErasable(ctx context.Context, code string) (orders, payers []string, err error) {
	key := memo.Compact(code)
	if _, err := b.read(ctx, question{asked: asked{codes: []string{key}}}); err != nil {
		return nil, nil, err
	}
	var named Order
	switch order, payer := b.orders[key], b.payers[key]; {
	case order != nil:
		named = order.Order
	case payer != nil:
		named = Order{CustomerCode: key, Customer: payer.Customer}
	default:
		return nil, nil, fault.NotFound("unknown_order", "there is no order or customer with the code %q", plain.Cut(plain.Line(code), 40))
	}
	if orders, err = b.sameCustomer(ctx, named); err != nil {
		return nil, nil, err
	}
	orders = slices.DeleteFunc(orders, func(code string) bool { return code == "" })
	if known := named.contact(); b.anyCustomers {
		payers, err = store.ReadJSON[string](ctx, b.db, `SELECT to_json(code) FROM tingting.customers WHERE code = $1 OR `+sharesContact,
			named.CustomerCode, known.phone, known.email)
		if err != nil {
			return nil, nil, err
		}
	}
	if err := b.readPayers(ctx, asked{codes: payers}, true); err != nil {
		return nil, nil, err
	}
	for _, code := range payers {
		for _, o := range b.ordersOf(b.payers[code]) {
			if !slices.Contains(orders, o.Code) {
				orders = append(orders, o.Code)
			}
		}
	}
	_, err = b.read(ctx, question{asked: asked{codes: orders}})
	return orders, payers, err
}

// erasePayer adds to erased the details that the customer had. Their plans are paused: nobody could be told of the bills.
func (b *books) erasePayer(ctx context.Context, c *payerRow, erased *Erased) error {
	ids, err := store.ReadJSON[int64](ctx, b.db, `
		SELECT to_json(id) FROM tingting.transactions
		WHERE gateway IN ('cash', 'refund') AND memo <> '' AND (customer_code = $1 OR starts_with(entry_key, $1 || ' '))`, c.Code)
	if err != nil {
		return err
	}
	entries, err := b.read(ctx, question{transactions: ids})
	if err != nil {
		return err
	}
	for _, t := range entries {
		t.Memo, erased.Entries = "", append(erased.Entries, t.ID)
	}
	erased.add(c.Customer)
	c.Customer, c.Erased, c.Plans = Customer{}, true, slices.Clone(c.Plans)
	for i := range c.Plans {
		c.Plans[i].Title, c.Plans[i].Paused = "", true
	}
	if b.changedWithBelongings(c) {
		b.acts = append(b.acts, Act{Actor: b.actor, Act: "erase", CustomerCode: c.Code})
	}
	return nil
}
