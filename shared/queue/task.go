// Package queue runs tasks from Postgres. A task is held by at most one claim
// at a time, and every write about it must present that claim, so a late
// worker cannot overwrite a newer attempt.
package queue

import (
	"context"
	"time"
)

// Task is a claimed task.
type Task struct {
	ID         int64
	Lane, Kind string
	Payload    []byte
	CreatedAt  time.Time
	RetryCount int

	claim   int64
	crashes int
	gate    *gate
	place   *place // of its batch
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
}
