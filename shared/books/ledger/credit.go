package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Whatever a change does, it ends with each of its customers settled: their orders hold no more than
// they ask for, and none owes while there is credit. So a balance depends on no order of events.

func (b *books) settleCustomers(ctx context.Context) error {
	if err := b.needPayers(ctx, b.mayBeUnsettled()...); err != nil {
		return err
	}
	for _, c := range b.sortedPayers() {
		b.settle(c)
		if credit := b.whole(c).Credit; credit < 0 {
			return fault.Conflict("refund_exceeds_credit", "customer %s would have been refunded %s more than their credit", c.Code, bank.Format(-credit))
		}
	}
	return nil
}

// mayBeUnsettled returns the codes of the customers whose money has moved, or may have to.
func (b *books) mayBeUnsettled() (codes []string) {
	for _, t := range b.money {
		if t.changedVisibly() {
			if codes = append(codes, t.CustomerCode); t.before != nil {
				codes = append(codes, t.before.CustomerCode)
			}
		}
	}
	for code := range b.payers {
		if slices.ContainsFunc(b.payersMoney[code], func(t *moneyRow) bool { return t.Unallocated > 0 }) ||
			slices.ContainsFunc(b.payersOrders[code], func(o *orderRow) bool { return o.TooMuch() > 0 }) {
			codes = append(codes, code)
		}
	}
	return codes
}

func (b *books) settle(c *payerRow) {
	for _, o := range b.ordersOf(c) {
		b.takeSurplus(o)
		b.passSurplusOn(c, o)
	}
	money := b.moneyOf(c)
	var refunded int64
	for _, t := range money {
		if t.Direction == bank.Out {
			refunded += t.Unallocated
		}
	}
	for _, t := range money {
		if t.Direction == bank.Out {
			continue
		}
		// Refunds have used up the oldest credit, which the matching must then leave alone.
		gone := min(refunded, t.Unallocated)
		refunded, t.Touched = refunded-gone, t.Touched || gone > 0
		b.spread(c, t, t.Unallocated-gone)
	}
}

// TooMuch is what an order holds beyond its amount, or all that a cancelled one holds.
func (o Order) TooMuch() int64 {
	if o.Status == OrderCancelled {
		return o.Holds()
	}
	return o.Surplus()
}

// holdsTooMuch picks the orders o that have some TooMuch, in the words of its index.
const holdsTooMuch = `o.paid > CASE WHEN o.cancelled THEN o.kept ELSE o.amount END`

// HeldFor returns a customer's orders that hold money which could not become credit, without their transactions.
func (l *Ledger) HeldFor(ctx context.Context, code string) ([]Order, error) {
	return store.ReadJSON[Order](ctx, l.db, `
		SELECT to_json(x) FROM (SELECT `+OrderFields+` FROM tingting.orders o WHERE o.customer_code = $1 AND `+holdsTooMuch+` ORDER BY o.id) x`, code)
}

// takeSurplus turns an order's TooMuch into credit.
// A share stays if it has a fee, or if the rest of its transaction is something else.
func (b *books) takeSurplus(o *orderRow) {
	if o.TooMuch() <= 0 {
		return
	}
	// What a person has just put there goes first, and then the latest.
	latestFirst := slices.SortedFunc(slices.Values(o.money), func(x, y *moneyRow) int { return inBookingOrder(y, x) })
	justPut := slices.DeleteFunc(slices.Clone(latestFirst), func(t *moneyRow) bool { return !t.byPerson })
	for _, t := range slices.Concat(justPut, latestFirst) {
		share := t.AllocationOf(o.Code)
		taken := min(o.TooMuch(), share.Amount)
		if taken > 0 && t.Direction == bank.In && share.Fee == 0 && (t.Unallocated == 0 || t.CustomerCode == o.CustomerCode) {
			b.addShare(t, o, -taken)
			b.setCustomer(t, o.CustomerCode)
		}
	}
}

// passSurplusOn pays the customer's open orders with what takeSurplus had to leave. A transaction has
// one rest, which may be another's credit or a sale, but its shares can move without touching that.
func (b *books) passSurplusOn(c *payerRow, o *orderRow) {
	if o.TooMuch() <= 0 {
		return
	}
	for _, t := range slices.SortedFunc(slices.Values(o.money), inBookingOrder) {
		share := t.AllocationOf(o.Code)
		if moved := min(o.TooMuch(), share.Amount, b.whole(c).Owed); moved > 0 && t.Direction == bank.In && share.Fee == 0 {
			b.addShare(t, o, -moved)
			b.spread(c, t, moved)
		}
	}
}

// spread gives up to amount of a transaction to the oldest order that owes exactly that, or else to the oldest due first.
func (b *books) spread(c *payerRow, t *moneyRow, amount int64) {
	if amount == 0 {
		return
	}
	open := b.openOrdersOf(c)
	if i := slices.IndexFunc(open, func(o *orderRow) bool { return o.Owed == amount }); i >= 0 {
		open = open[i:]
	}
	b.payInTurn(t, open, amount)
}

