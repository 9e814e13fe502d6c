package find

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/restored"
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

// LikelyMoney is what may be an order's payment: a transfer that waits for a person, or else too much money on a sibling order or customer.
type LikelyMoney struct {
	TransactionID int64  `json:"transaction_id,omitempty"`
	SiblingCode   string `json:"order_code,omitempty"`
	CustomerCode  string `json:"customer_code,omitempty"`
	// SaleID is a counter sale of the order's sum. It is the weakest doubt, and comes only with no other.
	SaleID int64 `json:"-"`
}

// salesOfItsSum finds, for each of the orders, a transfer of just what it asks for that became a counter sale with no person's word.
const salesOfItsSum = `
	WITH sale AS MATERIALIZED (
		SELECT amount, max(id) AS id, max(created_at) AS came_at FROM tingting.transactions
		WHERE label = 'sale' AND booked_at >= $3::timestamptz - interval '1 day' AND NOT touched GROUP BY amount)
	SELECT json_build_object('code', o.code, 'id', sale.id)
	FROM unnest($1::text[], $2::timestamptz[]) AS asked (code, since) JOIN tingting.orders o ON o.code = asked.code
	JOIN sale ON sale.amount IN (o.owed, o.deposit - o.paid) AND sale.came_at >= asked.since
	WHERE o.customer_code IS NULL`

// overpaidSiblings finds, for each of the orders, another with the same phone that has had nine tenths of
// what this one asks for, beyond its own amount or, while it is not paid in full, beyond its deposit.
const overpaidSiblings = `
	SELECT json_build_array(o.code, other.code) FROM tingting.orders o JOIN tingting.orders other ON other.customer_phone = o.customer_phone
	WHERE o.code = ANY ($1::text[]) AND o.customer_phone <> '' AND other.id <> o.id
	  AND other.updated_at >= ($2::timestamptz[])[array_position($1, o.code)]
	  AND CASE WHEN other.status = 'overpaid' THEN other.paid - other.amount WHEN other.status = 'deposited' THEN other.paid - other.deposit END
	      >= ` + mostOfWhatItAsks

const mostOfWhatItAsks = `0.9 * CASE WHEN o.paid < o.deposit THEN least(o.deposit - o.paid, o.owed) ELSE o.owed END`

// siblingsInCredit is overpaidSiblings for another customer with the same phone, whose orders keep no surplus.
// What they have had too much of, since the order could be paid, is their credit and what they have paid ahead.
const siblingsInCredit = `
	SELECT json_build_array(o.code, sibling.code)
	FROM unnest($1::text[], $2::timestamptz[]) AS asked (code, since) JOIN tingting.orders o ON o.code = asked.code
	JOIN (SELECT code, phone FROM tingting.customers
	      UNION SELECT customer_code, customer_phone FROM tingting.orders
	            WHERE customer_code IS NOT NULL AND customer_phone <> '' AND customer_phone = ANY (ARRAY(SELECT customer_phone FROM tingting.orders WHERE code = ANY ($1)))
	     ) sibling ON sibling.phone = o.customer_phone
	WHERE o.customer_phone <> '' AND sibling.code IS DISTINCT FROM o.customer_code AND (
		SELECT least(sum(t.amount - t.allocated), (` + creditOfSibling + `)) + sum((` + paidAhead + `))
		FROM tingting.transactions t WHERE t.customer_code = sibling.code AND t.direction = 'in' AND t.created_at >= asked.since
	) >= ` + mostOfWhatItAsks

const creditOfSibling = `
	SELECT coalesce(sum(CASE direction WHEN 'in' THEN amount - allocated ELSE allocated - amount END), 0)
	FROM tingting.transactions WHERE customer_code = sibling.code AND allocated < amount`

// paidAhead is what the transaction t gave to bills that it was hardly meant for: those that were made after it came, and those
// that are due after both it and the order o, behind a bill that it paid too or that was still to come due. A bill in its memo is meant.
const paidAhead = `
	SELECT coalesce(sum(a.amount), 0) FROM tingting.allocations a JOIN tingting.orders bill ON bill.id = a.order_id
	WHERE a.transaction_id = t.id AND bill.customer_code = sibling.code AND bill.code <> ALL (t.named) AND (
		bill.created_at > t.created_at
		OR date_trunc('day', coalesce(bill.due_at, 'infinity'), 'Asia/Ho_Chi_Minh') > greatest(o.due_at, t.created_at) AND EXISTS (
			SELECT FROM tingting.orders sooner
			WHERE sooner.customer_code = sibling.code AND NOT sooner.cancelled AND sooner.due_at < coalesce(bill.due_at, 'infinity')
			  AND (sooner.due_at > t.created_at OR sooner.id IN (SELECT order_id FROM tingting.allocations WHERE transaction_id = t.id))))`

