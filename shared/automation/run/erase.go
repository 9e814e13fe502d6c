package run

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
)

// QueueErasure adds to an erasure's commit: the runs of its orders, and of their money, forget what they sent and were
// answered. The shop's own events that made those orders are cleared, and others that name the customer lose the details.
// A run that has ended on such an event gives up its key, so that nobody retries it on what is left.
func QueueErasure(batch *pgx.Batch, erased ledger.Erased) {
	const makers = `ARRAY(SELECT event_id FROM tingting.runs WHERE data IS NOT NULL AND id = ANY (ARRAY(SELECT run_id FROM tingting.run_actions WHERE made = ANY ($1::text[]))))`
	batch.Queue(`SELECT tingting.clear_events(`+makers+`)`, erased.Codes)
	batch.Queue(`
		WITH erased AS (
			UPDATE tingting.runs
			SET detail = tingting.without_details(to_jsonb(detail), $2::text[]) #>> '{}',
			    key = CASE WHEN data IS NULL OR look_at IS NOT NULL OR EXISTS (SELECT FROM tingting.run_actions WHERE run_id = runs.id AND status = 'waiting') THEN key END,
			    data = CASE WHEN event_id = ANY (`+makers+`) THEN '{}' ELSE tingting.without_details(data::jsonb, $2)::json END
			WHERE order_code = ANY ($1) OR customer_code = ANY ($4::text[]) OR event_id = ANY (`+makers+`)
			   OR transaction_id IN (SELECT transaction_id FROM tingting.allocations a JOIN tingting.orders o ON o.id = a.order_id WHERE o.code = ANY ($1))
			   OR transaction_id IN (SELECT id FROM tingting.transactions WHERE customer_code = ANY ($4))
			   OR CASE WHEN EXISTS (SELECT FROM unnest($3::text[]) contact WHERE strpos(data::text, contact) > 0)
			           THEN tingting.without_details(data::jsonb, $3) <> data::jsonb END
			RETURNING id)
		UPDATE tingting.run_actions SET sent = NULL, recipient = NULL, corrections = NULL, detail = tingting.without_details(to_jsonb(detail), $2) #>> '{}'
		WHERE run_id = ANY (ARRAY(SELECT id FROM erased)) OR recipient = ANY ($2) OR made = ANY ($1)`,
		erased.Codes, append([]string{}, erased.Details...), append([]string{}, erased.Contacts...), erased.Customers)
}
