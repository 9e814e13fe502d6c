package queue

import (
	"context"
	"time"
)

// DrainUntil is Drain, but claims nothing more once until has ended. What is in
// flight then gets all its time, so another Drainer can follow with no send cut short.
func (d *Drainer) DrainUntil(ctx, until context.Context) (next time.Time, err error) {
	claiming, working := ctx, ctx
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		var stopClaiming, stopWorking context.CancelFunc
		claiming, stopClaiming = context.WithDeadline(ctx, deadline.Add(-min(d.options.Lease, left/2)))
		defer stopClaiming()
		working, stopWorking = context.WithDeadline(ctx, deadline.Add(-min(d.options.Lease/6, left/5)))
		defer stopWorking()
	}
	loop := d.newLoop(false)
	err = loop.runUntil(claiming, working, until)
	return loop.next, err
}

// ServeUntil is Serve, and hands over as DrainUntil does.
func (d *Drainer) ServeUntil(ctx, until context.Context) {
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	// A send in flight gets a moment to end, so that it is not sent again.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, stopWorking) })()
	if err := d.newLoop(true).runUntil(ctx, working, until); err != nil {
		d.log.ErrorContext(ctx, "drain failed", "error", err)
	}
}

func (loop *drainLoop) runUntil(claiming, working, until context.Context) error {
	claiming, stop := context.WithCancel(claiming)
	defer stop()
	defer context.AfterFunc(until, stop)()
	return loop.run(claiming, working)
}