// LikelyPaid returns, by code, those orders whose customer may well have paid:
// money that waits for a person names or suggests the order, a sibling has its money, or a counter sale has its sum.
func LikelyPaid(ctx context.Context, books *ledger.Ledger, restore restored.Last, orders ...ledger.Order) (map[string]LikelyMoney, error) {
	likely := map[string]LikelyMoney{}
	if len(orders) == 0 {
		return likely, nil
	}
	var codes []string
	var payable []time.Time
	for _, o := range orders {
		codes, payable = append(codes, o.Code), append(payable, payableSince(o, restore))
	}
	since := slices.MinFunc(payable, time.Time.Compare)
	var waiting []waitingTransfer
	batch := &pgx.Batch{}
	store.QueueJSON(batch, func(t waitingTransfer) { waiting = append(waiting, t) }, `
		SELECT json_build_object('id', id, 'direction', direction, 'memo', memo, 'unallocated', amount - allocated, 'named', named, 'came_at', created_at)
		FROM tingting.transactions WHERE waits AND direction = 'in' AND (created_at >= $1 OR status = 'review' AND named && $2::text[])`, since, codes)
	if books.CounterSalesUpTo() > 0 {
		type sale struct {
			Code string
			ID   int64
		}
		store.QueueJSON(batch, func(s sale) { likely[s.Code] = LikelyMoney{SaleID: s.ID} }, salesOfItsSum, codes, payable, since)
	}
	store.QueueJSON(batch, func(pair [2]string) { likely[pair[0]] = LikelyMoney{SiblingCode: pair[1]} }, overpaidSiblings, codes, payable)
	store.QueueJSON(batch, func(pair [2]string) { likely[pair[0]] = LikelyMoney{CustomerCode: pair[1]} }, siblingsInCredit, codes, payable)
	var recovered Recovered
	mayBeRemade := func(o ledger.Order) bool { return restore.WhileHeld(o.CreatedAt) }
	if slices.ContainsFunc(orders, mayBeRemade) {
		RecoveredMoney().In(batch, &recovered)
	}
	if err := books.DB().SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	// An order that is made again may have a new code, so that nothing in its deposit points to it.
	for _, o := range orders {
		if recovered.Count > 0 && mayBeRemade(o) {
			likely[o.Code] = LikelyMoney{TransactionID: recovered.FirstID}
		}
	}

	// A shop can have thousands of transfers that wait, so only those that hold a clue are looked up.
	var pointing []ledger.Transaction
	var cameAt []time.Time
	for _, t := range waiting {
		for _, code := range t.Named {
			likely[code] = LikelyMoney{TransactionID: t.ID}
		}
		read := readMemo(books, t.Memo)
		// A phone is too weak a clue for a suggestion when it has many orders, yet one of them has been paid.
		for i, o := range orders {
			if slices.Contains(read.phrases, o.Customer.Phone) && !t.CameAt.Before(payable[i]) {
				likely[o.Code] = LikelyMoney{TransactionID: t.ID}
			}
		}
		if len(t.Named) > 0 || slices.ContainsFunc(orders, func(o ledger.Order) bool { return read.pointsTo(o) || owesExactly(o, t.Transaction) }) {
			pointing, cameAt = append(pointing, t.Transaction), append(cameAt, t.CameAt)
		}
	}
	suggested, err := Suggestions(ctx, books, pointing...)
	for i := range suggested {
		for _, s := range suggested[i] {
			if !cameAt[i].Before(payableSince(s.Order, restore)) {
				likely[s.Code] = LikelyMoney{TransactionID: pointing[i].ID}
			}
		}
	}
	return likely, err
}

// payableSince is when an order's money can first have come. One that may be made again after a restore is older than it looks.
func payableSince(o ledger.Order, restore restored.Last) time.Time {
	if restore.MayBeRedone(o.CreatedAt) && restore.WholeUntil.Before(o.PlacedAt) {
		return restore.WholeUntil
	}
	return o.PlacedAt
}

// pointsTo is true of every order that a suggestion by the memo could be.
func (m memoClues) pointsTo(o ledger.Order) bool {
	return slices.Contains(m.codes, o.Code) || slices.Contains(m.nearCodes, o.Code) ||
		slices.ContainsFunc(m.fragments, func(start string) bool { return strings.HasPrefix(o.Code, start) }) ||
		slices.ContainsFunc(append(o.ReferenceClues(), o.Customer.Phone, memo.Compact(o.Customer.Name)), func(clue string) bool { return slices.Contains(m.phrases, clue) })
}
