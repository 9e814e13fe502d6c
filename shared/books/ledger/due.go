package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// kindDue is the task that writes order.due for the orders whose time has come. It has no payload.
const kindDue = "ledger.due"

// watchDue has the order await order.due, if it has a new due time that is still to come.
func (b *books) watchDue(o *orderRow) {
	if o.hasNewDueTime() {
		o.AwaitsDue = o.DueAt != nil && o.DueAt.After(b.now)
	}
}

func (o *orderRow) hasNewDueTime() bool { return o.before == nil || !sameTime(o.DueAt, o.before.DueAt) }

// dueTasks has one task for all the orders of one moment.
func (c changes) dueTasks() (tasks []queue.Draft) {
	drafted := map[int64]bool{}
	for _, o := range slices.Concat(c.newOrders, c.orders) {
		if o.AwaitsDue && o.hasNewDueTime() && !drafted[o.DueAt.Unix()] {
			drafted[o.DueAt.Unix()] = true
			tasks = append(tasks, queue.NewDraft(kindDue, struct{}{}).At(*o.DueAt).Once(fmt.Sprint("due:", o.DueAt.Unix())))
		}
	}
	return tasks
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
