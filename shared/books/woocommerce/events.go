package woocommerce

import (
	"slices"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// Follow drafts a task for each of the shop's orders that has changed in our books, whatever the origin of the change.
func Follow(events []ledger.Event) []queue.Draft {
	var ids []int64
	for _, event := range events {
		// A new order may have taken early money, or have been made for a buyer from a reading that is now old.
		if event.Type != ledger.OrderCreated && event.Type != ledger.OrderUpdated {
			continue
		}
		if id, ok := parseReference(event.Order.Reference); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return Sync(slices.Compact(ids)...)
}
