package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

// Status is where a run or one of its actions stands.
type Status string

const (
	Waiting Status = "waiting"
	Done    Status = "done"
	Skipped Status = "skipped"
	Failed  Status = "failed"
	// Unknown is a message that may or may not have been sent.
	Unknown Status = "unknown"
	// started is the state of a run whose actions decide its status.
	started Status = "started"
)

// originTest marks a run that a person asked for, to try a rule.
const originTest = "test"

// Reason is why something waits, was skipped or has failed; see package cause. For what is done, Detail is the answer.
type Reason struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func reasonOf(err error) Reason { return Reason{cause.Code(err), plain.Quote(cause.Detail(err), 500)} }

// row is a row of tingting.runs, with its actions.
type row struct {
	ID            int64           `json:"id"`
	Key           string          `json:"key,omitempty"`
	Rule          string          `json:"rule"`
	EventID       string          `json:"event_id"`
	EventType     string          `json:"event_type"`
	EventAt       time.Time       `json:"event_at"`
	Origin        string          `json:"origin"`
	OrderCode     string          `json:"order_code,omitempty"`
	CustomerCode  string          `json:"customer_code,omitempty"` // of a customer's own event
	TransactionID int64           `json:"transaction_id,omitempty"`
	Data          json.RawMessage `json:"data,omitempty"`
	Waits         bool            `json:"waits"`
	AskedBy       string          `json:"asked_by,omitempty"`
	StartAt       time.Time       `json:"start_at"`
	LookAt        *time.Time      `json:"look_at"`
	State         Status          `json:"state"`
	Reason
	Actions []*actionRow `json:"actions,omitempty"`
}

// actionRow is a row of tingting.run_actions.
type actionRow struct {
	RunKey string `json:"run_key"`
	Number int    `json:"number"`
	Slot   int32  `json:"slot"`
	Kind   string `json:"kind"`
	Status Status `json:"status"`
	Reason
	Retries     int               `json:"retries"`
	IsReceipt   bool              `json:"is_receipt"`
	QueuedAt    time.Time         `json:"queued_at"`
	TaskID      int64             `json:"task_id,omitempty"`
	AttemptedAt *time.Time        `json:"attempted_at"`
	Sent        rule.Action       `json:"sent,omitzero"`
	SentAs      string            `json:"sent_as,omitempty"`
	Made        string            `json:"made,omitempty"`
	Corrections map[string]string `json:"corrections,omitempty"`

	// Task is the one that it is to be given.
	Task    *newTask `json:"task,omitempty"`
	changed bool
}

type newTask struct {
	Lane    string    `json:"lane"`
	At      time.Time `json:"at"`
	Payload intention `json:"payload"`
}

// intention is the payload of an action's task. It is only for whoever reads the queue.
type intention struct {
	Rule      string `json:"rule"`
	OrderCode string `json:"order_code,omitempty"`
}

func (a *actionRow) parked() bool { return a.Status == Waiting && a.TaskID == 0 }

// isParked is parked in SQL, in the words of its index.
const isParked = `status = 'waiting' AND task_id IS NULL`

// keyOf makes one run of a rule for one thing, such as an event.
func keyOf(ruleName, thing string) string {
	digest := sha256.Sum256([]byte(ruleName + " " + thing))
	return hex.EncodeToString(digest[:16])
}

// idOf is the same at every attempt of an action.
func (run *row) idOf(a *actionRow) string {
	return cmp.Or(a.SentAs, fmt.Sprint(strings.ReplaceAll(run.Key, "-", "")[:16], "-", a.Number))
}

func (run *row) event() rule.Event {
	e := rule.Event{ID: run.EventID, Type: run.EventType, Timestamp: run.EventAt, Origin: run.Origin}
	if rule.IsCustom(run.EventType) {
		e.Data = rule.DecodeData(run.Data)
	}
	return e
}

