package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// Doubts is the money that may yet reach some orders.
type Doubts struct {
	// Pending says that money has come which is not matched yet. It may be for any order.
	Pending bool `json:"pending"`
	// InReview are those of the orders that a transfer in review names.
	InReview []string `json:"in_review"`
}

// doubts selects the fields of Doubts for the codes $1.
const doubts = `
	SELECT EXISTS (SELECT FROM tingting.transactions WHERE status = 'pending' AND direction = 'in') AS pending,
	       ARRAY(SELECT DISTINCT code FROM tingting.transactions, unnest(named) AS code
	             WHERE status = 'review' AND direction = 'in' AND named && $1::text[] AND code = ANY ($1::text[]) ORDER BY code) AS in_review`

func queueDoubts(batch *pgx.Batch, into *Doubts, codes []string) {
	store.QueueJSON(batch, func(found Doubts) { *into = found }, `SELECT to_json(x) FROM (`+doubts+`) x`, codes)
}

// OrdersWithDoubts returns those of the orders that exist, and the doubts about
// them, in one round trip. The doubts are read first, so that money which is
// matched meanwhile shows in one or the other.
func (l *Ledger) OrdersWithDoubts(ctx context.Context, codes ...string) (orders []Order, d Doubts, err error) {
	batch := &pgx.Batch{}
	queueDoubts(batch, &d, codes)
	store.QueueJSON(batch, func(order Order) { orders = append(orders, l.Show(order)) }, ordersByCode, codes)
	err = l.db.SendBatch(ctx, batch).Close()
	return orders, d, err
}

// ErrMoneyPending is returned by CancelUnpaid while money is still to be matched. Try again shortly.
var ErrMoneyPending = fault.Unavailable("money_pending", "money has come that is not matched yet")

// CancelUnpaid cancels each of the orders for which no money has come or waits
// in review. It returns those that are cancelled afterwards, now or earlier.
func (l *Ledger) CancelUnpaid(ctx context.Context, actor Actor, codes ...string) (cancelled []string, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		var d Doubts
		if _, err := b.read(ctx, question{asked: asked{codes: codes}, doubts: &d}); err != nil {
			return err
		}
		if d.Pending {
			return ErrMoneyPending
		}
		cancelled = nil
		var now []string
		for _, order := range b.sortedOrders() {
			if !order.Cancelled && len(order.money) == 0 && !slices.Contains(d.InReview, order.Code) {
				b.setCancelled(order, true)
				now = append(now, order.Code)
			}
			if order.Cancelled {
				cancelled = append(cancelled, order.Code)
			}
		}
		if len(now) > 0 {
			b.more = append(b.more, func(batch *pgx.Batch) {
				batch.Queue(`SELECT tingting.expect_unchanged(NOT pending AND in_review = '{}') FROM (`+doubts+`) x`, now)
			})
		}
		return nil
	})
	return cancelled, err
}
