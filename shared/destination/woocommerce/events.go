package woocommerce

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/ledger"
)

// Consume is the automation.Consumer that queues a task for each of the shop's
// orders that changes in our books, whatever the origin of the change.
func Consume(*pgx.Batch) func(context.Context, *automation.Dispatch) error {
	return func(_ context.Context, d *automation.Dispatch) error {
		var ids []int64
		for _, event := range d.Events {
			// A new order may have taken early money, or have been made for a buyer from a reading that is now old.
			if event.Type != ledger.OrderCreated && event.Type != ledger.OrderUpdated {
				continue
			}
			if id, ok := parseReference(event.Order.Reference); ok {
				ids = append(ids, id)
			}
		}
		slices.Sort(ids)
		d.Drafts = append(d.Drafts, Sync(slices.Compact(ids)...)...)
		return nil
	}
}
