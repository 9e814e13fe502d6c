package queue

import (
	"context"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// startAfresh gives a task its three days again, and its old place in its lane.
const startAfresh = `
	UPDATE tingting.task_queue
	SET status = 'pending', finished_at = NULL, run_at = created_at, retry_count = 0, hurry_from = 1, crashes = 0,
	    rides_sweep = false, cancelled = false `

// RetryNow makes a failed, cancelled or waiting task due, and opens its lane.
// Wake the drainer afterwards.
func RetryNow(ctx context.Context, q store.Querier, id int64) error {
	return RetryAsSeen(ctx, q, id, true)
}

// RetryAsSeen is RetryNow for a page that may be old. Unless the page showed the
// task as cancelled, one that is cancelled now is refused with task_cancelled.
func RetryAsSeen(ctx context.Context, q store.Querier, id int64, seenCancelled bool) error {
	var found bool
	err := q.QueryRow(ctx, `
		WITH retried AS (`+startAfresh+`WHERE id = $1 AND status IN ('failed', 'pending') AND ($2 OR NOT cancelled) RETURNING lane),
		     opened AS (`+reopen+` AND kind IN (SELECT lane FROM retried))
		SELECT EXISTS (SELECT FROM retried)`, id, seenCancelled).Scan(&found)
	if err != nil || found {
		return err
	}
	return refuse(ctx, q, id, "retried")
}

// RetryFailed is RetryNow for every failed task that was not cancelled, and
// then Resume. It returns the number of failed tasks.
func RetryFailed(ctx context.Context, db *store.DB) (retried int64, err error) {
	err = store.AgainIfDeadlocked(func() error {
		tag, err := db.Exec(ctx, startAfresh+`WHERE `+needsAPerson)
		retried = tag.RowsAffected()
		return err
	})
	if err != nil {
		return 0, err
	}
	return retried, Resume(ctx, db)
}

// reopen leaves one failure on record, so that the first success brings the
// backlog with it.
const reopen = `
	UPDATE tingting.task_lanes SET closed_until = now(), failures = least(failures, 1), rides_sweep = false, cause = ''
	WHERE owner IS NULL AND closed_until > now() AND (problem <> '' OR cause <> '' OR failures > 0)`

// Resume is a person's word that the destinations work again. It opens every
// lane that was paused or blocked, and makes every task that is waiting out a
// backoff due, oldest first. Tasks with a chosen time keep it. Wake the drainer afterwards.
func Resume(ctx context.Context, db *store.DB) error {
	return store.AgainIfDeadlocked(func() error {
		if _, err := db.Exec(ctx, hurry); err != nil {
			return err
		}
		_, err := db.Exec(ctx, `WITH locked AS (`+lockLanes+`) `+reopen+` AND EXISTS (SELECT FROM locked)`)
		return err
	})
}

// Cancellable reports whether the task can be cancelled. Only a send can:
// cancelling a match would leave money unbooked with nothing to say so.
func (r Record) Cancellable() bool {
	return r.Send && !r.Cancelled && (r.Status == "pending" || r.Status == "failed")
}

// Cancel dismisses a waiting or failed send. Its status is then failed, and it
// raises no alert. Cancelling it again changes nothing.
func Cancel(ctx context.Context, q store.Querier, id int64) error {
	tag, err := q.Exec(ctx, `
		UPDATE tingting.task_queue
		SET status = 'failed', cancelled = true, finished_at = CASE WHEN cancelled THEN finished_at ELSE now() END
		WHERE id = $1 AND status IN ('failed', 'pending') AND is_send`, id)
	if err != nil || tag.RowsAffected() == 1 {
		return err
	}
	return refuse(ctx, q, id, "cancelled")
}

func refuse(ctx context.Context, q store.Querier, id int64, act string) error {
	record, err := Get(ctx, q, id)
	switch {
	case err != nil:
		return err
	case record.Cancelled:
		return fault.Conflict("task_cancelled", "task %d has been cancelled, and was not %s", id, act)
	}
	return fault.Conflict("wrong_state", "task %d is a %s %s and cannot be %s", id, record.Status, record.Kind, act)
}
