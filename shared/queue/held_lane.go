package queue

import (
	"time"

	"github.com/tingting/tingting/shared/base/cause"
)

// heldLane is a lane that this drainer holds, for as long as a batch is at work there.
type heldLane struct {
	name     string
	handler  Handler
	running  int
	throttle throttle

	// How the destination is doing, which the next holder inherits.
	failures    int    // batches in a row of which it took nothing
	problem     string // what a person must fix
	cause       string // why else it is paused
	code        string // of the problem or the cause
	pausedUntil time.Time

	newlyBlocked bool // and nobody has been told
}

func (held *heldLane) hasRoom() bool {
	return held.running < held.handler.Workers && !held.throttle.stopped()
}

func (held *heldLane) pause() time.Duration { return max(time.Until(held.pausedUntil), 0) }

// learn reads from a batch's outcomes how its destination is doing.
func (d *Drainer) learn(b *batch) {
	held := b.lane
	wasBlocked := held.problem != ""
	backlog := len(b.tasks) == held.handler.Batch || held.throttle.stopped()
	var progress, errored bool
	var pause time.Duration
	var trouble Outcome
	for _, o := range b.outcomes {
		switch o.result {
		case succeeded, committedByHandler:
			progress = true
		case pauseLane:
			pause = max(pause, o.delay, time.Millisecond)
			if o.cause != nil && trouble.result != blockLane {
				trouble = o
			}
		case blockLane:
			trouble, pause = o, max(pause, o.delay)
		case destinationDown, retryLater:
			errored = true
			if backlog && o.result == destinationDown && trouble.result == notStarted {
				trouble = o
			}
		}
	}

	switch {
	case progress:
		b.recovered = held.failures > 0
		held.failures, held.problem, held.code = 0, "", cause.Code(trouble.cause)
		if trouble.result == blockLane && pause > 0 { // without a pause, the next batch meets it again
			held.problem = d.describe(trouble.cause)
		}
	case trouble.result != notStarted:
		held.failures++
		held.problem, held.code = "", cause.Code(trouble.cause)
		if trouble.result == blockLane {
			held.problem = d.describe(trouble.cause)
			d.log.Warn("destination blocked", "lane", held.name, "error", held.problem)
		}
		if trouble.result != pauseLane {
			// Just past sweepAfter at most: no wake is spent on it, yet any wake soon tries again.
			pause = max(pause, min(Backoff(held.failures), sweepAfter+time.Minute))
		}
	case errored:
		held.failures++
		held.problem = ""
	}
	held.newlyBlocked = held.newlyBlocked || !wasBlocked && held.problem != ""
	if until := time.Now().Add(pause); pause > 0 && until.After(held.pausedUntil) {
		held.pausedUntil, held.cause = until, d.describe(trouble.cause)
		held.throttle.stop()
	}
}

// worthAWake is the longest backoff for which a drainer is woken.
func (held *heldLane) worthAWake() time.Duration {
	if held.failures >= downAfter {
		return time.Minute
	}
	return sweepAfter
}
