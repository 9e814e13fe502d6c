package app

import (
	"context"
	"sync"
	"time"
)

// job is one run of a function. It may ask for the next run before its period is over.
type job func(context.Context) (next time.Time, err error)

func (a *App) serveJobs(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { a.Drainer.Serve(ctx) })
	running.Go(func() {
		a.every(ctx, "sweep", time.Hour, nil, func(ctx context.Context) (time.Time, error) {
			defer a.Drainer.Wake()
			return time.Time{}, a.Sweep(ctx)
		})
	})
	// A server's database does not sleep, so a lost chain or a failed task can be noticed sooner than on Lambda.
	refreshes := min(max(time.Duration(a.Settings.RefreshEvery)/4, time.Second), 15*time.Minute)
	running.Go(func() {
		a.every(ctx, "refresh", refreshes, a.host.refreshWakes, func(ctx context.Context) (next time.Time, err error) {
			if err = a.Refresh(ctx); a.PairWaitsAfter(ctx, err) {
				next = time.Now().Add(5 * time.Second)
			}
			return next, err
		})
	})
	running.Go(func() {
		a.every(ctx, "alert", 15*time.Minute, a.host.alertWakes, func(ctx context.Context) (time.Time, error) {
			return time.Time{}, a.Alert(ctx)
		})
	})
}

func (a *App) serveSpool(ctx context.Context) (time.Time, error) {
	replayed, err := a.ReplaySpool(ctx)
	if replayed.Stored > 0 {
		a.Drainer.Wake()
	}
	return replayed.Left.NextTry(time.Now()), err
}

// every runs a job now, then after each period and on each wake.
func (a *App) every(ctx context.Context, name string, period time.Duration, wakes <-chan struct{}, run job) {
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(ctx, 5*time.Minute)
		next, err := run(bounded)
		cancel()
		if err != nil && ctx.Err() == nil {
			a.Log.ErrorContext(ctx, "run failed", "function", name, "error", err)
		}
		wait := period
		if !next.IsZero() {
			wait = min(wait, time.Until(next))
		}
		select {
		case <-time.After(wait):
		case <-wakes:
		case <-ctx.Done():
		}
	}
}
