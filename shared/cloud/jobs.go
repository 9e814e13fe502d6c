package cloud

import (
	"context"
	"errors"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/store"
)

// Refresh is the handler of the refresh function. While a pair waits in escrow
// for the database, it schedules its own next run.
func (f *Function) Refresh(ctx context.Context) error {
	return f.invoke(ctx, only(app.WithTokens), func(ctx context.Context, a *app.App) error {
		refreshing, cancel := endingEarly(ctx, 10*time.Second)
		defer cancel()
		err := a.Refresh(refreshing)
		if !a.PairWaitsAfter(ctx, err) {
			return err
		}
		const step = 3 * time.Minute // whole steps, so that runs agree on one schedule
		return errors.Join(err, f.stack.arm(ctx, "refresh", time.Now().Truncate(step).Add(step)))
	})
}

// Alert is the handler of the alert function.
func (f *Function) Alert(ctx context.Context) error {
	return f.invoke(ctx, only(app.WithAlerts), func(ctx context.Context, a *app.App) error {
		f.stack.notePlan(ctx, a)
		return a.Alert(ctx)
	})
}

// Wake is the event of the drain-queue function. Only the hourly one asks for the sweep.
type Wake struct {
	Sweep bool `json:"sweep"`
}

// Drain is the handler of the drain-queue function. It never invokes itself:
// what it leaves undone gets a schedule, and Lambda retries a run that fails.
func (f *Function) Drain(ctx context.Context, wake Wake) error {
	return f.invoke(ctx, only(app.WithSpool, app.WithDrainer), func(ctx context.Context, a *app.App) error {
		replayed, err := a.ReplaySpool(store.Hurried(ctx)) // each spooled webhook wakes a drainer
		err = errors.Join(err, f.stack.arm(ctx, "drain-queue", replayed.Left.NextTry(time.Now())))
		if replayed.Away {
			return err
		}
		if wake.Sweep {
			err = errors.Join(err, a.Sweep(ctx))
		}
		next, drained := a.Drainer.Drain(ctx)
		return errors.Join(err, drained, f.stack.arm(ctx, "drain-queue", next))
	})
}
