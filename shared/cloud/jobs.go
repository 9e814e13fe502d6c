package cloud

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
)

// Refresh is the handler of the refresh function. While a pair waits in escrow
// for the database, it schedules its own next run.
func (f *Function) Refresh(ctx context.Context) error {
	return f.invoke(ctx, only(app.WithTokens), func(ctx context.Context, a *app.App) error {
		a, unread := a.Current(ctx)
		if unread != nil && !a.Tokens.Enabled() {
			return unread
		}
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
		a, unread := a.Current(ctx) // e-mail needs no saved setting
		f.stack.notePlan(ctx, a)
		return errors.Join(unread, a.Alert(ctx))
	})
}

// Wake is the event of the drain-queue function. The hourly one, and that of a save, bring the sweep.
type Wake struct {
	Sweep bool `json:"sweep,omitzero"`
	// Backup asks for the daily backup, if it is due, and for nothing else: it may need all of an invocation's time.
	Backup bool `json:"backup,omitzero"`
	// SavedAt is when the settings were saved, if that is the reason for the wake.
	SavedAt time.Time `json:"saved_at,omitzero"`
}

// unreadPause is how soon a drainer that has no saved settings tries again. Whole steps let runs agree on one schedule.
const unreadPause = 5 * time.Minute

// Drain is the handler of the drain-queue function. It never invokes itself:
// what it leaves undone gets a schedule, and Lambda retries a run that fails.
func (f *Function) Drain(ctx context.Context, wake Wake) error {
	return f.invoke(ctx, openDrainer, func(ctx context.Context, a *app.App) error {
		if wake.Backup {
			return backUp(ctx, a)
		}
		if !wake.SavedAt.IsZero() {
			if err := a.ResumeAfterSave(ctx, wake.SavedAt); err != nil {
				return err
			}
		}
		a, unread := a.Current(ctx)
		if unread != nil {
			return errors.Join(unread, f.stack.arm(ctx, "drain-queue", time.Now().Add(unreadPause).Truncate(unreadPause)))
		}
		replayed, err := a.ReplaySpool(store.Hurried(ctx)) // each spooled webhook wakes a drainer
		err = errors.Join(err, f.stack.arm(ctx, "drain-queue", replayed.Left.NextTry(time.Now())))
		if replayed.Away {
			return err
		}
		if !wake.SavedAt.IsZero() {
			err = errors.Join(err, a.Ledger.MatchAddedAccounts(ctx))
		}
		if wake.Sweep || !wake.SavedAt.IsZero() { // a new key may open a gateway's list
			err = errors.Join(err, a.Sweep(ctx))
		}
		next, drained := a.Drain(ctx)
		return errors.Join(err, drained, f.stack.arm(ctx, "drain-queue", next))
	})
}

// openDrainer leaves out the wake that follows a change of the books. This run finds the tasks of its own changes.
func openDrainer(settings *config.Settings, log *slog.Logger, host app.Host) (*app.App, error) {
	host.WakeDrainer = func(context.Context) {}
	return app.Open(settings, log, host, app.WithSpool, app.WithDrainer)
}

func backUp(ctx context.Context, a *app.App) error {
	a, _ = a.Current(ctx) // without the saved settings the backup fails, and says why
	ctx, cancel := endingEarly(ctx, backup.RecordTime)
	defer cancel()
	return a.BackUpIfDue(ctx)
}