func (b *books) payInTurn(t *moneyRow, orders []*orderRow, amount int64) {
	for _, o := range orders {
		if share := min(amount, o.Owed); share > 0 {
			b.addShare(t, o, share)
			amount -= share
		}
	}
}

// addShare changes one order's share of money in. The transaction's other orders need not have been read.
func (b *books) addShare(t *moneyRow, o *orderRow, more int64) {
	shares := slices.Clone(t.Allocations)
	i := slices.Index(codesOf(shares), o.Code)
	if i < 0 {
		i, shares = len(shares), append(shares, Allocation{OrderCode: o.Code})
	}
	shares[i].Amount += more
	o.take(t, Allocation{Amount: more})
	t.setShares(slices.DeleteFunc(shares, func(share Allocation) bool { return share.Amount == 0 }))
}

// doubtGoods refuses to guess that a refund is for goods while the order's customer has credit.
// If it is their surplus that goes back, the credit would stay, and they would have it twice.
func (b *books) doubtGoods(o *orderRow, returned int64) error {
	c := b.payers[o.CustomerCode]
	if c == nil || returned <= 0 || b.whole(c).Credit <= 0 {
		return nil
	}
	return fault.Conflict("customer_has_credit", `customer %s has %s of credit: to give that back, refund the customer and not the order; `+
		`if goods came back, give "for_goods": true with an entry, or "still_owed": false with a transaction`, c.Code, bank.Format(b.whole(c).Credit))
}

// AssignToCustomer makes a whole transaction a customer's money, taking it from any other. A debit is a refund of their credit.
func (l *Ledger) AssignToCustomer(ctx context.Context, actor Actor, target Target, code string) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		c, err := b.readPayer(ctx, code)
		if err != nil {
			return err
		}
		if err := b.readOrdersOf(ctx, t); err != nil {
			return err
		}
		to := placement{status: Matched, customer: c.Code}
		if t.CustomerCode == c.Code && b.partOf(t.Transaction, c.Code) == t.Amount+t.Fees() {
			to.shares = t.Allocations // it is theirs already
		}
		return b.place(ctx, t, target, to)
	})
}

// MoveCredit gives a customer the rest of a transaction, which may be another's credit. Its orders keep their shares.
func (l *Ledger) MoveCredit(ctx context.Context, actor Actor, target Target, code string) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		c, err := b.readPayer(ctx, code)
		if err != nil {
			return err
		}
		if t.Unallocated == 0 && t.CustomerCode != c.Code {
			return cmp.Or(t.checkVersion(target.Version), errFullyAllocated(t.ID))
		}
		return b.place(ctx, t, target, placement{status: Matched, shares: t.Allocations, customer: c.Code})
	})
}

// partOf is what a transaction pays a customer's orders, and their credit in it. Its orders must have been read.
func (b *books) partOf(t Transaction, customer string) (part int64) {
	if t.CustomerCode == customer {
		part = t.Unallocated
	}
	for _, share := range t.Allocations {
		if b.orders[share.OrderCode].CustomerCode == customer {
			part += share.Pays()
		}
	}
	return part
}

// AddCustomerEntry books cash across a customer's orders, or a refund of their credit. For a repeat it returns false.
// The entry's Version is the customer's.
func (l *Ledger) AddCustomerEntry(ctx context.Context, actor Actor, code string, entry Entry) (_ Statement, _ Transaction, created bool, err error) {
	entry.Note, entry.Key = plain.Line(entry.Note), plain.Line(entry.Key)
	if err := entry.check(); err != nil {
		return Statement{}, Transaction{}, false, err
	}
	if entry.StillOwed || entry.ForGoods {
		return Statement{}, Transaction{}, false, fault.Invalid("invalid_still_owed", "still_owed and for_goods are for a refund on an order, and this one is of credit")
	}
	var t *moneyRow
	statement, err := l.amendCustomer(ctx, actor, code, func(b *books, c *payerRow) error {
		key := c.Code + " " + entry.Key
		known, err := store.ReadJSON[int64](ctx, b.db, `SELECT to_json(id) FROM tingting.transactions WHERE entry_key = $1`, key)
		if err != nil {
			return err
		}
		if created = len(known) == 0; !created {
			if t, err = b.readTransaction(ctx, known[0]); err != nil || !entry.repeats(t.Transaction) {
				return cmp.Or(err, errEntryKeyReused)
			}
			return b.readPayers(ctx, asked{codes: []string{c.Code}}, false) // the first call may only just have committed
		}
		if err := c.checkVersion(entry.Version); err != nil {
			return err
		}
		return b.addEntry(ctx, entry, func(id int64) {
			t = b.newEntry(id, key, entry)
			t.setShares(nil)
			b.setCustomer(t, c.Code)
		})
	})
	if err != nil {
		return Statement{}, Transaction{}, false, err
	}
	return statement, t.Transaction, created, nil
}
