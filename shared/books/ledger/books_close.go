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
	payers            []*payerRow
	newOrders, orders []*orderRow
	entries, money    []*moneyRow
	allocations       []allocationRow
	snapshots         []snapshotRow
}

// allocationRow is a row of tingting.allocations.
type allocationRow struct {
	Transaction int64  `json:"transaction_id"`
	Order       string `json:"order_code"`
	Amount      int64  `json:"amount"`
	Fee         int64  `json:"fee"`
	Returned    int64  `json:"returned"`
	StandsFor   int64  `json:"stands_for,omitempty"`
	Actor
}

// close compares each row with how it was read, and gives those that differ their new versions and events.
func (b *books) close() (c changes, err error) {
	for _, order := range b.orders {
		order.notePayments()
	}
	ofCustomers := b.notePaymentsOfCustomers()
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
			c.entries = append(c.entries, t)
		case visible || t.Touched != t.before.Touched || !slices.Equal(t.Named, t.before.Named):
			c.money = append(c.money, t)
		}
	}
	for _, order := range b.sortedOrders() {
		if order.Paid < 0 {
			return c, order.errOverRefunded()
		}
		order.Kept = min(order.Kept, order.Paid) // money that comes after some has left is a new question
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
			c.newOrders = append(c.newOrders, order)
		} else {
			c.orders = append(c.orders, order)
		}
	}
	c.snapshots = append(withoutOrder, c.snapshots...)
	b.closeCustomers(&c, ofCustomers)
	b.matchAgainForReopened()
	for i := range b.acts {
		b.acts[i].Undo = b.undoing && b.acts[i].Actor != ByMatching
	}
	return c, nil
}

func (t *moneyRow) changedVisibly() bool {
	old := t.before
	return old == nil || t.Revised && t.considered || t.Status != old.Status || t.Reason != old.Reason || t.RelatedID != old.RelatedID ||
		t.Label != old.Label || t.CustomerCode != old.CustomerCode || t.Memo != old.Memo || !slices.Equal(t.Allocations, old.Allocations)
}

// changedOn reports whether an order's list of transactions changes by this one.
func (t *moneyRow) changedOn(code string) bool {
	return t.changedVisibly() && (t.ShareOf(code) > 0 || t.allocationBefore(code).Amount > 0)
}

func (t *moneyRow) allocationBefore(code string) Allocation {
	if t.before == nil {
		return Allocation{OrderCode: code}
	}
	return t.before.AllocationOf(code)
}

// beyond is what a has more of than other.
func (a Allocation) beyond(other Allocation) (more Allocation, ok bool) {
	more = Allocation{a.OrderCode, max(a.Amount-other.Amount, 0), max(a.Fee-other.Fee, 0), max(a.Returned-other.Returned, 0)}
	return more, more != Allocation{OrderCode: a.OrderCode}
}

// allocationsOf returns the rows that take a transaction from its old shares to its new ones, and audits them.
func (b *books) allocationsOf(t *moneyRow) (rows []allocationRow) {
	var lost, gained []Allocation
	if t.before != nil {
		for _, old := range t.before.Allocations {
			if less, ok := old.beyond(t.AllocationOf(old.OrderCode)); ok {
				lost = append(lost, less)
			}
		}
	}
	for _, share := range t.Allocations {
		if more, ok := share.beyond(t.allocationBefore(share.OrderCode)); ok {
			gained = append(gained, more)
		}
	}
	actor := ByMatching
	if t.byPerson {
		actor = b.actor
	}
	row := func(share Allocation, sign int64) allocationRow {
		row := allocationRow{t.ID, share.OrderCode, sign * t.sign() * share.Amount, sign * share.Fee, sign * share.Returned, 0, actor}
		if payment := b.orders[share.OrderCode].PaidBy[t.ID]; payment != t.ID {
			row.StandsFor = payment
		}
		return row
	}
	for _, share := range lost {
		rows = append(rows, row(share, -1))
	}
	for _, share := range gained {
		rows = append(rows, row(share, +1))
	}
	b.auditMoney(t, actor, lost, gained)
	return rows
}

// errOverRefunded says what to do if it is a payment that would leave.
func (o *orderRow) errOverRefunded() error {
	advice := ""
	if slices.ContainsFunc(o.money, func(t *moneyRow) bool {
		return t.Direction == bank.In && t.AllocationOf(o.Code).Pays() < t.allocationBefore(o.Code).Pays()
	}) {
		advice = ": move or ignore its refund first"
	}
	return fault.Conflict("refund_exceeds_paid", "order %s would have refunded more than it was paid%s", o.Code, advice)
}

func (o *orderRow) changedItself() bool {
	return o.Cancelled != o.before.Cancelled || o.Kept != o.before.Kept || o.Erased != o.before.Erased || len(o.changedFields(o.before.Order)) > 0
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
		{"customer_code", o.CustomerCode == old.CustomerCode},
		{"due_at", sameTime(o.DueAt, old.DueAt)},
		{"metadata", maps.Equal(o.Metadata, old.Metadata)},
		{"account", o.Account == old.Account},
		{"return_url", o.ReturnURL == old.ReturnURL},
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
