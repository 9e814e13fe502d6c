package queue

import "time"

// turn is one drainer's hold on one lane. It lasts while a batch is at work there.
type turn struct {
	lane    string
	handler Handler
	running int
	gate    gate

	// How the destination is doing, which the next holder inherits.
	failures    int    // batches in a row of which it took nothing
	problem     string // what a person must fix
	cause       string // why else it is paused
	pausedUntil time.Time
}

func (t *turn) hasRoom() bool {
	return t.running < t.handler.Workers && !t.gate.closed()
}

func (t *turn) pause() time.Duration { return max(time.Until(t.pausedUntil), 0) }

// learn reads from a batch's outcomes how its destination is doing.
func (d *Drainer) learn(b *batch) {
	t := b.turn
	backlog := len(b.tasks) == t.handler.Batch || t.gate.closed()
	var progress, errored bool
	var pause time.Duration
	var trouble Outcome
	for _, o := range b.outcomes {
		switch o.verdict {
		case done, committed:
			progress = true
		case wait:
			pause = max(pause, o.delay, time.Millisecond)
			if o.cause != nil && trouble.verdict != blocked {
				trouble = o
			}
		case blocked:
			trouble, pause = o, max(pause, o.delay)
		case unreachable, retry:
			errored = true
			if backlog && o.verdict == unreachable && trouble.verdict == unstarted {
				trouble = o
			}
		}
	}

	switch {
	case progress:
		b.recovered = t.failures > 0
		t.failures, t.problem = 0, ""
	case trouble.verdict != unstarted:
		t.failures++
		t.problem = ""
		if trouble.verdict == blocked {
			t.problem = d.describe(trouble.cause)
			d.log.Warn("destination blocked", "lane", t.lane, "error", t.problem)
		}
		if trouble.verdict != wait {
			// Just past sweepAfter at most: no wake is spent on it, yet any wake soon tries again.
			pause = max(pause, min(Backoff(t.failures), sweepAfter+time.Minute))
		}
	case errored:
		t.failures++
		t.problem = ""
	}
	if until := time.Now().Add(pause); pause > 0 && until.After(t.pausedUntil) {
		t.pausedUntil, t.cause = until, d.describe(trouble.cause)
		t.gate.close()
	}
}

// worthAWake is the longest backoff for which a drainer is woken.
func (t *turn) worthAWake() time.Duration {
	if t.failures >= downAfter {
		return time.Minute
	}
	return sweepAfter
}
