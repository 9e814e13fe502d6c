package ledger

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// kindDue is the task that writes order.due for the orders whose time has come. It has no payload.
const kindDue = "ledger.due"

// watchDue arranges for order.due, if the order has a new due time that is still to come. One task serves all orders of one moment.
func (b *books) watchDue(o *orderRow) {
	if o.before != nil && sameTime(o.DueAt, o.before.DueAt) {
		return
	}
	if o.AwaitsDue = o.DueAt != nil && o.DueAt.After(b.now); o.AwaitsDue {
		b.drafts = append(b.drafts, queue.NewDraft(kindDue, struct{}{}).At(*o.DueAt).Once(fmt.Sprint("due:", o.DueAt.Unix())))
	}
}

const hasComeDue = `FROM tingting.orders WHERE awaits_due AND due_at <= now()`

func (l *Ledger) due(ctx context.Context, tasks []queue.Task) error {
	for {
		codes, err := store.ReadJSON[string](ctx, l.db, `SELECT to_json(code) `+hasComeDue+` ORDER BY due_at LIMIT $1`, snapshotsPerDispatch)
		if err != nil {
			return err
		}
		last := len(codes) < snapshotsPerDispatch
		_, err = l.change(ctx, ByMatching, func(b *books) error {
			if last {
				b.completes = tasks
			}
			_, err := b.read(ctx, question{asked: asked{codes: codes}})
			for _, order := range b.orders {
				if order.AwaitsDue && !order.DueAt.After(b.now) {
					order.AwaitsDue, order.cameDue = false, true
				}
			}
			return err
		})
		if err != nil || last {
			return err
		}
	}
}
