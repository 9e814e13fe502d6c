package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

const (
	// firstLookBack is short, so that a shop's years of abandoned orders start no rules.
	// A method that is newly ticked looks back as far.
	firstLookBack = 24 * time.Hour
	// No webhook or list tells of an order that is deleted for good, so open orders are read again this often,
	recheckAfter = 24 * time.Hour
	// and at most this many in one poll.
	maxRechecks = 100
	saveTimeout = 5 * time.Second
)

// Polled is what came of a poll.
type Polled struct {
	Queued  int   // orders
	Failure error // the shop's; it has been stored
}

// Poll queues a task for each order that has changed in the shop, since its
// webhooks are never retried, and looks at the webhooks. A poll that is cut
// short keeps its place. It costs two round trips to the database, however many
// orders have changed. Its error is the database's.
func (s *Shop) Poll(ctx context.Context) (Polled, error) {
	var after time.Time
	var ids []int64
	err := s.db.QueryRow(ctx, `
		WITH first AS (
			INSERT INTO tingting.woo_poll (changed_after) VALUES (now() - $1::interval)
			ON CONFLICT DO NOTHING RETURNING changed_after)
		SELECT coalesce((SELECT CASE WHEN methods @> $4::text[] THEN changed_after ELSE least(changed_after, now() - $1::interval) END
		                 FROM tingting.woo_poll), now() - $1::interval),
		       ARRAY(SELECT id FROM tingting.woo_orders WHERE open AND read_at < now() - $2::interval ORDER BY read_at LIMIT $3)`,
		firstLookBack, recheckAfter, maxRechecks, []string(s.methods)).Scan(&after, &ids)
	if err != nil {
		return Polled{}, fmt.Errorf("read the poll's place: %w", err)
	}

	pages := 0
	cause := s.client.Changed(ctx, after, func(page woocommerce.Changes) {
		ids, after, pages = append(ids, page.IDs...), page.Next, pages+1
	})
	if pages == 0 {
		ids = nil // they would pile up, an hour's at a time, while the shop is down
	}
	var webhooks []woocommerce.Webhook
	if cause == nil {
		webhooks, cause = s.Webhooks(ctx)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return Polled{}, ctx.Err() // we are stopping; the shop is not to blame
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	// The time for the shop may be used up, and what was listed must still be kept.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	if err := s.savePoll(ctx, after, ids, webhooks, cause); err != nil {
		return Polled{}, fmt.Errorf("save the poll: %w", err)
	}
	return Polled{len(ids), cause}, nil
}

func (s *Shop) savePoll(ctx context.Context, after time.Time, ids []int64, webhooks []woocommerce.Webhook, cause error) error {
	batch := &pgx.Batch{}
	if err := queue.AddTo(batch, Sync(ids...)...); err != nil {
		return err
	}
	batch.Queue(`UPDATE tingting.woo_poll SET methods = $1::text[] WHERE methods <> $1::text[]`, []string(s.methods))
	if cause == nil {
		batch.Queue(`
			UPDATE tingting.woo_poll
			SET changed_after = $1, checked_at = now(), failures = 0, failing_since = NULL, problem = '', webhooks = $2`, after, webhooks)
	} else {
		batch.Queue(`
			UPDATE tingting.woo_poll
			SET changed_after = $1, failures = failures + 1, failing_since = coalesce(failing_since, now()), problem = $2`, after, cause.Error())
	}
	return s.db.SendBatch(ctx, batch).Close()
}
