package queue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// Record is a task as an operator sees it.
type Record struct {
	ID         int64           `json:"id"`
	Kind       string          `json:"kind"`
	Lane       string          `json:"lane"`
	Status     string          `json:"status"`
	Cancelled  bool            `json:"cancelled"`
	Payload    json.RawMessage `json:"payload"`
	RetryCount int             `json:"retry_count"`
	RunAt      time.Time       `json:"run_at"` // of a waiting task, not before its lane opens
	CreatedAt  time.Time       `json:"created_at"`
	Errors     []Failure       `json:"errors"` // the last ten, until the task completes
	// Answer is what the destination said when it took the task.
	Answer string `json:"answer,omitempty"`
	// Held is why a waiting task's lane is paused or blocked, or "".
	Held     string `json:"held,omitempty"`
	HeldCode string `json:"-"`
	Send     bool   `json:"-"`
}

// Failure is the error of one attempt.
type Failure struct {
	At      time.Time `json:"at"`
	Message string    `json:"message"`
	Code    string    `json:"code,omitempty"`
}

const selectRecords = `
	SELECT id, t.kind, lane, status, cancelled, payload, retry_count, greatest(run_at, h.until), created_at,
	       coalesce(errors, '[]'), coalesce(answer, ''), coalesce(nullif(h.problem, ''), h.cause, ''), coalesce(h.code, ''), is_send
	FROM tingting.task_queue t LEFT JOIN (` + holds + `) h ON h.name = t.lane AND t.finished_at IS NULL `

// needsAPerson is status = 'failed' AND NOT cancelled, in the words of its index.
const needsAPerson = `finished_at IS NOT NULL AND errors IS NOT NULL AND NOT cancelled`

// Get returns one task.
func Get(ctx context.Context, q store.Querier, id int64) (Record, error) {
	record, err := store.One[Record](ctx, q, selectRecords+`WHERE id = $1`, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return record, fault.NotFound("unknown_task", "there is no task %d; a finished task is kept for 30 days at most", id)
	}
	return record, err
}

// Filter picks tasks for List.
type Filter struct {
	// Status is a task status, "cancelled", or "" for all. "failed" leaves out the cancelled.
	Status string
	Before int64 // only smaller ids, if set
	Limit  int
}

// List returns tasks, newest first.
func List(ctx context.Context, q store.Querier, f Filter) ([]Record, error) {
	where, ok := map[string]string{
		"":           `true`,
		"pending":    `finished_at IS NULL AND status = 'pending'`,
		"processing": `finished_at IS NULL AND status = 'processing'`,
		"completed":  `status = 'completed'`,
		"failed":     needsAPerson,
		"cancelled":  `cancelled`,
	}[f.Status]
	if !ok {
		return nil, fault.Invalid("invalid_status", "status must be pending, processing, completed, failed or cancelled")
	}
	return store.All[Record](ctx, q, selectRecords+`WHERE `+where+` AND ($1::bigint = 0 OR id < $1) ORDER BY id DESC LIMIT $2`, f.Before, f.Limit)
}
