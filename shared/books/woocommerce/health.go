package woocommerce

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

const maxTroubled = 50

// Health is what the last poll found, and the orders that need a person. Before the first poll it is zero.
type Health struct {
	CheckedAt    *time.Time // of the last poll that succeeded
	Failures     int        // polls in a row
	FailingSince *time.Time
	Problem      string
	Webhooks     []woocommerce.Webhook
	Troubled     []Troubled // the newest
	Seen         []Method   // on its orders
}

// Troubled is an order on which the two sides do not agree.
type Troubled struct {
	ID      int64
	Number  string
	Code    string // of our order, if there is one
	Trouble Trouble
}

// ReadHealth reads only our own database.
func ReadHealth() store.Reading[Health] {
	return store.Row(pgx.RowToStructByPos[Health], `
		SELECT checked_at, coalesce(failures, 0), failing_since, coalesce(problem, ''), coalesce(webhooks, '[]'), troubled,
		       (SELECT coalesce(json_agg(m ORDER BY id), '[]') FROM tingting.woo_methods m)
		FROM (
			SELECT coalesce(json_agg(t ORDER BY t.id DESC), '[]') AS troubled FROM (
				SELECT id, number, trouble, (SELECT code FROM tingting.orders WHERE reference = $1 || w.id) AS code
				FROM tingting.woo_orders w WHERE trouble <> '' ORDER BY id DESC LIMIT $2) t) orders
		LEFT JOIN tingting.woo_poll ON true`, referencePrefix, maxTroubled)
}
