package queue

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/cause"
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
func (loop *drainLoop) recordIn(pipeline *pgx.Batch) {
	if len(loop.ended) > 0 {
		pipeline.Queue(byKey)
	}
	for _, b := range loop.ended {
		if b.recovered {
			// A task that fails again now is itself the trouble, and waits out its next backoff.
			pipeline.Queue(hurry+` AND lane = $1 AND retry_count >= hurry_from`, b.lane.name)
		}
		loop.recordBatchIn(pipeline, b)
	}
}

func (d *Drainer) recordBatchIn(pipeline *pgx.Batch, b *batch) {
	var answers []string
	var completed, returned, suspects []int64
	var errored []failedAttempt
	claim, record, blamedTogether := b.tasks[0].claim, b.lane.handler.Record, b.blamedTogether()
	if record != nil {
		record(pipeline, d.attempts(b))
	}
	for i, task := range b.tasks {
		outcome := b.outcomes[i]
		status := outcome.statusOf(task)
		if outcome.isError() {
			d.log.Warn("task attempt failed", "task", task.ID, "kind", task.Kind, "final", status == "failed", "error", d.describe(outcome.cause))
		}
		switch {
		case outcome.result == committedByHandler:
		case status != "pending" && record != nil:
			completed = append(completed, task.ID)
		case status == "completed":
			completed, answers = append(completed, task.ID), append(answers, d.quote(outcome.answer))
		case outcome.isError():
			delay := max(Backoff(task.RetryCount+1), outcome.delay)
			errored = append(errored, failedAttempt{task.ID, d.describe(outcome.cause), cause.Code(outcome.cause), delay.Seconds(), status == "failed"})
		default:
			returned = append(returned, task.ID)
		}
		if outcome.result == batchPanicked || blamedTogether && task.crashes > aloneAfter {
			suspects = append(suspects, task.ID)
		}
		if outcome.result == wrongLane {
			pipeline.Queue(`UPDATE tingting.task_queue SET lane = $3 WHERE id = $1 AND claim = $2`, task.ID, claim, outcome.lane)
		}
	}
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
			    crashes = CASE WHEN id = ANY ($3) THEN $4 ELSE crashes END
			WHERE id = ANY ($1) AND claim = $2`,
			returned, claim, suspects, aloneAfter)
	}
	if len(errored) > 0 {
		pipeline.Queue(`
			UPDATE tingting.task_queue t
			SET status = CASE WHEN e.final THEN 'failed' ELSE 'pending' END,
			    finished_at = CASE WHEN e.final THEN now() END,
			    run_at = CASE WHEN e.final THEN t.run_at ELSE now() + make_interval(secs => e.seconds) END,
			    rides_sweep = e.seconds > $4, retry_count = t.retry_count + 1, crashes = 0, claim = NULL, lease_until = NULL,
			    errors = CASE WHEN jsonb_array_length(t.errors) >= 10 THEN t.errors - 0 ELSE coalesce(t.errors, '[]') END
			             || jsonb_strip_nulls(jsonb_build_object('at', now(), 'message', e.message, 'code', e.code))
			FROM json_to_recordset($3::json) AS e (id bigint, message text, code text, seconds float, final boolean)
			WHERE t.id = ANY ($1) AND t.id = e.id AND t.claim = $2`,
			ids(b.tasks), claim, errored, b.lane.worthAWake().Seconds())
	}
}

// failedAttempt is an attempt that ended in an error.
type failedAttempt struct {
	ID      int64   `json:"id"`
	Message string  `json:"message"`
	Code    string  `json:"code,omitempty"`
	Seconds float64 `json:"seconds"` // until the next
	Final   bool    `json:"final"`
}

func (d *Drainer) attempts(b *batch) Attempts {
	all := Attempts{Claim: b.tasks[0].claim}
	for i, outcome := range b.outcomes {
		all.Each = append(all.Each, Attempt{
			TaskID: b.tasks[i].ID, Status: outcome.statusOf(b.tasks[i]), Dropped: outcome.result == dropped, Code: cause.Code(outcome.cause),
			Detail: d.quote(cmp.Or(cause.Detail(outcome.cause), outcome.answer)), Note: json.RawMessage(outcome.note),
		})
	}
	return all
}

func (d *Drainer) describe(err error) string {
	if err == nil {
		return ""
	}
	return d.quote(err.Error())
}

// quote makes outside text fit to store: one NUL would fail the whole commit.
func (d *Drainer) quote(text string) string { return plain.Quote(text, 500, d.options.Secrets...) }
