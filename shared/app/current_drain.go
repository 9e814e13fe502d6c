package app

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/clock"
)

// Drain is the Drainer's Drain, under the settings in force from moment to moment.
// Without the saved ones it does nothing, since it would drop notices and fail tasks for want of a destination.
func (a *App) Drain(ctx context.Context) (next time.Time, err error) {
	defer a.watchSettings(ctx)()
	for {
		current, err := a.nextDrainer(ctx)
		if err != nil {
			return time.Time{}, err
		}
		next, err = current.Drainer.DrainUntil(ctx, current.inForce)
		if err != nil || ctx.Err() != nil || current.inForce.Err() == nil {
			return next, err
		}
	}
}

// serveDrainer is Drain for a process that stays.
func (a *App) serveDrainer(ctx context.Context) {
	for ctx.Err() == nil {
		current, err := a.nextDrainer(ctx)
		if err != nil {
			_ = clock.Sleep(ctx, folderReach) // the look, or the other jobs, log why
			continue
		}
		current.Drainer.ServeUntil(ctx, current.inForce)
	}
}

// nextDrainer returns the App to drain with. After a change it opens the lanes, which may have been held for a wrong setting.
func (a *App) nextDrainer(ctx context.Context) (*App, error) {
	current, err := a.Current(ctx)
	if err != nil {
		return nil, err
	}
	if last := a.succession.drained.Load(); last != nil && last != current {
		if err := run.ResumeAll(ctx, a.DB); err != nil {
			return nil, err
		}
	}
	a.succession.drained.Store(current)
	return current, nil
}

// ResumeAfterSave opens the lanes once every function has what was saved at that
// time. Any sooner, and one with the wrong setting could close them again.
func (a *App) ResumeAfterSave(ctx context.Context, at time.Time) error {
	if err := clock.Sleep(ctx, min(time.Until(at.Add(SettingsReach)), SettingsReach)); err != nil {
		return err
	}
	return run.ResumeAll(ctx, a.DB)
}
