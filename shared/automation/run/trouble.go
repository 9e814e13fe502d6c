package run

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// Trouble is the runs of one rule that need a person for one cause.
type Trouble struct {
	Rule   string
	Status Status // Failed, Unknown, or Waiting for a hold that only a person can end
	Count  int64
	LastID int64
	Code   string
	Detail string // of the last
}

// Troubles reads them all, by rule.
func Troubles() store.Reading[[]Trouble] {
	return store.Rows[Trouble](`
		SELECT (SELECT rule FROM tingting.runs WHERE id = run_id) AS rule, status, count(*), max(run_id), code, (array_agg(detail ORDER BY run_id DESC))[1]
		FROM (SELECT DISTINCT ON (run_id) * FROM (
			SELECT run_id, status, code, detail FROM tingting.run_actions WHERE `+unsettled+`
			UNION ALL SELECT run_id, status, code, detail FROM tingting.run_actions WHERE `+isParked+` AND code = ANY ($1)
			UNION ALL SELECT id, state, code, detail FROM tingting.runs WHERE state = 'failed' AND NOT dismissed) each_one
			ORDER BY run_id, status = 'unknown' DESC, status) troubled
		GROUP BY 1, status, code ORDER BY 1, status, code`, needAPerson)
}

// Dismiss says that a person has seen what failed or is unknown in a run. Its statuses stay.
func (r *Runner) Dismiss(ctx context.Context, by string, id int64) error {
	return r.dismiss(ctx, by, `id = $1`, id)
}

// DismissUpTo is Dismiss for every run up to the newest that the person has seen.
func (r *Runner) DismissUpTo(ctx context.Context, by string, id int64) error {
	return r.dismiss(ctx, by, `id <= $1`, id)
}

func (r *Runner) dismiss(ctx context.Context, by, condition string, id int64) error {
	batch := &pgx.Batch{}
	queueDismissal(batch, condition, id)
	err := r.DB.SendBatch(ctx, batch).Close()
	if err == nil {
		r.Log.InfoContext(ctx, "runs dismissed", "run", id, "by", by)
	}
	return err
}

func queueDismissal(batch *pgx.Batch, ofRuns string, args ...any) {
	batch.Queue(`UPDATE tingting.runs SET dismissed = true WHERE state = 'failed' AND NOT dismissed AND `+ofRuns, args...)
	batch.Queue(`UPDATE tingting.run_actions SET dismissed = true WHERE `+unsettled+` AND (SELECT `+ofRuns+` FROM tingting.runs WHERE id = run_id)`, args...)
}

// Resume lets a rule that has passed its hourly limit go on, with a new hour.
func (r *Runner) Resume(ctx context.Context, by, name string) error {
	err := changeMany(ctx, r.DB, func(batch *pgx.Batch) {
		batch.Queue(LockRules)
		batch.Queue(`UPDATE tingting.rules SET held_at = NULL, resumed_at = clock_timestamp() WHERE name = $1 AND held_at IS NOT NULL`, name)
		batch.Queue(lookAgain(`code = $2`)+` AND rule = $1`, name, hourlyLimit.Code)
		queueTimer(batch)
	})
	if err != nil {
		return err
	}
	r.Log.InfoContext(ctx, "rule resumed", "rule", name, "by", by)
	r.Wake(ctx)
	return nil
}

// CancelTask is queue.Cancel. If the task is an action's, that is skipped in the same commit.
func CancelTask(ctx context.Context, db *store.DB, id int64) error {
	return db.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE tingting.run_actions SET status = 'skipped', code = $2, detail = '' WHERE task_id = $1`, id, taskCancelled.Code); err != nil {
			return err
		}
		return queue.Cancel(ctx, tx, id)
	})
}
