package woocommerce

import (
	"context"
	"strconv"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/queue"
)

// Source is the shop's name in the spool.
const Source = "woocommerce"

// Inbox takes what the shop's webhooks say: that an order has changed.
type Inbox struct {
	DB    *store.DB
	Spool *intake.Spool
	Wake  func(context.Context)
}

// Receive queues an order's task, or spools its id. The customer's details go to neither.
func (in Inbox) Receive(ctx context.Context, id int64) error {
	queued := false
	err := in.Spool.CommitOrKeep(ctx, Source, strconv.AppendInt(nil, id, 10), func(ctx context.Context) error {
		err := queue.Add(ctx, in.DB, Sync(id)...)
		queued = err == nil
		return err
	})
	if queued {
		in.Wake(ctx)
	}
	return err
}

// Replay is the intake.Reader of what Receive has spooled.
func (in Inbox) Replay(ctx context.Context, entries []intake.Entry) error {
	var ids []int64
	for _, entry := range entries {
		id, err := strconv.ParseInt(string(entry.Body), 10, 64)
		if err != nil {
			return fault.Invalid("unreadable_entry", "the spooled entry is not the id of a WooCommerce order")
		}
		ids = append(ids, id)
	}
	return queue.Add(ctx, in.DB, Sync(ids...)...)
}
