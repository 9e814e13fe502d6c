package queue

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/tingting/tingting/shared/base/store"
)

// Options tune a Drainer. The zero value is right for the product.
type Options struct {
	// Lease is how long a claim lasts; a handler gets two thirds of it. The
	// default is 30 seconds.
	Lease time.Duration
	// Secrets are masked in stored errors and answers.
	Secrets []string
	// OnBlocked, if set, is called once it is stored that a destination has begun to refuse everything.
	OnBlocked func(context.Context)
}

// Drainer works due tasks with the handlers that it was given.
type Drainer struct {
	db       *store.DB
	log      *slog.Logger
	options  Options
	handlers map[string]Handler // by kind
	wakes    chan struct{}
}

// NewDrainer returns a Drainer that leaves tasks of other kinds alone.
func NewDrainer(db *store.DB, log *slog.Logger, options Options, handlers ...Handler) *Drainer {
	options.Lease = cmp.Or(options.Lease, 30*time.Second)
	d := &Drainer{db: db, log: log, options: options, handlers: map[string]Handler{}, wakes: make(chan struct{}, 1)}
	for _, h := range handlers {
		d.handlers[h.Kind] = h
	}
	return d
}

// Wake tells a running Drain or Serve to look for work. It never blocks.
func (d *Drainer) Wake() {
	select {
	case d.wakes <- struct{}{}:
	default:
	}
}

// Drain works until nothing is due within a few seconds, or the deadline of
// ctx draws near. It returns when a drainer is next needed, or the zero time
// if the sweep will do. If other drainers hold the lanes, it returns at once.
// No goroutine outlives it.
func (d *Drainer) Drain(ctx context.Context) (next time.Time, err error) {
	return d.DrainUntil(ctx, ctx)
}

// DrainUntil is Drain, but claims nothing more once until has ended, so that a
// drainer with newer settings can take over. What is in flight is finished.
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
	err = loop.run(claiming, working, until)
	return loop.next, err
}

// Serve drains on every Wake and whenever a task comes due, until ctx ends.
// It outlasts a database that is down.
func (d *Drainer) Serve(ctx context.Context) { d.ServeUntil(ctx, ctx) }

// ServeUntil is Serve, and hands over as DrainUntil does.
func (d *Drainer) ServeUntil(ctx, until context.Context) {
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	// A send in flight gets a moment to end, so that it is not sent again.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, stopWorking) })()
	if err := d.newLoop(true).run(ctx, working, until); err != nil {
		d.log.ErrorContext(ctx, "drain failed", "error", err)
	}
}
