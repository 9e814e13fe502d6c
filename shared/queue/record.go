package queue

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/plain"
)

// byKey holds the statements after it to the primary key. A queue goes from
// empty to huge faster than its statistics change.
const byKey = `SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`

// hurry makes the tasks that are waiting out a backoff due, in the order in which they came.
const hurry = `
	UPDATE tingting.task_queue SET run_at = created_at, rides_sweep = false, hurry_from = retry_count + 2
	WHERE finished_at IS NULL AND run_at > now() AND claim IS NULL AND retry_count > 0`

// recordIn adds the outcomes of the batches that have ended.
func (s *shift) recordIn(pipeline *pgx.Batch) {
	if len(s.ended) > 0 {
		pipeline.Queue(byKey)
	}
	for _, b := range s.ended {
		if b.recovered {
			// A task that fails again now is itself the trouble, and waits out its next backoff.
			pipeline.Queue(hurry+` AND lane = $1 AND retry_count >= hurry_from`, b.turn.lane)
		}
		s.recordBatchIn(pipeline, b)
	}
}

func (d *Drainer) recordBatchIn(pipeline *pgx.Batch, b *batch) {
	var answers []string
	var completed, returned, suspects []int64
	var errored struct {
		ids      []int64
		messages []string
		delays   []time.Duration
		final    []bool
	}
	for i, task := range b.tasks {
		switch outcome := b.outcomes[i]; outcome.verdict {
		case committed:
		case done:
			completed = append(completed, task.ID)
			answers = append(answers, d.quote(outcome.answer))
		case suspect:
			suspects = append(suspects, task.ID)
			fallthrough
		case unstarted, wait, blocked:
			returned = append(returned, task.ID)
		case retry, unreachable, fail:
			message, final := d.describe(outcome.cause), outcome.verdict == fail || task.RetryCount >= MaxRetries
			errored.ids = append(errored.ids, task.ID)
			errored.messages = append(errored.messages, message)
			errored.delays = append(errored.delays, max(Backoff(task.RetryCount+1), outcome.delay))
			errored.final = append(errored.final, final)
			d.log.Warn("task attempt failed", "task", task.ID, "kind", task.Kind, "final", final, "error", message)
		}
	}

	claim := b.tasks[0].claim
	if !slices.ContainsFunc(answers, func(answer string) bool { return answer != "" }) {
		answers = nil
	}
	if len(completed) > 0 {
		pipeline.Queue(`SELECT count(*) FROM tingting.complete_tasks($1, $2, $3)`, completed, claim, answers)
	}
	if len(returned) > 0 {
		pipeline.Queue(`
			UPDATE tingting.task_queue
			SET status = 'pending', claim = NULL, lease_until = NULL, attempts = attempts - 1,
			    crashes = CASE WHEN id = ANY ($3) THEN greatest(crashes, $4) ELSE crashes END
			WHERE id = ANY ($1) AND claim = $2`,
			returned, claim, suspects, suspectAfter)
	}
	if len(errored.ids) > 0 {
		pipeline.Queue(`
			UPDATE tingting.task_queue t
			SET status = CASE WHEN e.final THEN 'failed' ELSE 'pending' END,
			    finished_at = CASE WHEN e.final THEN now() END,
			    run_at = CASE WHEN e.final THEN t.run_at ELSE now() + e.delay END,
			    rides_sweep = e.delay > $6, retry_count = t.retry_count + 1, crashes = 0, claim = NULL, lease_until = NULL,
			    errors = CASE WHEN jsonb_array_length(t.errors) >= 10 THEN t.errors - 0 ELSE coalesce(t.errors, '[]') END
			             || jsonb_build_object('at', now(), 'message', e.message)
			FROM unnest($1::bigint[], $3::text[], $4::interval[], $5::boolean[]) AS e (id, message, delay, final)
			WHERE t.id = ANY ($1) AND t.id = e.id AND t.claim = $2`,
			errored.ids, claim, errored.messages, errored.delays, errored.final, b.turn.worthAWake())
	}
}

func (d *Drainer) describe(cause error) string {
	if cause == nil {
		return ""
	}
	return d.quote(cause.Error())
}

// quote makes outside text fit to store: one NUL would fail the whole commit.
func (d *Drainer) quote(text string) string { return plain.Quote(text, 500, d.options.Secrets...) }
