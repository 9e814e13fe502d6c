package sheet

import (
	"time"

	"github.com/tingting/tingting/shared/queue"
)

// Pace gathers rows into few calls. The zero Pace writes at once.
type Pace struct {
	// A few rows are written once no other has come for Quiet, and many after BusyQuiet,
	Quiet, BusyQuiet time.Duration
	// but none waits for others longer than Longest.
	Longest time.Duration
	// Gap is the least time between two batches of one spreadsheet. Each busy
	// batch in a row adds BusyGap, up to Longest.
	Gap, BusyGap time.Duration
	// Rest follows a failure. A write whose answer was lost must have time to show in the next read.
	Rest time.Duration
}

// WithinQuota keeps a spreadsheet under Google's 60 reads and 60 writes a minute.
var WithinQuota = Pace{
	Quiet: time.Second, BusyQuiet: 4 * time.Second, Longest: time.Minute,
	Gap: 3 * time.Second, BusyGap: 20 * time.Second, Rest: 5 * time.Second,
}

const (
	batchRows = 2000
	busyRows  = 10
)

// rhythm is how a spreadsheet has been written lately.
type rhythm struct {
	last time.Time
	busy int // batches in a row
}

func (r *rhythm) note(rows int, written bool) {
	r.last = time.Now()
	if r.busy++; rows < busyRows || !written {
		r.busy = 0
	}
}

// wait is how much longer tasks, which are oldest first, should wait for others.
func (p Pace) wait(tasks []queue.Task, r rhythm) time.Duration {
	if len(tasks) == batchRows {
		return p.Gap - time.Since(r.last)
	}
	quiet, gap := p.Quiet, p.Gap
	if len(tasks) >= busyRows {
		quiet, gap = p.BusyQuiet, min(p.Gap+time.Duration(r.busy)*p.BusyGap, p.Longest)
	}
	oldest, newest := tasks[0].CreatedAt, tasks[len(tasks)-1].CreatedAt
	forOthers := min(quiet, quiet-time.Since(newest), p.Longest-time.Since(oldest))
	return max(forOthers, gap-time.Since(r.last))
}
