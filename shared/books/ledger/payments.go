package ledger

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// Money is new to an order once. A transaction that comes back to it is not new,
// and nor is a copy that takes another's place: it stands for that other.

// paidBy selects the field paid_by of the order o.
const paidBy = `(SELECT json_object_agg(transaction_id, coalesce(stands_for, transaction_id)) FROM tingting.allocations WHERE order_id = o.id)`

// wasOnOrder picks the transactions t of which the order o has had a share, and has none now.
const wasOnOrder = `t.id = ANY (ARRAY(
	SELECT transaction_id FROM tingting.allocations WHERE order_id = o.id GROUP BY transaction_id HAVING sum(amount) = 0))`

// notePayments adds the transactions that have their first share of the order to its PaidBy.
func (o *orderRow) notePayments() {
	for _, t := range o.money {
		if t.ShareOf(o.Code) == 0 || o.PaidBy[t.ID] != 0 {
			continue
		}
		o.PaidBy = maps.Clone(o.PaidBy) // the row as it was read keeps its own
		if o.PaidBy == nil {
			o.PaidBy = map[int64]int64{}
		}
		o.PaidBy[t.ID] = o.paymentFor(t)
	}
}

// paymentFor returns the payment that has left the order and that t is a copy of, or else t's own id.
func (o *orderRow) paymentFor(t *moneyRow) int64 {
	for _, earlier := range slices.Concat(o.former, o.money) {
		payment := o.PaidBy[earlier.ID]
		counts := func(other *moneyRow) bool { return o.PaidBy[other.ID] == payment && other.ShareOf(o.Code) > 0 }
		if payment != 0 && !slices.ContainsFunc(o.money, counts) && likenessOf(t, earlier) != unlike {
			return payment
		}
	}
	return t.ID
}

// isNew reports whether this change has given the order money that it has never had.
func (o *orderRow) isNew(t *moneyRow) bool {
	return o.PaidBy[t.ID] == t.ID && (o.before == nil || o.before.PaidBy[t.ID] == 0)
}

// PaidOrder is an order that knows its payments through every correction.
type PaidOrder struct {
	Order
	PaidBy map[int64]int64 `json:"paid_by"`
	// RandomCode is true if the shop gave it neither a reference nor a code, so that no earlier order can have had its pay link.
	RandomCode bool `json:"random_code"`
}

// Payment returns the transaction that now counts for a payment: itself, or the
// copy that has taken its place. It is nil if that money has left the order.
func (o PaidOrder) Payment(transactionID int64) *Transaction {
	for i, t := range o.Transactions {
		if o.PaidBy[t.ID] == o.PaidBy[transactionID] {
			return &o.Transactions[i]
		}
	}
	return nil
}

// QueuePaidOrders adds to a pipeline the reading of those of the orders that exist.
func (l *Ledger) QueuePaidOrders(batch *pgx.Batch, take func(PaidOrder), codes ...string) {
	store.QueueJSON(batch, func(o PaidOrder) { take(PaidOrder{l.Show(o.Order), o.PaidBy, o.RandomCode}) }, `
		SELECT to_json(x) FROM (SELECT `+WholeOrderFields+`, `+paidBy+` AS paid_by, o.generated AND o.reference = o.code AS random_code
		                        FROM tingting.orders o WHERE code = ANY ($1::text[])) x`, codes)
}
