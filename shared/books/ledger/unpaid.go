package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// WaitingMoney tells whether the money in that no order has yet is still the same.
type WaitingMoney struct {
	// Pending says that money has come which is not matched yet. It may be for any order.
	Pending bool
	Stamp   string
}

const waitingMoney = `
	SELECT EXISTS (SELECT FROM tingting.transactions WHERE status = 'pending' AND direction = 'in') AS pending,
	       (SELECT concat_ws(' ', count(*), sum(id), sum(version)) FROM tingting.transactions WHERE waits AND direction = 'in') AS stamp`

// ReadWaitingMoney goes before the reading of orders, so that money which is matched meanwhile shows in one or the other.
func ReadWaitingMoney() store.Reading[WaitingMoney] {
	return store.Row(pgx.RowToStructByPos[WaitingMoney], waitingMoney)
}

// ErrMoneyCame is returned by CancelUnpaid if the money that waits is no longer what was seen. Look at it again.
var ErrMoneyCame = errors.New("money has come or moved meanwhile")

// CancelUnpaid cancels each of the orders that has no money, unless it has been reopened since that was
// decided. The caller has seen that none of the waiting money is for them. It returns those that are
// cancelled afterwards, now or earlier, and those that were reopened.
func (l *Ledger) CancelUnpaid(ctx context.Context, actor Actor, seen WaitingMoney, decided map[string]time.Time) (cancelled, reopened []string, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		var now WaitingMoney
		batch := &pgx.Batch{}
		ReadWaitingMoney().In(batch, &now)
		if err := b.db.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		if now != seen {
			return ErrMoneyCame
		}
		if _, err := b.read(ctx, question{asked: asked{codes: slices.Collect(maps.Keys(decided))}}); err != nil {
			return err
		}
		reopened, err = store.ReadJSON[string](ctx, b.db, `
			SELECT to_json(key) FROM json_each_text($1::json) WHERE EXISTS (
				SELECT FROM tingting.audit_log
				WHERE order_id = (SELECT id FROM tingting.orders WHERE code = key) AND act = 'reopen' AND at > value::timestamptz)`, encode(decided))
		if err != nil {
			return err
		}
		cancelled = nil
		for _, order := range b.sortedOrders() {
			if _, asked := decided[order.Code]; !asked {
				continue // a customer's orders are read together
			}
			if !order.Cancelled && len(order.money) == 0 && !slices.Contains(reopened, order.Code) {
				b.setCancelled(order, true)
			}
			if order.Cancelled {
				cancelled = append(cancelled, order.Code)
			}
		}
		b.more = append(b.more, func(batch *pgx.Batch) {
			batch.Queue(`SELECT tingting.expect_unchanged(NOT pending AND stamp = $1) FROM (`+waitingMoney+`) x`, seen.Stamp)
		})
		return nil
	})
	return cancelled, reopened, err
}
