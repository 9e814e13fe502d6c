package automation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Run is one rule's work on one event.
type Run struct {
	ID     int64  `json:"id"`
	Rule   string `json:"rule"`
	Status Status `json:"status"`
	// Reason says why it was skipped, has failed, or is held up.
	Reason        string    `json:"reason"`
	EventID       string    `json:"event_id"`
	EventType     string    `json:"event_type"`
	OrderCode     *string   `json:"order_code"`
	TransactionID *int64    `json:"transaction_id"`
	Test          bool      `json:"test"`
	CreatedAt     time.Time `json:"created_at"`
	StartAt       time.Time `json:"start_at"`
	// NeedsPerson is true while something in it has failed or is unknown, and nobody has dismissed that.
	NeedsPerson bool        `json:"needs_person"`
	Actions     []RunAction `json:"actions"` // none until it has started
}

// RunAction is one action of a Run.
type RunAction struct {
	Number int         `json:"number"` // its place in the rule's do, from zero
	Type   string      `json:"type"`
	Status Status      `json:"status"`
	Sent   rule.Action `json:"sent"` // or what would have been
	Answer string      `json:"answer"`
	Reason string      `json:"reason"`
	// Retries counts how often a person has had it made anew.
	Retries int    `json:"retries"`
	TaskID  *int64 `json:"task_id"`
}

// selectRuns gives each Run of the table r as JSON. Its status is s.status.
const selectRuns = `
	SELECT json_build_object(
		'id', r.id, 'rule', r.rule, 'status', s.status, 'reason', coalesce(nullif(r.reason, ''), a.reasons ->> s.status, ''),
		'event_id', r.event_id, 'event_type', r.event_type, 'order_code', r.order_code, 'transaction_id', r.transaction_id,
		'test', r.origin = 'test', 'created_at', r.created_at, 'start_at', r.start_at, 'needs_person', s.needs_person, 'actions', coalesce(a.actions, '[]'))
	FROM tingting.runs r,
	LATERAL (SELECT array_agg(status) AS statuses, bool_or(status IN ('failed', 'unknown') AND NOT dismissed) AS needs_person,
	                jsonb_object_agg(status, reason) FILTER (WHERE reason <> '') AS reasons,
	                json_agg(json_build_object('number', number, 'type', kind, 'status', status, 'sent', sent, 'answer', answer,
	                                           'reason', reason, 'retries', retries, 'task_id', task_id) ORDER BY number) AS actions
	         FROM tingting.action_states WHERE run_key = r.key) a,
	LATERAL (SELECT CASE WHEN r.state <> 'started' THEN r.state
	                     WHEN 'waiting' = ANY (a.statuses) THEN 'waiting'
	                     WHEN 'unknown' = ANY (a.statuses) THEN 'unknown'
	                     WHEN 'failed' = ANY (a.statuses) THEN 'failed'
	                     WHEN 'done' = ANY (a.statuses) THEN 'done'
	                     ELSE 'skipped' END AS status,
	                r.state = 'failed' AND NOT r.dismissed OR a.needs_person IS TRUE AS needs_person) s `

// These find the few runs that can have a rare status, by the partial indexes of tasks and actions.
const (
	keysOfTasks  = `SELECT substr(idempotency_key, length('tingting:run:') + 1, 32) FROM tingting.task_queue WHERE starts_with(idempotency_key, 'tingting:run:') AND `
	waitingKeys  = keysOfTasks + `finished_at IS NULL UNION ALL SELECT key FROM tingting.runs WHERE state = 'waiting'`
	skippingKeys = keysOfTasks + `starts_with(answer, 'skipped: ') UNION ALL SELECT run_key FROM tingting.run_actions WHERE ended = 'skipped'`
	troubledKeys = keysOfTasks + `finished_at IS NOT NULL AND errors IS NOT NULL AND NOT cancelled
		UNION ALL ` + keysOfTasks + `cancelled
		UNION ALL SELECT run_key FROM tingting.run_actions WHERE ended = 'failed'
		UNION ALL SELECT key FROM tingting.runs WHERE state = 'failed'`
)

// noJIT is for statements whose many small lookups the planner takes for a large job.
const noJIT = `SELECT set_config('jit', 'off', true)`

