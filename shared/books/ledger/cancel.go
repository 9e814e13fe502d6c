package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
)

// CancelOrder ends an order. What it was paid stays on it until refunded, moved or kept.
func (l *Ledger) CancelOrder(ctx context.Context, actor Actor, code string, version int) (Order, error) {
	return l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		if order.Cancelled {
			return nil
		}
		if err := order.checkVersion(version); err != nil {
			return err
		}
		b.actedOnOrder = order
		b.setCancelled(order, true)
		return nil
	})
}

// ReopenOrder takes back a cancellation, and decides again on the money that came for the order meanwhile.
func (l *Ledger) ReopenOrder(ctx context.Context, actor Actor, code string, version int) (Order, error) {
	return l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		if !order.Cancelled {
			return nil
		}
		if err := order.checkVersion(version); err != nil {
			return err
		}
		b.actedOnOrder = order
		b.setCancelled(order, false)
		late, err := b.read(ctx, question{asked: asked{codes: []string{order.Code}}, inReview: true})
		if err != nil {
			return err
		}
		late = slices.DeleteFunc(late, func(t *moneyRow) bool { return t.Reason != CancelledOrder })
		for _, t := range late {
			t.Touched, t.EarlierReason = false, "" // a person who sent it back to review did so of a cancelled order
		}
		return b.decide(ctx, late...)
	})
}

// matchAgainForReopened leaves to the drainer the late money that this change has not seen.
func (b *books) matchAgainForReopened() {
	var codes []string
	for _, o := range b.orders {
		if o.before != nil && o.before.Cancelled && !o.Cancelled {
			codes = append(codes, o.Code)
		}
	}
	if len(codes) > 0 {
		b.more = append(b.more, func(batch *pgx.Batch) {
			batch.Queue(matchAgain+namesInReview+` AND t.review_reason = 'cancelled_order'`, codes)
		})
	}
}

// KeepMoney says that the shop keeps what a cancelled order holds now.
func (l *Ledger) KeepMoney(ctx context.Context, actor Actor, code string, version int) (Order, error) {
	return l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		if order.Kept > 0 && order.Holds() == 0 {
			return nil
		}
		if err := order.checkVersion(version); err != nil {
			return err
		}
		switch {
		case !order.Cancelled:
			return fault.Conflict("order_not_cancelled", "order %s is not cancelled, so its money is the shop's already", order.Code)
		case order.Paid == 0:
			return fault.Conflict("nothing_to_keep", "order %s holds no money; assign what came for it first", order.Code)
		}
		b.actedOnOrder = order
		b.setKept(order, order.Paid)
		return nil
	})
}

func (b *books) setKept(o *orderRow, kept int64) {
	b.acts = append(b.acts, Act{Actor: b.actor, Act: "keep", OrderCode: o.Code, Amount: max(kept-o.Kept, o.Kept-kept)})
	o.Kept = kept
}

func (b *books) setCancelled(o *orderRow, cancelled bool) {
	act := "reopen"
	if cancelled {
		act = "cancel"
	}
	b.acts = append(b.acts, Act{Actor: b.actor, Act: act, OrderCode: o.Code})
	o.Cancelled, o.Kept = cancelled, 0
	o.touch()
	o.recount()
}

func errCancelled(order *orderRow) error {
	return fault.Conflict("order_cancelled", "order %s is cancelled", order.Code)
}
