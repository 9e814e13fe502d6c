package run

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
)

// Chores is the hourly work. What is held gets a look. A run is kept
// as long as an event, counted from its start, and for as long as any of it still waits.
func (r *Runner) Chores(ctx context.Context) error { return changeMany(ctx, r.DB, queueChores) }

func queueChores(batch *pgx.Batch) {
	batch.Queue(noJIT)
	batch.Queue(`
		DELETE FROM tingting.runs WHERE id = ANY (ARRAY(
			SELECT id FROM tingting.runs r
			WHERE start_at < now() - $1::interval AND state <> 'waiting'
			  AND NOT EXISTS (SELECT FROM tingting.run_actions WHERE run_id = r.id AND status = 'waiting')
			ORDER BY start_at LIMIT 20000))`, ledger.KeepEvents)
	queueLookAtHeld(batch)
}
