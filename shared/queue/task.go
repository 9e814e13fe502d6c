// Package queue runs tasks from Postgres. A task is held by at most one claim
// at a time, and every write about it must present that claim, so a late
// worker cannot overwrite a newer attempt.
package queue

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// Task is a claimed task.
type Task struct {
	ID         int64
	Lane, Kind string
	Payload    []byte
	CreatedAt  time.Time
	RetryCount int

	claim    int64
	crashes  int
	throttle *throttle
	ticket   *ticket // of its batch
}

// Handler works the tasks of one kind, in whatever lanes they are. A lane is a
// destination, which when slow holds up no other. A batch is of one lane and one kind.
type Handler struct {
	Kind    string
	Batch   int // the most tasks in one call of Work
	Workers int // how many calls of Work may run at once in one lane
	// Work gets tasks oldest first and returns their outcomes in that order.
	// Tasks beyond the last outcome are given back unstarted.
	Work func(ctx context.Context, tasks []Task) []Outcome
	// Record, if set, adds statements to the commit that records a batch. The
	// handler then keeps the results, and a task that has failed for good is deleted.
	Record func(commit *pgx.Batch, attempts Attempts)
}

// Attempts is what became of the tasks of one batch.
type Attempts struct {
	// Claim is for tingting.still_claimed, by which a late worker records nothing.
	Claim int64
	Each  []Attempt
}

// Attempt is what became of one task. Its texts hold no secret.
type Attempt struct {
	TaskID int64
	Status string // completed, failed or pending
	Code   string // of the cause, if it has one
	Detail string // the cause's detail, or the answer
	Note   json.RawMessage
}
