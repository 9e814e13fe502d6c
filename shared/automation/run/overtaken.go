package run

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
)

// A task that fails falls behind, so the queue can bring an event's action after that of a later
// event. A mirror that then used its event's data would leave an old value in place for good.

// readRunsAhead reads the runs that have done an action of this kind, for the subjects of some tasks and since the oldest of their events.
func (s sender) readRunsAhead(batch *pgx.Batch, taskIDs []int64, into *[]*row) {
	// The plan must not depend on statistics, which lag behind a rush.
	batch.Queue(`SELECT set_config('enable_seqscan', 'off', true)`)
	store.QueueJSON(batch, func(run *row) { *into = append(*into, run) }, selectRows(`WHERE id = ANY (ARRAY(
		WITH ours AS (
			SELECT order_code, customer_code, transaction_id, event_at FROM tingting.runs
			WHERE id = ANY (ARRAY(SELECT run_id FROM tingting.run_actions WHERE task_id = ANY ($1::bigint[])))
		), related AS MATERIALIZED (
			SELECT id, start_at FROM tingting.runs WHERE order_code = ANY (ARRAY(SELECT order_code FROM ours))
			UNION ALL SELECT id, start_at FROM tingting.runs WHERE customer_code = ANY (ARRAY(SELECT customer_code FROM ours))
			UNION ALL SELECT id, start_at FROM tingting.runs
			WHERE transaction_id = ANY (ARRAY(SELECT transaction_id FROM ours)) AND starts_with(event_type, 'transaction.'))
		SELECT run_id FROM tingting.run_actions
		WHERE run_id = ANY (ARRAY(SELECT id FROM related WHERE start_at > (SELECT min(event_at) FROM ours))) AND kind = $2 AND status = 'done'))`),
		taskIDs, s.kind.Name())
}

// markOvertaken marks each attempt that comes, in its lane, after a later event of its subject.
func (s sender) markOvertaken(p *present, attempts []*attempt, ahead []*row) {
	latest := map[subjectKey]time.Time{}
	note := func(run *row) {
		for _, key := range run.subjectKeys() {
			if run.StartAt.After(latest[key]) {
				latest[key] = run.StartAt
			}
		}
	}
	for _, run := range ahead {
		if s.mayHaveUsed(p, run, attempts[0].Task.Lane) {
			note(run)
		}
	}
	for _, a := range attempts {
		if a.run != nil {
			a.overtaken = slices.ContainsFunc(a.run.subjectKeys(), func(key subjectKey) bool { return latest[key].After(a.run.EventAt) })
			note(a.run)
		}
	}
}

// mayHaveUsed reports whether a run did an action in a lane. One that its rule no longer has may have been in any.
func (s sender) mayHaveUsed(p *present, run *row, lane string) bool {
	return slices.ContainsFunc(run.Actions, func(a *actionRow) bool {
		do, gone := p.wanted(run, a)
		return a.Kind == s.kind.Name() && a.Status == Done && (gone != nil || s.kind.Lane(do) == lane)
	})
}

// subjectKey names one order, customer or transaction.
type subjectKey struct {
	order, customer string
	transaction     int64
}

func (run *row) subjectKeys() []subjectKey {
	keys := []subjectKey{{order: run.OrderCode}, {customer: run.CustomerCode}}
	if rule.IsOfTransaction(run.EventType) {
		keys = append(keys, subjectKey{transaction: run.TransactionID})
	}
	return slices.DeleteFunc(keys, func(key subjectKey) bool { return key == subjectKey{} })
}
