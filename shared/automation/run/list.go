package run

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Run is one rule's work on one event.
type Run struct {
	ID     int64  `json:"id"`
	Rule   string `json:"rule"`
	Status Status `json:"status"`
	Why
	EventID       string    `json:"event_id"`
	EventType     string    `json:"event_type"`
	OrderCode     *string   `json:"order_code"`
	CustomerCode  string    `json:"customer_code,omitempty"`
	TransactionID *int64    `json:"transaction_id"`
	Test          bool      `json:"test"`
	CreatedAt     time.Time `json:"created_at"`
	StartAt       time.Time `json:"start_at"`
	// NeedsPerson is true while something in it has failed or is unknown, and nobody has dismissed that.
	NeedsPerson bool     `json:"needs_person"`
	Actions     []Action `json:"actions"` // none until it has started
	// Dropped is a wait that was given up, or a run whose data was erased, which leaves nothing to retry.
	Dropped bool `json:"-"`
	// Data is that of a custom event.
	Data json.RawMessage `json:"-"`
}

// Action is one action of a Run.
type Action struct {
	Number int         `json:"number"` // its place in the rule's do when the run started, from zero
	Type   string      `json:"type"`
	Status Status      `json:"status"`
	Sent   rule.Action `json:"sent"` // or what would have been; empty until it is worded
	Answer string      `json:"answer"`
	Why
	// Retries counts how often a person has asked for it again.
	Retries int    `json:"retries"`
	TaskID  *int64 `json:"task_id"`
	// OrderCode is the order that it made, or found already made.
	OrderCode string `json:"order_code,omitempty"`
}

// Why says why something was skipped, has failed, or is held up.
type Why struct {
	Reason string `json:"reason"` // in English
	Code   string `json:"reason_code"`
	Detail string `json:"-"`
}

// WhyOf is the Why of an error, and zero for nil.
func WhyOf(err error) Why { return reasonOf(err).why() }

func (r Reason) why() Why { return Why{cause.Text(i18n.English, r.Code, r.Detail), r.Code, r.Detail} }

// listed is a run as selectListed gives it.
type listed struct {
	row
	CreatedAt   time.Time `json:"created_at"`
	Status      Status    `json:"status"`
	NeedsPerson bool      `json:"needs_person"`
	// Lanes has the reason of each task whose lane is closed.
	Lanes map[int64]Reason `json:"lanes"`
}

const unsettled = `status IN ('failed', 'unknown') AND NOT dismissed`

// selectListed reads the runs r. The status of one that has started follows from its actions', and is s.status.
const selectListed = `
	SELECT to_json(x) FROM (
		SELECT r.*, s.*, ARRAY(SELECT to_json(a) FROM tingting.run_actions a WHERE run_id = r.id ORDER BY number) AS actions,
		       (SELECT json_object_agg(task_id, json_build_object('code', hold.code, 'detail', CASE hold.code WHEN '' THEN message ELSE '' END))
		        FROM tingting.run_actions, tingting.lane_hold_of(task_id) hold WHERE run_id = r.id AND task_id IS NOT NULL) AS lanes
		FROM tingting.runs r, LATERAL (
			SELECT CASE WHEN r.state <> 'started' THEN r.state
			            ELSE ('{waiting, unknown, failed, done, skipped}'::text[])[min(array_position('{waiting, unknown, failed, done, skipped}', status))] END AS status,
			       r.state = 'failed' AND NOT r.dismissed OR bool_or(` + unsettled + `) IS TRUE AS needs_person
			FROM tingting.run_actions WHERE run_id = r.id) s `

