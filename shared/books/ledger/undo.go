package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// reversal is every row that one act changed, as it was before. An act can change
// more than its own transaction: a copy may take its place, and an order's returns may shrink.
type reversal struct {
	Money  []earlierMoney `json:"money"` // the act's own transaction is first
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
}

type earlierOrder struct {
	Code         string `json:"code"`
	VersionAfter int    `json:"version_after"`
	Returned     int64  `json:"returned,omitzero"`
}

// Undo puts back, in one commit, all that the last act on a transaction changed.
// The target's version is the one that the act gave it. Undo refuses if any of those rows has changed since.
func (l *Ledger) Undo(ctx context.Context, actor Actor, target Target) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		b.reversible = nil // the stored reversal stays, so that a second tap is known as one
		stored, err := store.ReadJSON[reversal](ctx, b.db, `SELECT earlier::json FROM tingting.reversals WHERE transaction_id = $1`, t.ID)
		if err != nil {
			return err
		}
		if len(stored) == 0 || stored[0].Money[0].VersionAfter != target.Version {
			return errSettledMeanwhile(t.ID)
		}
		last := stored[0]
		if own := last.Money[0]; t.Version != own.VersionAfter && t.isAt(placement{own.Status, own.Allocations, own.Label}) {
			return nil
		}
		return b.reverse(ctx, last)
	})
}

func (b *books) reverse(ctx context.Context, last reversal) error {
	var q question
	for _, earlier := range last.Money {
		q.transactions = append(q.transactions, earlier.ID)
	}
	for _, earlier := range last.Orders {
		q.codes = append(q.codes, earlier.Code)
	}
	money, err := b.read(ctx, q)
	if err != nil {
		return err
	}
	for _, earlier := range last.Orders {
		order := b.orders[earlier.Code]
		if err := order.checkVersion(earlier.VersionAfter); err != nil {
			return err
		}
		order.Returned, order.owesRefund = earlier.Returned, true // Returned already holds what comes back
	}
	for _, earlier := range last.Money {
		t := b.money[earlier.ID]
		if err := t.checkVersion(earlier.VersionAfter); err != nil {
			return err
		}
		t.Status, t.Label, t.Named, t.Touched = earlier.Status, earlier.Label, earlier.Named, earlier.Touched
		t.Reason, t.EarlierReason, t.RelatedID = earlier.Reason, earlier.EarlierReason, earlier.RelatedID
		t.byPerson, t.undone = true, true
		b.allocate(t, earlier.Allocations...)
	}
	return b.decide(ctx, money...) // a copy may have been reported meanwhile
}

// keepReversal adds the act's reversal to the commit. The rows must have their new versions.
func (b *books) keepReversal(c changes) {
	own := b.reversible
	if own == nil || !own.canGoBack() {
		return
	}
	kept := reversal{Money: []earlierMoney{own.earlier()}}
	kept.Money[0].Touched = true // it never matches by itself again
	for _, t := range b.sortedMoney() {
		if t != own && t.canGoBack() {
			kept.Money = append(kept.Money, t.earlier())
		}
	}
	for _, order := range c.orders {
		kept.Orders = append(kept.Orders, earlierOrder{order.Code, order.Version, order.before.Returned})
	}
	b.more = append(b.more, func(batch *pgx.Batch) {
		batch.Queue(`
			INSERT INTO tingting.reversals (transaction_id, earlier) VALUES ($1, $2::jsonb)
			ON CONFLICT (transaction_id) DO UPDATE SET earlier = excluded.earlier`, own.ID, encode(kept))
	})
}

// canGoBack reports whether the change has moved it from a place to which it can return.
func (t *moneyRow) canGoBack() bool {
	return t.changedVisibly() && (t.before == nil || t.before.Status != Pending)
}

func (t *moneyRow) earlier() earlierMoney {
	old := t.before
	if old == nil { // nothing is ever deleted, so a new entry is undone by ignoring it
		return earlierMoney{ID: t.ID, VersionAfter: t.Version, Status: Ignored, Named: t.Named}
	}
	return earlierMoney{t.ID, t.Version, old.Status, old.Reason, old.EarlierReason, old.RelatedID, old.Label, old.Allocations, old.Named, old.Touched}
}
