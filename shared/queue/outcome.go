package queue

import (
	"encoding/json"
	"math/rand/v2"
	"time"
)

// Outcome is what became of one attempt. The zero Outcome gives the task back unstarted.
type Outcome struct {
	result result
	cause  error
	delay  time.Duration
	answer string
	lane   string // of wrongLane
	note   string
}

type result int

const (
	notStarted result = iota
	succeeded
	committedByHandler
	retryLater
	destinationDown
	pauseLane
	blockLane
	failedForGood
	batchPanicked // a batch of several panicked, so each is to run alone
	wrongLane
	dropped
)

// Done completes the task.
func Done() Outcome { return Outcome{result: succeeded} }

// Committed says that the handler has called Complete or CompleteIn in its own transaction.
func Committed() Outcome { return Outcome{result: committedByHandler} }

// Retry tries the task again after its backoff, for about three days.
func Retry(cause error) Outcome { return Outcome{result: retryLater, cause: cause} }

// Unreachable is Retry for a destination that is down. A full batch with such
// outcomes and no success rests the lane, so that a backlog is not thrown at it.
func Unreachable(cause error) Outcome { return Outcome{result: destinationDown, cause: cause} }

// NotBefore stretches the backoff of a Retry or Unreachable, or the pause of a Blocked, to at least delay.
func (o Outcome) NotBefore(delay time.Duration) Outcome {
	o.delay = min(delay, longestWait)
	return o
}

// Wait pauses the lane for every drainer, and costs no attempt. The cause is
// what the destination said, or nil when we are pacing ourselves.
func Wait(delay time.Duration, cause error) Outcome {
	return Outcome{result: pauseLane, cause: cause, delay: min(delay, longestWait)}
}

// Blocked is for a destination that will take nothing until a person fixes
// it. The task is kept and uses no retry, the lane is paused, and Health reports cause.
func Blocked(cause error) Outcome { return Outcome{result: blockLane, cause: cause} }

// Saying keeps what the destination answered with a task that is Done.
func (o Outcome) Saying(answer string) Outcome {
	o.answer = answer
	return o
}

// Noting passes the handler's own account of the attempt to its Record.
func (o Outcome) Noting(note json.RawMessage) Outcome {
	o.note = string(note)
	return o
}

// Drop completes a task that is not to be done after all. It says nothing of the destination.
func Drop(reason error) Outcome { return Outcome{result: dropped, cause: reason} }

// MoveTo gives the task back unstarted, in another lane.
func MoveTo(lane string) Outcome { return Outcome{result: wrongLane, lane: lane} }

func (o Outcome) pausesLane() bool { return o.result == pauseLane || o.result == blockLane }

func (o Outcome) isError() bool {
	return o.result == retryLater || o.result == destinationDown || o.result == failedForGood
}

// IsFinal reports whether the outcome ends a task, one way or another.
func (o Outcome) IsFinal(task Task) bool { return o.statusOf(task) != "pending" }

// statusOf is the status in which the outcome leaves a task.
func (o Outcome) statusOf(task Task) string {
	switch {
	case o.result == succeeded, o.result == committedByHandler, o.result == dropped:
		return "completed"
	case o.result == failedForGood, o.isError() && task.RetryCount >= MaxRetries:
		return "failed"
	}
	return "pending"
}

// Fail leaves the task to a person.
func Fail(cause error) Outcome { return Outcome{result: failedForGood, cause: cause} }

const (
	// MaxRetries makes the backoffs add up to about three days.
	MaxRetries     = 37
	longestBackoff = 3 * time.Hour
	longestWait    = 24 * time.Hour
	// sweepAfter is a serverless database's idle time: waking it for anything
	// later than this would keep it up for a destination that is down.
	sweepAfter = 5 * time.Minute
	// A destination that has taken none of this many batches in a row counts as down.
	downAfter = 10
	// A task that was in flight at this many crashes in a row is a suspect, and runs with few others.
	suspectAfter = 2
	// At this many it runs alone,
	aloneAfter = 3
	// and at this many it has failed. One death alone may be chance.
	maxCrashes = 5
)

// Backoff is the wait after the nth failure: a second, doubling up to three
// hours, give or take a fifth so that tasks that failed together spread out.
func Backoff(n int) time.Duration {
	base := min(time.Second<<min(max(n-1, 0), 20), longestBackoff)
	return base - base/5 + rand.N(2*base/5)
}
