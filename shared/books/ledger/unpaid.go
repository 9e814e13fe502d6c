package ledger

import (
	"context"
	"errors"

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

// CancelUnpaid cancels each of the orders that has no money. The caller has seen that
// none of the waiting money is for them. It returns those that are cancelled afterwards, now or earlier.
func (l *Ledger) CancelUnpaid(ctx context.Context, actor Actor, seen WaitingMoney, codes ...string) (cancelled []string, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		now, err := ReadWaitingMoney().From(ctx, l.db)
		if err != nil {
			return err
		}
		if now != seen {
			return ErrMoneyCame
		}
		if _, err := b.read(ctx, question{asked: asked{codes: codes}}); err != nil {
			return err
		}
		cancelled = nil
		for _, order := range b.sortedOrders() {
			if !order.Cancelled && len(order.money) == 0 {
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
	return cancelled, err
}
