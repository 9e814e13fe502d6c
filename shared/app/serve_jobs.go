package app

import (
	"context"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/alert"
)

// job is one run of a function. It may ask for the next run before its period is over.
type job func(*App, context.Context) (next time.Time, err error)

func (a *App) serveJobs(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { a.serveDrainer(ctx) })
	running.Go(func() { a.every(ctx, "sweep", time.Hour, nil, (*App).serveSweep) })
	// After a change of key, the first refresh seals the Zalo tokens anew. A backup from before that would still need the old key.
	refreshed := make(chan struct{})
	noteRefreshed := sync.OnceFunc(func() { close(refreshed) })
	running.Go(func() {
		select {
		case <-refreshed:
		case <-ctx.Done():
		}
		a.every(ctx, "backup", time.Hour, nil, func(a *App, ctx context.Context) (time.Time, error) { return time.Time{}, a.BackUpIfDue(ctx) })
	})
	// A server's database does not sleep, so a lost chain or a failed task can be noticed sooner than on Lambda.
	running.Go(func() {
		a.every(ctx, "refresh", 15*time.Minute, a.host.refreshWakes, func(a *App, ctx context.Context) (time.Time, error) {
			defer noteRefreshed()
			return a.serveRefresh(ctx)
		})
	})
	running.Go(func() { a.every(ctx, "alert", 15*time.Minute, a.host.alertWakes, (*App).serveAlert) })
}

// serveAlert takes a restart for a change of settings too, and comes back for the alerts that wait after one.
func (a *App) serveAlert(ctx context.Context) (next time.Time, err error) {
	changed := a.Saved.SavedAt()
	if changed.Before(a.host.startedAt) {
		changed = a.host.startedAt
	}
	if time.Since(changed) < alert.RetriedWithin {
		next = changed.Add(alert.RetriedWithin)
	}
	_, err = a.Alerts.Run(ctx, changed)
	return next, err
}

func (a *App) serveSweep(ctx context.Context) (time.Time, error) {
	defer a.WakeDrainer(ctx)
	return time.Time{}, a.Sweep(ctx)
}

func (a *App) serveRefresh(ctx context.Context) (time.Time, error) {
	err := a.Refresh(ctx)
	if a.PairWaitsAfter(ctx, err) {
		return time.Now().Add(5 * time.Second), err
	}
	return time.Now().Add(max(time.Duration(a.Settings.RefreshEvery)/4, time.Second)), err
}

func (a *App) serveSpool(ctx context.Context) (time.Time, error) {
	replayed, err := a.ReplaySpool(ctx)
	if replayed.Stored > 0 {
		a.WakeDrainer(ctx)
	}
	return replayed.Left.NextTry(time.Now()), err
}

// every runs a job now, then after each period, on each wake and when the settings change.
func (a *App) every(ctx context.Context, name string, period time.Duration, wakes <-chan struct{}, run job) {
	for ctx.Err() == nil {
		current, _ := a.Current(ctx) // these jobs do what they can without the saved settings
		bounded, cancel := context.WithTimeout(ctx, 5*time.Minute)
		next, err := run(current, bounded)
		cancel()
		if err != nil && ctx.Err() == nil {
			current.Log.ErrorContext(ctx, "run failed", "function", name, "error", err)
		}
		wait := period
		if !next.IsZero() {
			wait = min(wait, time.Until(next))
		}
		select {
		case <-time.After(wait):
		case <-wakes:
		case <-current.inForce.Done():
		case <-ctx.Done():
		}
	}
}
