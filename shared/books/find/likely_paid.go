package find

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// waitingTransfer is as much of a transaction as says whether it may point to an order.
type waitingTransfer struct {
	ledger.Transaction
	Named  []string  `json:"named"`
	CameAt time.Time `json:"came_at"`
}

// LikelyPaid returns the codes of those orders whose customer may well have paid:
// money that waits for a person names or suggests the order, or another order with
// the same phone has been overpaid by what this one owes.
func LikelyPaid(ctx context.Context, books *ledger.Ledger, orders ...ledger.Order) (map[string]bool, error) {
	likely := map[string]bool{}
	if len(orders) == 0 {
		return likely, nil
	}
	var codes []string
	since := orders[0].PlacedAt
	for _, o := range orders {
		if codes = append(codes, o.Code); o.PlacedAt.Before(since) {
			since = o.PlacedAt
		}
	}
	var waiting []waitingTransfer
	batch := &pgx.Batch{}
	store.QueueJSON(batch, func(t waitingTransfer) { waiting = append(waiting, t) }, `
		SELECT json_build_object('id', id, 'direction', direction, 'memo', memo, 'unallocated', amount - allocated, 'named', named, 'came_at', created_at)
		FROM tingting.transactions WHERE waits AND direction = 'in' AND (created_at >= $1 OR status = 'review' AND named && $2::text[])`, since, codes)
	store.QueueJSON(batch, func(code string) { likely[code] = true }, `
		SELECT to_json(o.code) FROM tingting.orders o JOIN tingting.orders other ON other.customer_phone = o.customer_phone
		WHERE o.code = ANY ($1::text[]) AND o.customer_phone <> '' AND other.status = 'overpaid' AND other.updated_at >= o.placed_at
		  AND other.paid - other.amount >= CASE WHEN o.paid < o.deposit THEN least(o.deposit - o.paid, o.owed) ELSE o.owed END`, codes)
	if err := books.DB().SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}

	// A shop can have thousands of transfers that wait, so only those that hold a clue are looked up.
	var pointing []ledger.Transaction
	var cameAt []time.Time
	for _, t := range waiting {
		for _, code := range t.Named {
			likely[code] = true
		}
		read := readMemo(books, t.Memo)
		if len(t.Named) > 0 || slices.ContainsFunc(orders, func(o ledger.Order) bool { return read.pointsTo(o) || owesExactly(o, t.Transaction) }) {
			pointing, cameAt = append(pointing, t.Transaction), append(cameAt, t.CameAt)
		}
	}
	suggested, err := Suggestions(ctx, books, pointing...)
	for i := range suggested {
		for _, s := range suggested[i] {
			likely[s.Code] = likely[s.Code] || !cameAt[i].Before(s.PlacedAt)
		}
	}
	return likely, err
}

// pointsTo is true of every order that a suggestion by the memo could be.
func (m memoClues) pointsTo(o ledger.Order) bool {
	return slices.Contains(m.codes, o.Code) || slices.Contains(m.nearCodes, o.Code) ||
		slices.ContainsFunc(m.fragments, func(start string) bool { return strings.HasPrefix(o.Code, start) }) ||
		slices.ContainsFunc(append(o.ReferenceClues(), o.Customer.Phone, memo.Compact(o.Customer.Name)), func(clue string) bool { return slices.Contains(m.phrases, clue) })
}
