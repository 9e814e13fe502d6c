package run

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
)

// QueueChores adds the hourly work to a pipeline. What is held gets a look. A run is kept
// as long as an event, counted from its start, and for as long as any of it still waits.
func QueueChores(batch *pgx.Batch) {
	batch.Queue(noJIT)
	batch.Queue(`
		DELETE FROM tingting.runs WHERE id = ANY (ARRAY(
			SELECT id FROM tingting.runs r
			WHERE start_at < now() - $1::interval AND state <> 'waiting'
			  AND NOT EXISTS (SELECT FROM tingting.run_actions WHERE run_id = r.id AND status = 'waiting')
			ORDER BY start_at LIMIT 20000))`, ledger.KeepEvents)
	queueLookAtHeld(batch)
}

// QueueErasure adds to an erasure's commit: the runs of its orders, and of their money, forget what they sent and were answered.
func QueueErasure(batch *pgx.Batch, erased ledger.Erased) {
	const runs = `ARRAY(
		SELECT id FROM tingting.runs WHERE order_code = ANY ($1::text[]) OR transaction_id IN (
			SELECT transaction_id FROM tingting.allocations a JOIN tingting.orders o ON o.id = a.order_id WHERE o.code = ANY ($1)))`
	const scrubbed = `tingting.without_details(to_jsonb(detail), $2::text[]) #>> '{}'`
	details := append([]string{}, erased.Details...)
	batch.Queue(`
		UPDATE tingting.run_actions SET sent = NULL, recipient = NULL, detail = `+scrubbed+`
		WHERE run_id = ANY (`+runs+`) OR recipient = ANY ($2)`, erased.Codes, details)
	batch.Queue(`UPDATE tingting.runs SET detail = `+scrubbed+` WHERE id = ANY (`+runs+`) AND detail <> ''`, erased.Codes, details)
}
