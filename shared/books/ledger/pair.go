package ledger

import (
	"context"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Pair says that a debit is the refund that was entered by hand. The debit takes the entry's place on its order, and the entry is ignored.
func (l *Ledger) Pair(ctx context.Context, actor Actor, target Target, entryID int64) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		entry, err := b.readTransaction(ctx, entryID)
		switch {
		case err != nil:
			return err
		case t.IsEntry() || t.Direction != bank.Out || entry.Gateway != string(Refund) || entry.Amount != t.Amount:
			return fault.Invalid("invalid_pair", "only a bank's debit and a refund entry of the same amount can be paired")
		case t.IsPairedWith(entry.Transaction):
			return nil
		case entry.Status != Matched:
			return fault.Conflict("settled_meanwhile", "the refund entry %d is on no order any more", entryID)
		}
		if err := t.checkVersion(target.Version); err != nil {
			return err
		}
		if err := b.readOrdersOf(ctx, t, entry); err != nil {
			return err
		}
		// Without a reason for review, each keeps its link only until it is next moved.
		t.Reason, t.EarlierReason, entry.Reason, entry.EarlierReason = "", "", "", ""
		b.move(t, entry.placement())
		b.move(entry, placement{status: Ignored})
		t.RelatedID, entry.RelatedID, t.StillOwed = entry.ID, t.ID, entry.StillOwed
		return b.decide(ctx, t, entry)
	})
}

// IsPairedWith reports whether t is a debit that has taken this refund entry's place, and neither has been moved since.
func (t Transaction) IsPairedWith(entry Transaction) bool {
	return t.Status == Matched && t.RelatedID == entry.ID &&
		entry.Gateway == string(Refund) && entry.Status == Ignored && entry.Reason == "" && entry.RelatedID == t.ID
}

// unpair does nothing unless t is paired. It then gives the entry its place back
// in the same commit, so that the order's sums never change.
func (b *books) unpair(ctx context.Context, t *moneyRow, target Target, debitBecomes Status) (paired bool, err error) {
	if t.Direction != bank.Out || t.RelatedID == 0 {
		return false, nil
	}
	entry, err := b.readTransaction(ctx, t.RelatedID)
	if err != nil || !t.IsPairedWith(entry.Transaction) {
		return false, err
	}
	if err := t.checkVersion(target.Version); err != nil {
		return true, err
	}
	if err := b.readOrdersOf(ctx, t); err != nil {
		return true, err
	}
	b.move(entry, t.placement())
	b.move(t, placement{status: debitBecomes})
	entry.StillOwed = t.StillOwed
	return true, b.decide(ctx, t, entry)
}
