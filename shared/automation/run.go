package automation

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
)

// Status is where a run or one of its actions stands.
type Status string

const (
	Waiting Status = "waiting"
	Done    Status = "done"
	Skipped Status = "skipped"
	Failed  Status = "failed"
	// Unknown is a Zalo message that may or may not have been sent.
	Unknown Status = "unknown"
	// started is how a run is stored once its actions decide its status.
	started Status = "started"
)

// originTest marks a run that a person asked for, to try a rule.
const originTest = "test"

// runRow is a row of tingting.runs.
type runRow struct {
	ID            int64           `json:"id"`
	Key           string          `json:"key"`
	Rule          string          `json:"rule"`
	RuleVersion   int             `json:"rule_version"`
	EventID       string          `json:"event_id"`
	EventType     string          `json:"event_type"`
	EventAt       time.Time       `json:"event_at"`
	Origin        string          `json:"origin"`
	OrderCode     string          `json:"order_code,omitempty"`
	TransactionID int64           `json:"transaction_id,omitempty"`
	Data          json.RawMessage `json:"data,omitempty"`
	Waits         bool            `json:"waits"`
	StartAt       time.Time       `json:"start_at"`
	CreatedAt     time.Time       `json:"created_at"`
	State         Status          `json:"state"`
	Reason        string          `json:"reason"`

	// heardBy is when a gateway will have first reported the run's money, if that is known.
	heardBy time.Time
}

// since is when the run's messages could first have been sent. Money that is
// found again after a restore may have had its receipt from the database that was lost.
func (r runRow) since() time.Time {
	if !r.heardBy.IsZero() && r.heardBy.Before(r.StartAt) {
		return r.heardBy
	}
	return r.StartAt
}

// keyLength is that of the MD5 in hex which SQL gives to a run of order.due.
const keyLength = 32

func runKey(ruleName, eventID string) string {
	digest := sha256.Sum256([]byte(ruleName + " " + eventID))
	return hex.EncodeToString(digest[:keyLength/2])
}

// actionRow is a row of tingting.run_actions.
type actionRow struct {
	RunKey  string      `json:"run_key"`
	Number  int         `json:"number"`
	Retries int         `json:"retries"`
	Kind    string      `json:"kind"`
	Sent    rule.Action `json:"sent"`
	Ended   Status      `json:"ended,omitempty"`
	Reason  string      `json:"reason"`
}

// id is the same as the table's generated column.
func (a actionRow) id() string { return fmt.Sprintf("%sn%dr%d", a.RunKey, a.Number, a.Retries) }

// skipped is the outcome of a task that is not to be done after all. The view action_states reads it.
func skipped(reason rule.Reason) queue.Outcome {
	return queue.Done().Saying("skipped: " + string(reason))
}

// launch gathers the actions and tasks that one commit starts.
type launch struct {
	actions []actionRow
	drafts  []queue.Draft
}

// begin takes a run from its rule's result to the state in which it is stored.
func (l *launch) begin(run *runRow, result rule.Result) {
	run.State, run.Reason = ending(result.Skip, result.Err)
	if run.State != "" {
		return
	}
	run.State = started
	for number, step := range result.Steps {
		l.add(*run, actionRow{Number: number}, step)
	}
}

func (l *launch) add(run runRow, action actionRow, step rule.Step) {
	action.RunKey, action.Kind, action.Sent = run.Key, step.Action.Kind(), step.Action
	if step.Skip == "" && step.Err == nil {
		var draft queue.Draft
		if draft, step.Err = draftOf(run, action, step); step.Err == nil {
			l.drafts = append(l.drafts, draft.Once("run:"+action.id()))
		}
	}
	action.Ended, action.Reason = ending(step.Skip, step.Err)
	l.actions = append(l.actions, action)
}

// ending is "" for something that goes ahead.
func ending(skip rule.Reason, err error) (Status, string) {
	switch {
	case err != nil:
		return Failed, plain.Quote(err.Error(), 500)
	case skip != "":
		return Skipped, string(skip)
	}
	return "", ""
}

func queueRuns(batch *pgx.Batch, runs []runRow) {
	if len(runs) == 0 {
		return
	}
	const columns = `key, rule, rule_version, event_id, event_type, event_at, origin, order_code, transaction_id, data, waits, start_at, state, reason`
	batch.Queue(`
		INSERT INTO tingting.runs (`+columns+`)
		SELECT `+columns+` FROM json_populate_recordset(NULL::tingting.runs, $1::json) ON CONFLICT (key) DO NOTHING`, runs)
}

// queueActions comes after the statement that stores their runs.
func (l *launch) queueActions(batch *pgx.Batch) {
	if len(l.actions) == 0 {
		return
	}
	const columns = `run_key, number, retries, kind, sent, ended, reason`
	batch.Queue(`
		INSERT INTO tingting.run_actions AS a (`+columns+`)
		SELECT `+columns+` FROM json_populate_recordset(NULL::tingting.run_actions, $1::json)
		ON CONFLICT (run_key, number) DO UPDATE
		SET retries = excluded.retries, sent = excluded.sent, ended = excluded.ended, reason = excluded.reason, dismissed = false
		WHERE a.retries < excluded.retries`, l.actions)
}

// queueAll adds the actions and their tasks.
func (l *launch) queueAll(batch *pgx.Batch) error {
	l.queueActions(batch)
	return queue.AddTo(batch, l.drafts...)
}

// queueBegun stores the new states of runs, and fails the commit unless each is still in the state was.
func queueBegun(batch *pgx.Batch, runs []runRow, was Status) {
	batch.Queue(`
		WITH begun AS (
			UPDATE tingting.runs r SET state = n.state, reason = n.reason, rule_version = n.rule_version, key = nullif(n.key, ''), dismissed = false
			FROM json_populate_recordset(NULL::tingting.runs, $1::json) n
			WHERE r.id = ANY ($2::bigint[]) AND r.id = n.id AND r.state = $3 AND r.key IS NOT NULL RETURNING r.id)
		SELECT tingting.expect_unchanged(count(*) = cardinality($2)) FROM begun`,
		runs, collect(runs, func(r runRow) int64 { return r.ID }), was)
}

func collect[T, V any](all []T, pick func(T) V) []V {
	picked := make([]V, len(all))
	for i, one := range all {
		picked[i] = pick(one)
	}
	return picked
}
