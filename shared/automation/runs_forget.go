package automation

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
)

// QueueRunChores adds the hourly pruning to a pipeline. A run is kept as long as an
// event, counted from its start, and for as long as any of it still waits.
func QueueRunChores(batch *pgx.Batch) {
	batch.Queue(noJIT)
	batch.Queue(`
		WITH pruned AS (
			DELETE FROM tingting.runs WHERE id = ANY (ARRAY(
				SELECT id FROM tingting.runs r
				WHERE start_at < now() - $1::interval AND state <> 'waiting'
				  AND NOT EXISTS (SELECT FROM tingting.action_states WHERE run_key = r.key AND status = 'waiting')
				ORDER BY start_at LIMIT 20000))
			RETURNING key)
		DELETE FROM tingting.task_queue
		WHERE id = ANY (ARRAY(SELECT task_id FROM tingting.action_states WHERE run_key = ANY (ARRAY(SELECT key FROM pruned)))) AND status = 'failed'`,
		ledger.KeepEvents)
	// A message's row must outlast any task that could send it again.
	batch.Queue(`
		DELETE FROM tingting.zalo_sends z WHERE created_at < now() - $1::interval
		  AND NOT EXISTS (SELECT FROM tingting.task_queue WHERE idempotency_key = 'tingting:run:' || z.id)`, ledger.KeepEvents)
}

// EraseRuns adds to an erasure's commit: the runs of its orders forget what they sent.
func EraseRuns(batch *pgx.Batch, erased ledger.Erased) {
	const keys = `ARRAY(SELECT key FROM tingting.runs WHERE order_code = ANY ($1::text[]))`
	details := append([]string{}, erased.Details...)
	batch.Queue(`
		UPDATE tingting.task_queue
		SET payload = CASE WHEN status = 'completed' THEN '{}' ELSE tingting.without_details(payload, $2::text[]) END,
		    answer = tingting.without_details(to_jsonb(answer), $2::text[]) #>> '{}', errors = tingting.without_details(errors, $2::text[])
		WHERE id = ANY (ARRAY(SELECT task_id FROM tingting.action_states WHERE run_key = ANY (`+keys+`)))`, erased.Codes, details)
	batch.Queue(`
		UPDATE tingting.zalo_sends SET phone = '', data = '{}'
		WHERE phone = ANY ($2::text[]) OR phone IS NOT NULL AND left(id, 32) = ANY (`+keys+`)`, erased.Codes, details)
	batch.Queue(`
		UPDATE tingting.run_actions SET sent = '{}', reason = tingting.without_details(to_jsonb(reason), $2::text[]) #>> '{}'
		WHERE run_key = ANY (`+keys+`)`, erased.Codes, details)
	// With no version, a retry fills its actions in afresh.
	batch.Queue(`
		UPDATE tingting.runs SET rule_version = 0, reason = tingting.without_details(to_jsonb(reason), $2::text[]) #>> '{}'
		WHERE order_code = ANY ($1::text[])`, erased.Codes, details)
}
