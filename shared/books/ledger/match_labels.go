package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// The labels that the matching gives by itself. Like its allocations, they last
// only until it decides again, so an order that is named later still gets its money.

// ownMoveWithin is how far apart the two sides of a move between the shop's accounts may be booked.
const ownMoveWithin = 10 * time.Minute

// otherSides selects the ids that looksLikeOwnMove could join to the transactions $1. It may select
// more. The first branch walks only the debits, so that a sale of many like transfers reads none of them.
const otherSides = `
	WITH me AS (
		SELECT direction, array_agg(DISTINCT amount) AS amounts,
		       min(booked_at) - interval '25 hours' AS since, max(booked_until) + interval '1 hour' AS until
		FROM tingting.transactions WHERE id = ANY ($1::bigint[]) AND account <> '' GROUP BY direction, date_trunc('day', booked_at)
	)
	SELECT unnest(ARRAY(SELECT id FROM tingting.transactions WHERE direction = 'out' AND booked_at BETWEEN since AND until AND amount = ANY (amounts)))
	FROM me WHERE direction = 'in'
	UNION ALL
	SELECT unnest(ARRAY(SELECT id FROM tingting.transactions WHERE direction = 'in' AND booked_at BETWEEN since AND until AND amount = ANY (amounts)))
	FROM me WHERE direction = 'out'`

// looksLikeOwnMove reports whether money seems to have left one account and reached another.
func looksLikeOwnMove(a, b *moneyRow) bool {
	if a.Direction == b.Direction || a.Amount != b.Amount || sameAccount(a, b) || timeBetween(a, b) > ownMoveWithin {
		return false
	}
	words := memo.Compact(a.Memo)
	return words != "" && words == memo.Compact(b.Memo) || a.ReferenceKey != "" && a.ReferenceKey == b.ReferenceKey
}

// isStray reports whether the matching has found no order for it, and no doubt: so it is real, and on one of the shop's accounts.
func (t *moneyRow) isStray() bool { return t.Status == Unmatched && len(t.Named) == 0 }

// labelOwnMoves labels both sides of each move between the shop's accounts, the closest first.
// A person may have called one side private already.
func labelOwnMoves(money []*moneyRow) {
	sides := map[bank.Direction][]*moneyRow{}
	for _, t := range slices.SortedFunc(slices.Values(money), inBookingOrder) {
		if t.isStray() && (!t.Touched || t.Label == Private) {
			sides[t.Direction] = append(sides[t.Direction], t)
		}
	}
	type move struct{ debit, credit *moneyRow }
	var moves []move
	for _, debit := range sides[bank.Out] {
		for _, credit := range sides[bank.In] {
			if looksLikeOwnMove(debit, credit) {
				moves = append(moves, move{debit, credit})
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int {
		return cmp.Compare(timeBetween(a.debit, a.credit), timeBetween(b.debit, b.credit))
	})
	taken := map[*moneyRow]bool{}
	label := func(t, other *moneyRow) {
		if taken[t] = true; !t.Touched {
			t.Label, t.RelatedID = Private, other.ID
		}
	}
	for _, m := range moves {
		if !taken[m.debit] && !taken[m.credit] {
			label(m.debit, m.credit)
			label(m.credit, m.debit)
		}
	}
}

// CounterSales says which money is a sale by itself.
type CounterSales struct {
	UpTo int64 // zero: none is
	// Clued says of each transfer whether more than its amount points to an order.
	Clued func(context.Context, *Ledger, store.Pipeline, []Transaction) ([]bool, error)
}

func (b *books) labelCounterSales(ctx context.Context, money []*moneyRow) error {
	var small []Transaction
	for _, t := range money {
		switch {
		case t.Touched, !t.isStray(), t.Label != "", t.Direction == bank.Out:
		case t.before.Label == Sale:
			t.Label = Sale // it was when it came, whatever the setting and the orders are now
		case t.BookedAt.Before(b.restore.NoticedAt): // the order that it points to may have been lost
		case t.Amount <= b.options.CounterSales.UpTo:
			small = append(small, t.Transaction)
		}
	}
	if len(small) == 0 {
		return nil
	}
	clued, err := b.options.CounterSales.Clued(ctx, b.Ledger, b.db, small)
	if err != nil {
		return err
	}
	for i, t := range small {
		if !clued[i] {
			b.money[t.ID].Label = Sale
		}
	}
	return nil
}

// CounterSalesUpTo is the largest transfer that can be a sale by itself, or zero.
func (l *Ledger) CounterSalesUpTo() int64 { return l.options.CounterSales.UpTo }