func (l listed) run() Run {
	run := Run{
		ID: l.ID, Rule: l.Rule, Status: l.Status, Why: l.why(), EventID: l.EventID, EventType: l.EventType, Test: l.Origin == originTest,
		CreatedAt: l.CreatedAt.In(bank.Vietnam), StartAt: l.StartAt.In(bank.Vietnam), NeedsPerson: l.NeedsPerson, Actions: []Action{}, Dropped: l.Key == "",
		CustomerCode: l.CustomerCode,
	}
	if rule.IsCustom(l.EventType) {
		run.Data = l.Data
	}
	if l.OrderCode != "" {
		run.OrderCode = &l.OrderCode
	}
	if l.TransactionID != 0 {
		run.TransactionID = &l.TransactionID
	}
	for _, stored := range l.Actions {
		a := Action{Number: stored.Number, Type: stored.Kind, Status: stored.Status, Why: stored.why(), Retries: stored.Retries, OrderCode: stored.Made}
		if hold, closed := l.Lanes[stored.TaskID]; closed && a.Status == Waiting && hold.Code != stored.Code {
			a.Why = hold.why()
		}
		if a.Status == Done {
			a.Answer, a.Why = stored.Detail, Why{}
		}
		if a.Status != Waiting || stored.AttemptedAt != nil || run.Test {
			a.Sent = stored.Sent
		}
		if stored.TaskID != 0 {
			a.TaskID = &stored.TaskID
		}
		if run.Actions = append(run.Actions, a); run.Reason == "" && a.Status == run.Status {
			run.Why = a.Why
		}
	}
	return run
}

// noJIT is for statements whose many small lookups the planner takes for a large job.
const noJIT = `SELECT set_config('jit', 'off', true)`

// troubled selects the ids of the few runs that can need a person, by partial indexes.
const troubled = `SELECT run_id FROM tingting.run_actions WHERE status IN ('failed', 'unknown') UNION ALL SELECT id FROM tingting.runs WHERE state = 'failed'`

// Filter picks runs. A zero field picks all.
type Filter struct {
	Rule        string
	Status      Status
	OrderCode   string // or a customer's code
	NeedsPerson bool
	Before      int64 // the cursor
	Limit       int
}

// List returns a page, newest first, and the Before of the next page or zero.
func (r *Runner) List(ctx context.Context, f Filter) (page []Run, next int64, err error) {
	return r.ListAfter(ctx, &pgx.Batch{}, f)
}

// ListAfter is List in one round trip with what a pipeline holds.
func (r *Runner) ListAfter(ctx context.Context, batch *pgx.Batch, f Filter) (page []Run, next int64, err error) {
	among, known := map[Status]string{
		"":      `true`,
		Waiting: `r.id = ANY (ARRAY(SELECT run_id FROM tingting.run_actions WHERE status = 'waiting' UNION ALL SELECT id FROM tingting.runs WHERE state = 'waiting'))`,
		Done:    `r.state = 'started'`,
		Skipped: `(r.state = 'skipped' OR r.id IN (SELECT run_id FROM tingting.run_actions WHERE status = 'skipped'))`,
		Failed:  `r.id = ANY (ARRAY(` + troubled + `))`,
		Unknown: `r.id = ANY (ARRAY(` + troubled + `))`,
	}[f.Status]
	if !known {
		return nil, 0, fault.Invalid("invalid_status", "status must be waiting, done, skipped, failed or unknown")
	}
	if f.NeedsPerson {
		among = `s.needs_person AND r.id = ANY (ARRAY(` + troubled + `))`
	}
	page, err = r.read(ctx, batch, `
		WHERE `+among+` AND ($1 = '' OR r.rule = $1) AND ($2 = '' OR s.status = $2) AND ($3 = '' OR r.order_code = $3 OR r.customer_code = $3) AND ($4::bigint = 0 OR r.id < $4)
		ORDER BY r.id DESC LIMIT $5`, f.Rule, f.Status, cmp.Or(memo.Compact(f.OrderCode), f.OrderCode), f.Before, f.Limit+1)
	page, next = store.Page(page, f.Limit, func(run Run) int64 { return run.ID })
	return page, next, err
}

// Get returns one run.
func (r *Runner) Get(ctx context.Context, id int64) (Run, error) {
	found, err := r.read(ctx, &pgx.Batch{}, `WHERE r.id = $1`, id)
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

func (r *Runner) read(ctx context.Context, batch *pgx.Batch, clauses string, args ...any) ([]Run, error) {
	runs := []Run{}
	batch.Queue(noJIT)
	store.QueueJSON(batch, func(l listed) { runs = append(runs, l.run()) }, selectListed+clauses+`) x`, args...)
	err := r.DB.SendBatch(ctx, batch).Close()
	return runs, err
}
