package run

import (
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/queue"
)

// note is what the queue's outcome cannot say of an attempt.
type note struct {
	Status Status      `json:"status,omitempty"`
	Sent   rule.Action `json:"sent,omitzero"`
	// NotSent takes back a reservation.
	NotSent   bool   `json:"not_sent,omitempty"`
	MadeOrder string `json:"made,omitempty"`
}

// outcome is the job's, with the note for record.
func (a *attempt) outcome() queue.Outcome {
	if a.run == nil {
		return a.Outcome
	}
	a.MadeOrder = a.Made
	a.NotSent = a.reserved && !a.MayHaveArrived && a.stored.AttemptedAt == nil
	// A reservation has stored what was sent. What still waits will be worded again.
	if a.Outcome.IsFinal(a.Task) && a.Status != Waiting && !a.reserved && a.stored.AttemptedAt == nil {
		a.Sent = a.Action
	}
	encoded, _ := json.Marshal(a.note) // its fields always encode
	return a.Outcome.Noting(encoded)
}

// record stores the actions' statuses, in the commit that records their tasks.
func (s sender) record(commit *pgx.Batch, attempts queue.Attempts) {
	type result struct {
		TaskID int64  `json:"task_id"`
		Status Status `json:"status"`
		Reason
		KeepsTask bool            `json:"keeps_task"`
		Note      json.RawMessage `json:"note,omitempty"`
	}
	var results []result
	var ids []int64
	for _, a := range attempts.Each {
		r := result{a.TaskID, Waiting, Reason{a.Code, a.Detail}, a.Status == "pending", a.Note}
		switch {
		case a.Dropped:
			r.Status = Skipped
		case a.Status == "completed":
			r.Status = Done
		case a.Status == "failed":
			r.Status = Failed
		case r.Reason == Reason{} && len(a.Note) <= len("{}"):
			continue // it was not started
		}
		results, ids = append(results, r), append(ids, a.TaskID)
	}
	if len(results) == 0 {
		return
	}
	commit.Queue(`
		WITH recorded AS (
			UPDATE tingting.run_actions a
			SET status = CASE WHEN $4 AND r.status = 'failed' AND attempted_at IS NOT NULL AND note -> 'not_sent' IS NULL THEN 'unknown'
			                  ELSE coalesce(note ->> 'status', r.status) END,
			    code = r.code, detail = r.detail, task_id = CASE WHEN keeps_task THEN a.task_id END,
			    attempted_at = CASE WHEN note -> 'not_sent' IS NULL THEN attempted_at END, sent = coalesce(note -> 'sent', sent),
			    made = coalesce(note ->> 'made', made)
			FROM json_to_recordset($1::json) AS r (task_id bigint, status text, code text, detail text, keeps_task boolean, note json)
			WHERE a.task_id = r.task_id AND a.task_id = ANY ((SELECT tingting.still_claimed($2, $3))::bigint[])
			RETURNING a.run_id, a.status, a.task_id
		), parked AS (
			UPDATE tingting.runs SET look_at = clock_timestamp() WHERE id = ANY (ARRAY(SELECT run_id FROM recorded WHERE `+isParked+`)) RETURNING id)
		SELECT tingting.ensure_task($5, now(), false) WHERE EXISTS (SELECT FROM parked)`,
		results, ids, attempts.Claim, s.kind.Traits().AtMostOnce, kindLook)
}
