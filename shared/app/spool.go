package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/service/gateway"
)

// WithSpool builds the spool. It needs no setting.
func WithSpool(a *App) error {
	if a.Spool != nil {
		return nil
	}
	if err := withRecorder(a); err != nil {
		return err
	}
	a.Spool = intake.NewSpool(intake.SpoolOptions{
		Store: a.host.Store, DB: a.DB, Log: a.Log, Wake: a.host.WakeSpool, Reader: a.spoolReader, Recorder: a.Recorder,
	})
	return nil
}

// spoolReader reads a gateway even if it has been turned off since: its entries were authentic.
func (a *App) spoolReader(source string) (intake.Reader, error) {
	for _, g := range gateway.All(a.Settings) {
		if g.ID == source {
			return a.Recorder.Reader(g), nil
		}
	}
	for _, m := range mounts() {
		if m.name == source && m.reader != nil {
			return buildLate(a, m.reader)
		}
	}
	return nil, fmt.Errorf("this version of Tingting reads no webhook of %s", source)
}

// Spooled reports whether webhooks wait for the database. It lists the spool
// once, and does not count an entry that the database has refused.
func (a *App) Spooled(ctx context.Context) (bool, error) {
	backlog, err := a.Spool.Backlog(ctx)
	return backlog.Waiting > 0, err
}

// ReplaySpool stores what is spooled, or tells the team once that it cannot. It
// leaves half of its time to the caller, who then runs the drainer.
func (a *App) ReplaySpool(ctx context.Context) (intake.Replayed, error) {
	replaying := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		replaying, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	replayed, err := a.Spool.Replay(replaying)
	if replayed.Stored > 0 {
		a.Log.InfoContext(ctx, "spool replayed", "stored", replayed.Stored, "waiting", replayed.Left.Waiting)
	}
	if err != nil && replayed.Stored == 0 && replayed.Left.Payments > 0 && ctx.Err() == nil {
		err = errors.Join(err, a.Spool.TellOnce(ctx, a.tellSpooled))
	}
	return replayed, err
}

func (a *App) tellSpooled(ctx context.Context, backlog intake.Backlog) error {
	if err := a.build(WithAlerts); err != nil {
		return err
	}
	return a.Alerts.TellSpooled(ctx, backlog.Payments, backlog.Oldest)
}
