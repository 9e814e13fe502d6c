package queue

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/store"
)

// KeepCompleted is how long a completed or cancelled task, and so its
// idempotency key, is remembered. A failed task stays until a person acts.
const KeepCompleted = 30 * 24 * time.Hour

// Prune deletes the tasks that are past KeepCompleted, in short transactions.
func Prune(ctx context.Context, q store.Querier) error {
	const step = 5000
	for {
		tag, err := q.Exec(ctx, `
			DELETE FROM tingting.task_queue WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM tingting.task_queue
				WHERE finished_at < now() - $1::interval AND (errors IS NULL OR cancelled) AND (status = 'completed' OR cancelled)
				ORDER BY finished_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, KeepCompleted, step)
		if err != nil || tag.RowsAffected() < step {
			return err
		}
	}
}
