package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// changes is what a working copy has to write.
type changes struct {
	newOrders, orders []storedOrder
	entries, money    []storedMoney
	allocations       []allocationRow
	snapshots         []snapshotRow
}

// allocationRow is a row of tingting.allocations.
type allocationRow struct {
	Transaction int64  `json:"transaction_id"`
	Order       string `json:"order_code"`
	Amount      int64  `json:"amount"`
	StandsFor   int64  `json:"stands_for,omitempty"`
	Actor
}

// close compares each row with how it was read, and gives those that differ their new versions and events.
func (b *books) close() (c changes, err error) {
	for _, order := range b.orders {
		order.notePayments()
	}
	var withoutOrder []snapshotRow
	for _, t := range b.sortedMoney() {
		visible := t.changedVisibly()
		if visible {
			t.Version = max(t.Version+1, b.leastVersion)
			if t.OrderCode == nil {
				withoutOrder = append(withoutOrder, snapshotRow{Holds: holdsTransaction, Actor: b.actor, Events: b.transactionEvents(t), money: t})
			}
			c.allocations = append(c.allocations, b.allocationsOf(t)...)
		}
		switch {
		case t.before == nil:
			c.entries = append(c.entries, t.stored())
		case visible || t.Touched != t.before.Touched || !slices.Equal(t.Named, t.before.Named):
			c.money = append(c.money, t.stored())
		}
	}
	for _, order := range b.sortedOrders() {
		if order.Paid < 0 {
			return c, fault.Conflict("refund_exceeds_paid", "order %s would have refunded more than it was paid", order.Code)
		}
		order.settleReturns()
		causes := slices.DeleteFunc(slices.Clone(order.money), func(t *moneyRow) bool { return !t.changedOn(order.Code) })
		changed := order.before == nil || len(causes) > 0 || order.changedItself()
		if !changed && !order.cameDue {
			continue
		}
		if changed {
			order.Version, order.UpdatedAt = max(order.Version+1, b.leastVersion), b.now.In(bank.Vietnam)
			b.watchDue(order)
		}
		c.snapshots = append(c.snapshots, b.orderSnapshot(order, changed, causes))
		if order.before == nil {
			c.newOrders = append(c.newOrders, order.stored())
		} else {
			c.orders = append(c.orders, order.stored())
		}
	}
	c.snapshots = append(withoutOrder, c.snapshots...)
	return c, nil
}

func (t *moneyRow) changedVisibly() bool {
	old := t.before
	return old == nil || t.Revised && t.considered || t.Status != old.Status || t.Reason != old.Reason || t.RelatedID != old.RelatedID ||
		t.Label != old.Label || !slices.Equal(t.Allocations, old.Allocations)
}

// changedOn reports whether an order's list of transactions changes by this one.
func (t *moneyRow) changedOn(code string) bool {
	return t.changedVisibly() && (t.ShareOf(code) > 0 || t.shareBefore(code) > 0)
}

func (t *moneyRow) shareBefore(code string) int64 {
	if t.before == nil {
		return 0
	}
	return t.before.ShareOf(code)
}

// allocationsOf returns the rows that take a transaction from its old shares to its new ones, and audits them.
func (b *books) allocationsOf(t *moneyRow) (rows []allocationRow) {
	var lost, gained []Allocation
	if t.before != nil {
		for _, old := range t.before.Allocations {
			if less := old.Amount - t.ShareOf(old.OrderCode); less > 0 {
				lost = append(lost, Allocation{old.OrderCode, less})
			}
		}
	}
	for _, share := range t.Allocations {
		if more := share.Amount - t.shareBefore(share.OrderCode); more > 0 {
			gained = append(gained, Allocation{share.OrderCode, more})
		}
	}
	actor := ByMatching
	if t.byPerson {
		actor = b.actor
	}
	row := func(code string, amount int64) allocationRow {
		row := allocationRow{Transaction: t.ID, Order: code, Amount: t.sign() * amount, Actor: actor}
		if payment := b.orders[code].PaidBy[t.ID]; payment != t.ID {
			row.StandsFor = payment
		}
		return row
	}
	for _, share := range lost {
		rows = append(rows, row(share.OrderCode, -share.Amount))
	}
	for _, share := range gained {
		rows = append(rows, row(share.OrderCode, share.Amount))
	}
	b.auditMoney(t, actor, lost, gained)
	return rows
}

// settleReturns keeps a refund on an order that owed nothing from becoming a new debt.
func (o *orderRow) settleReturns() {
	var refunded int64
	for _, t := range o.money {
		if t.Direction == bank.Out {
			refunded += t.ShareOf(o.Code) - t.shareBefore(o.Code)
		}
	}
	if refunded > 0 && o.before != nil && o.before.Owed == 0 && !o.Cancelled && !o.owesRefund {
		o.Returned += refunded
	}
	o.Returned = min(o.Returned, max(o.Amount-o.Paid, 0))
	o.recount()
}

func (o *orderRow) changedItself() bool {
	return o.Cancelled != o.before.Cancelled || o.Erased != o.before.Erased || len(o.changedFields(o.before.Order)) > 0
}

// changedFields names the fields that a Change can set, and in which the order differs from old.
func (o Order) changedFields(old Order) (fields []string) {
	for _, field := range []struct {
		name string
		same bool
	}{
		{"amount", o.Amount == old.Amount},
		{"deposit", o.Deposit == old.Deposit},
		{"title", o.Title == old.Title},
		{"customer", o.Customer == old.Customer},
		{"due_at", sameTime(o.DueAt, old.DueAt)},
		{"metadata", maps.Equal(o.Metadata, old.Metadata)},
		{"account", o.Account == old.Account},
	} {
		if !field.same {
			fields = append(fields, field.name)
		}
	}
	return fields
}

func sameTime(a, b *time.Time) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Equal(*b)
}
