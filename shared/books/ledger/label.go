package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// MaxLabelled is the most transactions that one act can label.
const MaxLabelled = 1000

// SetLabel says what a transaction, or the part of it that no order has, is for.
func (l *Ledger) SetLabel(ctx context.Context, actor Actor, target Target, label Label) (Transaction, error) {
	if err := label.check(); err != nil {
		return Transaction{}, err
	}
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		to, err := t.labelled(label, target.Version)
		if err != nil {
			return err
		}
		return b.place(ctx, t, target, to)
	})
}

// LabelMany labels all of the transactions in one commit, or none. It returns those
// that it changed, in the order given. Undo on the first of them takes back the whole act.
func (l *Ledger) LabelMany(ctx context.Context, actor Actor, targets []Target, label Label) ([]Transaction, error) {
	if len(targets) == 0 || len(targets) > MaxLabelled {
		return nil, fault.Invalid("invalid_transactions", "transactions must have 1 to %d entries", MaxLabelled)
	}
	if err := label.check(); err != nil {
		return nil, err
	}
	var moved []*moneyRow
	_, err := l.changeAndWake(ctx, actor, func(b *books) (err error) {
		moved, err = b.labelMany(ctx, targets, label)
		return err
	})
	if err != nil {
		return nil, err
	}
	changed := make([]Transaction, len(moved))
	for i, t := range moved {
		changed[i] = t.Transaction
	}
	return changed, nil
}

func (b *books) labelMany(ctx context.Context, targets []Target, label Label) (moved []*moneyRow, err error) {
	var q question
	for _, target := range targets {
		q.transactions = append(q.transactions, target.ID)
	}
	money, err := b.read(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := b.readOrdersOf(ctx, money...); err != nil {
		return nil, err
	}
	for _, target := range targets {
		t := b.money[target.ID]
		if t == nil {
			return nil, errUnknownTransaction(target.ID)
		}
		if t.Status == Pending { // it has no place yet to which Undo could return it
			return nil, fault.Conflict("still_matching", "transaction %d is not matched yet; try again in a moment", t.ID)
		}
		to, err := t.labelled(label, target.Version)
		if err != nil {
			return nil, err
		}
		if t.isAt(to) {
			t.Touched = true
			continue
		}
		if err := t.checkVersion(target.Version); err != nil {
			return nil, err
		}
		b.move(t, to)
		moved = append(moved, t)
	}
	if len(moved) > 0 {
		b.actedOn = moved[0]
	}
	return moved, b.decide(ctx, moved...)
}

func (label Label) check() error {
	if !slices.Contains([]Label{Sale, Expense, Private}, label) {
		return fault.Invalid("invalid_label", "label must be sale, expense or private")
	}
	return nil
}

// labelled returns where a label puts the transaction, of which a person saw this version.
func (t *moneyRow) labelled(label Label, seen int) (placement, error) {
	switch {
	case label == Sale && t.Direction == bank.Out, label == Expense && t.Direction == bank.In:
		return placement{}, fault.Invalid("invalid_label", "transaction %d cannot be %s: sale is for money in, and expense for money out", t.ID, label)
	case t.Unallocated == 0:
		return placement{}, cmp.Or(t.checkVersion(seen), errFullyAllocated(t.ID))
	case len(t.Allocations) > 0:
		return placement{status: Matched, shares: t.Allocations, label: label}, nil
	}
	return placement{status: Unmatched, label: label}, nil
}

func errFullyAllocated(id int64) error {
	return fault.Conflict("fully_allocated", "all of transaction %d is on orders; unassign it first", id)
}