// RunFilter picks runs. A zero field picks all.
type RunFilter struct {
	Rule        string
	Status      Status
	OrderCode   string
	NeedsPerson bool
	Before      int64 // the cursor
	Limit       int
}

// Runs returns a page, newest first, and the Before of the next page or zero.
func (r *Rules) Runs(ctx context.Context, f RunFilter) (page []Run, next int64, err error) {
	if !slices.Contains([]Status{"", Waiting, Done, Skipped, Failed, Unknown}, f.Status) {
		return nil, 0, fault.Invalid("invalid_status", "status must be waiting, done, skipped, failed or unknown")
	}
	among := ``
	switch {
	case f.NeedsPerson:
		among = `s.needs_person AND r.key = ANY (ARRAY(` + troubledKeys + `)) AND `
	case f.Status == Failed || f.Status == Unknown:
		among = `r.key = ANY (ARRAY(` + troubledKeys + `)) AND `
	case f.Status == Waiting:
		among = `r.key = ANY (ARRAY(` + waitingKeys + `)) AND `
	case f.Status == Skipped:
		among = `(r.state = 'skipped' OR r.key IN (` + skippingKeys + `)) AND `
	case f.Status == Done:
		among = `r.state = 'started' AND `
	}
	if f.OrderCode != "" {
		f.OrderCode = cmp.Or(memo.Compact(f.OrderCode), f.OrderCode)
	}
	page, err = r.readRuns(ctx, `
		WHERE `+among+`($1 = '' OR r.rule = $1) AND ($2 = '' OR s.status = $2) AND ($3 = '' OR r.order_code = $3) AND ($4::bigint = 0 OR r.id < $4)
		ORDER BY r.id DESC LIMIT $5`, f.Rule, f.Status, f.OrderCode, f.Before, f.Limit+1)
	page, next = store.Page(page, f.Limit, func(run Run) int64 { return run.ID })
	return page, next, err
}

// Run returns one run.
func (r *Rules) Run(ctx context.Context, id int64) (Run, error) {
	found, err := r.readRuns(ctx, `WHERE r.id = $1`, id)
	if err != nil {
		return Run{}, err
	}
	if len(found) == 0 {
		return Run{}, errUnknownRun(id)
	}
	return found[0], nil
}

func errUnknownRun(id int64) error {
	return fault.NotFound("unknown_run", "there is no run %d; runs are kept for 30 days", id)
}

func (r *Rules) readRuns(ctx context.Context, clauses string, args ...any) (runs []Run, err error) {
	batch := &pgx.Batch{}
	batch.Queue(noJIT)
	store.Values[Run](selectRuns+clauses, args...).In(batch, &runs)
	err = r.DB.SendBatch(ctx, batch).Close()
	for i, run := range runs {
		runs[i].CreatedAt, runs[i].StartAt = run.CreatedAt.In(bank.Vietnam), run.StartAt.In(bank.Vietnam)
	}
	return runs, err
}

// Trouble is the runs of one rule that need a person.
type Trouble struct {
	Rule    string
	Failed  int64
	Unknown int64
	LastID  int64
	Reason  string // of the last
}

// Troubles reads a Trouble for each rule that has any, by name.
func Troubles() store.Reading[[]Trouble] {
	return store.Rows[Trouble](`
		SELECT r.rule, count(*) FILTER (WHERE a.unknown IS NOT TRUE) AS failed, count(*) FILTER (WHERE a.unknown) AS unknown,
		       max(r.id) AS last_id, (array_agg(coalesce(a.reason, r.reason) ORDER BY r.id DESC))[1] AS reason
		FROM tingting.runs r,
		LATERAL (SELECT bool_or(status = 'unknown') AS unknown, min(reason) AS reason FROM tingting.action_states
		         WHERE run_key = r.key AND status IN ('failed', 'unknown') AND NOT dismissed) a
		WHERE r.key = ANY (ARRAY(` + troubledKeys + `)) AND (r.state = 'failed' AND NOT r.dismissed OR a.unknown IS NOT NULL)
		GROUP BY r.rule ORDER BY r.rule`)
}

// Dropped reports whether the run was a wait that was given up, which leaves nothing to retry.
func (r Run) Dropped() bool {
	return len(r.Actions) == 0 && (r.Reason == string(rule.TurnedOff) || r.Reason == string(rule.DueMoved))
}
