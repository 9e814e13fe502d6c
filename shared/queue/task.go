// Package queue runs tasks from Postgres. A task is held by at most one claim
// at a time, and every write about it must present that claim, so a late
// worker cannot overwrite a newer attempt.
package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/cause"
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
	TaskID  int64
	Status  string // completed, failed or pending
	Dropped bool
	Code    string // of the cause, if it has one
	Detail  string // the cause's detail, or the answer
	Note    json.RawMessage
}

// Off handles kinds whose destination lacks a setting. Their tasks fail, so that
// they are reported and can be retried, where they would otherwise wait unseen.
func Off(setting string, kinds ...string) (handlers []Handler) {
	outcome := Fail(NotSetUp.With(fmt.Errorf("set %s", setting)))
	for _, kind := range kinds {
		handlers = append(handlers, Handler{Kind: kind, Batch: 100, Workers: 1, Work: func(_ context.Context, tasks []Task) []Outcome {
			return slices.Repeat([]Outcome{outcome}, len(tasks))
		}})
	}
	return handlers
}

// NotSetUp is the cause of a task whose destination lacks a setting.
var NotSetUp = cause.New("not_set_up", "dịch vụ này chưa được cài; hãy cài trong Cài đặt rồi thử lại", "its service is off; set it up, then retry")