// setSubject notes the order, customer and money that a run is about.
func (run *row) setSubject(s rule.Subject) {
	if s.Order != nil {
		run.OrderCode = s.Order.Code
	}
	if s.Customer != nil && rule.IsOfCustomer(run.EventType) {
		run.CustomerCode = s.Customer.Code
	}
	if s.Transaction != nil {
		run.TransactionID = s.Transaction.ID
	}
}

// selectRows gives a row for each run r that the clauses pick.
func selectRows(clauses string) string {
	return `
		SELECT to_json(x) FROM (
			SELECT r.*, ARRAY(SELECT to_json(a) FROM tingting.run_actions a WHERE run_id = r.id ORDER BY number) AS actions
			FROM tingting.runs r ` + clauses + `) x`
}

// readRow returns the one run that meets a condition, or nil.
func readRow(ctx context.Context, tx pgx.Tx, condition string, args ...any) (*row, error) {
	found, err := store.ReadJSON[*row](ctx, tx, selectRows(`WHERE `+condition), args...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// queueNew stores runs. One whose key is known is left out, so none may have actions unless its key is surely new.
func queueNew(batch *pgx.Batch, runs ...*row) {
	if len(runs) == 0 {
		return
	}
	const columns = `key, rule, event_id, event_type, event_at, origin, order_code, customer_code, transaction_id, data, waits, asked_by,
		start_at, look_at, state, code, detail`
	batch.Queue(`
		INSERT INTO tingting.runs (`+columns+`)
		SELECT `+columns+` FROM json_populate_recordset(NULL::tingting.runs, $1::json) ON CONFLICT (key) DO NOTHING`, withoutActions(runs))
	queueActions(batch, runs)
}

// queueChanged stores what a look or a retry has made of runs, which the transaction has locked.
func queueChanged(batch *pgx.Batch, runs ...*row) {
	if len(runs) == 0 {
		return
	}
	batch.Queue(`
		WITH new AS (SELECT * FROM json_populate_recordset(NULL::tingting.runs, $1::json))
		UPDATE tingting.runs r
		SET key = new.key, asked_by = new.asked_by, start_at = new.start_at, look_at = new.look_at, state = new.state,
		    code = new.code, detail = new.detail, dismissed = false
		FROM new WHERE r.id = new.id AND r.id = ANY (ARRAY(SELECT id FROM new))`, withoutActions(runs))
	queueActions(batch, runs)
}

func withoutActions(runs []*row) []row {
	bare := make([]row, len(runs))
	for i, run := range runs {
		bare[i] = *run
		bare[i].Actions = nil
	}
	return bare
}

// queueActions stores the actions that have changed, with their tasks in the order of their runs.
func queueActions(batch *pgx.Batch, runs []*row) {
	var changed []actionRow
	for _, run := range runs {
		for _, a := range run.Actions {
			if a.RunKey = run.Key; a.changed {
				changed = append(changed, *a)
			}
		}
	}
	if len(changed) > 0 {
		batch.Queue(`
			INSERT INTO tingting.run_actions (run_id, number, slot, kind, status, code, detail, retries, is_receipt, queued_at, attempted_at, sent, corrections, task_id)
			SELECT (SELECT id FROM tingting.runs WHERE key = run_key), number, slot, kind, status, code, detail, retries, is_receipt, queued_at, attempted_at, sent, corrections,
			       CASE WHEN task IS NOT NULL THEN tingting.add_task($2::text || kind, task -> 'payload', task ->> 'lane', (task ->> 'at')::timestamptz, true) END
			FROM json_to_recordset($1::json) AS (run_key uuid, number smallint, slot integer, kind text, status text, code text, detail text, retries integer,
			                                     is_receipt boolean, queued_at timestamptz, attempted_at timestamptz, sent json, corrections jsonb, task jsonb)
			ON CONFLICT (run_id, number) DO UPDATE
			SET status = excluded.status, code = excluded.code, detail = excluded.detail, retries = excluded.retries, queued_at = excluded.queued_at,
			    attempted_at = excluded.attempted_at, corrections = excluded.corrections, task_id = excluded.task_id, dismissed = false`, changed, actionTask)
	}
}
