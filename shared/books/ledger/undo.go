package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// reversal is every row that one act changed, as it was before. An act can change more than
// its own row: a copy may take its place, and the other money on its orders is marked as touched.
// The row that the act was on comes first in its list.
type reversal struct {
	Money  []earlierMoney `json:"money"`
	Orders []earlierOrder `json:"orders"`
}

type earlierMoney struct {
	ID            int64        `json:"id"`
	VersionAfter  int          `json:"version_after"`
	Status        Status       `json:"status"`
	Reason        Reason       `json:"reason,omitzero"`
	EarlierReason Reason       `json:"earlier_reason,omitzero"`
	RelatedID     int64        `json:"related_id,omitzero"`
	Label         Label        `json:"label,omitzero"`
	Allocations   []Allocation `json:"allocations,omitempty"`
	Named         []string     `json:"named,omitempty"`
	Touched       bool         `json:"touched,omitzero"`
	StillOwed     bool         `json:"still_owed,omitzero"`
	CustomerCode  string       `json:"customer_code,omitzero"`
}

func (m earlierMoney) placement() placement {
	return placement{m.Status, m.Allocations, m.Label, m.CustomerCode}
}

type earlierOrder struct {
	Code         string `json:"code"`
	VersionAfter int    `json:"version_after"`
	Cancelled    bool   `json:"cancelled,omitzero"`
	Kept         int64  `json:"kept,omitzero"`
}

// Undo puts back, in one commit, all that the last act on a transaction changed.
// The target's version is the one that the act gave it. Undo refuses if any of those rows has changed since.
func (l *Ledger) Undo(ctx context.Context, actor Actor, target Target) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		last, err := b.readReversal(ctx, `transaction_id = $1`, t.ID)
		if err != nil {
			return err
		}
		if last == nil || target.Version != 0 && target.Version != last.Money[0].VersionAfter {
			return errSettledMeanwhile(t.ID)
		}
		if own := last.Money[0]; t.Version != own.VersionAfter && t.isAt(own.placement()) {
			return nil
		}
		return b.reverse(ctx, *last)
	})
}

// UndoOnOrder is Undo for cancelling an order, reopening it, or keeping its money.
func (l *Ledger) UndoOnOrder(ctx context.Context, actor Actor, code string, version int) (Order, error) {
	return l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		last, err := b.readReversal(ctx, `order_id = (SELECT id FROM tingting.orders WHERE code = $1)`, order.Code)
		if err != nil {
			return err
		}
		if last == nil || version != 0 && version != last.Orders[0].VersionAfter {
			return fault.Conflict("order_changed", "that is not the last act on order %s, or it cannot be undone", order.Code)
		}
		if own := last.Orders[0]; order.Version != own.VersionAfter && order.Cancelled == own.Cancelled && order.Kept == own.Kept {
			return nil
		}
		return b.reverse(ctx, *last)
	})
}

// readReversal begins an undo. That keeps no reversal of its own: the stored one stays, so that a second tap is known as one.
func (b *books) readReversal(ctx context.Context, condition string, key any) (*reversal, error) {
	b.undoing = true
	stored, err := store.ReadJSON[reversal](ctx, b.db, `SELECT earlier::json FROM tingting.reversals WHERE `+condition, key)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	return &stored[0], nil
}

func (b *books) reverse(ctx context.Context, last reversal) error {
	var q question
	for _, earlier := range last.Money {
		q.transactions = append(q.transactions, earlier.ID)
	}
	for _, earlier := range last.Orders {
		q.codes = append(q.codes, earlier.Code)
	}
	if _, err := b.read(ctx, q); err != nil {
		return err
	}
	for _, earlier := range last.Orders {
		order := b.orders[earlier.Code]
		if err := order.checkVersion(earlier.VersionAfter); err != nil {
			return err
		}
		if order.Cancelled != earlier.Cancelled {
			b.setCancelled(order, earlier.Cancelled)
		} else if order.Kept > earlier.Kept {
			b.setKept(order, earlier.Kept)
		}
		order.Kept = earlier.Kept
	}
	var moved []*moneyRow
	for _, earlier := range last.Money {
		t := b.money[earlier.ID]
		if err := t.checkVersion(earlier.VersionAfter); err != nil {
			return err
		}
		was := earlier.placement()
		if t.isAt(was) && t.Reason == earlier.Reason && t.RelatedID == earlier.RelatedID {
			continue // it was only touched
		}
		t.Status, t.Label, t.Named, t.StillOwed = was.status, was.label, earlier.Named, earlier.StillOwed
		t.Reason, t.EarlierReason, t.RelatedID = earlier.Reason, earlier.EarlierReason, earlier.RelatedID
		t.Touched, t.byPerson, t.undone = true, true, true
		b.setCustomer(t, was.customer)
		b.allocate(t, was.shares...)
		moved = append(moved, t)
	}
	// A copy may have been reported meanwhile. What was put back stays put for this decision, and is free again for the next.
	err := b.decide(ctx, moved...)
	for _, earlier := range last.Money {
		b.money[earlier.ID].Touched = earlier.Touched
	}
	return err
}

// keepReversal adds the act's reversal to the commit. The rows must have their new versions.
func (b *books) keepReversal(c changes) {
	var kept reversal
	var sql string
	var key any
	switch t, o := b.actedOn, b.actedOnOrder; {
	case b.undoing:
		return
	case t != nil && t.changedVisibly() && t.canGoBack():
		kept.Money, key = []earlierMoney{t.earlier()}, t.ID
		sql = `(transaction_id, earlier) VALUES ($1, $2::jsonb) ON CONFLICT (transaction_id)`
	case o != nil:
		kept.Orders, key = []earlierOrder{o.earlier()}, o.Code
		sql = `(order_id, earlier) VALUES ((SELECT id FROM tingting.orders WHERE code = $1), $2::jsonb) ON CONFLICT (order_id)`
	default:
		return
	}
	for _, t := range b.sortedMoney() {
		if t != b.actedOn && t.canGoBack() {
			kept.Money = append(kept.Money, t.earlier())
		}
	}
	for _, order := range c.orders {
		if order != b.actedOnOrder {
			kept.Orders = append(kept.Orders, order.earlier())
		}
	}
	b.more = append(b.more, func(batch *pgx.Batch) {
		batch.Queue(`INSERT INTO tingting.reversals `+sql+` DO UPDATE SET earlier = excluded.earlier`, key, encode(kept))
	})
}

// canGoBack reports whether the change has moved or touched it, in a place to which it can return.
func (t *moneyRow) canGoBack() bool {
	return t.before == nil || t.before.Status != Pending && (t.changedVisibly() || t.Touched != t.before.Touched)
}

func (t *moneyRow) earlier() earlierMoney {
	old := t.before
	if old == nil { // nothing is ever deleted, so a new entry is undone by ignoring it
		return earlierMoney{ID: t.ID, VersionAfter: t.Version, Status: Ignored, Named: t.Named, Touched: true, StillOwed: t.StillOwed}
	}
	return earlierMoney{
		t.ID, t.Version, old.Status, old.Reason, old.EarlierReason, old.RelatedID, old.Label, old.Allocations, old.Named,
		old.Touched, old.StillOwed, old.CustomerCode,
	}
}

func (o *orderRow) earlier() earlierOrder {
	return earlierOrder{o.Code, o.Version, o.before.Cancelled, o.before.Kept}
}
