package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/queue"
)

// Backups returns the shop's backups. It does no I/O.
func (a *App) Backups() backup.Shop {
	key, _ := a.key() // without one, a backup fails and says so
	return backup.Shop{DB: a.DB, Key: key, Store: a.host.Store, Plan: a.DatabasePlan(), InEnvironment: a.Settings.Locked, Secrets: a.Settings.Secrets()}
}

// BackUpIfDue is for every hour. It does not fail for a failure that is stored: alert reports that.
func (a *App) BackUpIfDue(ctx context.Context) error {
	made, err := a.Backups().Daily(ctx)
	if made.Name != "" {
		a.Log.InfoContext(ctx, "backed up", "name", made.Name, "bytes", made.Bytes)
	}
	if errors.Is(err, backup.ErrFailed) {
		a.Log.ErrorContext(ctx, "no backup was made", "error", err)
		a.host.WakeAlert(ctx)
		return nil
	}
	return err
}

func mountBackups(a *App) error {
	rules, err := a.Rules()
	if err == nil {
		a.Console.AddBackups(a.Backups(), rules.Runner)
	}
	return err
}

func drainRestores(a *App) error {
	a.handlers = append(a.handlers, queue.Handler{Kind: restored.KindRecover, Batch: 10, Workers: 1,
		Work: func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
			outcome := queue.Done()
			switch err := a.recoverFromRestore(ctx); {
			case errors.Is(err, errStillListing): // each turn reads more, so it has not failed
				outcome = queue.Wait(time.Second, nil)
			case err != nil:
				outcome = queue.Retry(err)
			}
			return slices.Repeat([]queue.Outcome{outcome}, len(tasks))
		}})
	return nil
}

var errStillListing = errors.New("a gateway's list is not read to its end yet")

// recoverFromRestore tells the team, and fetches what others still know. It is harmless to repeat.
func (a *App) recoverFromRestore(ctx context.Context) error {
	last, err := restored.Read().From(ctx, a.DB)
	if err != nil {
		return err
	}
	for chat, notice := range a.team().Tell(alert.RestoreNotice(a.language(), last)) {
		if err := queue.Add(ctx, a.DB, notice.Once(fmt.Sprint("restore:", last.LeastID, ":", chat))); err != nil {
			return err
		}
	}
	if err := a.readListsSince(ctx, last.NoticedAt); err != nil {
		return err
	}
	if woo := a.Woo(); woo != nil {
		if err := a.pollWoo(ctx, woo); err != nil {
			return err
		}
	}
	// Or alert would report a sweep that stopped at the time of the backup.
	if err := errors.Join(a.tidy(ctx), run.ResumeAll(ctx, a.DB)); err != nil {
		return err
	}
	a.host.WakeRefresh(ctx) // its probe finds a Zalo token that has been replaced since
	a.host.WakeAlert(ctx)
	return nil
}

// readListsSince wants one whole reading of each list that began after a moment. It need not fit in one turn: a long list never would.
func (a *App) readListsSince(ctx context.Context, moment time.Time) error {
	listing, cancel := context.WithTimeout(ctx, choreBudget(ctx, time.Minute))
	defer cancel()
	results, _ := a.Reconciler.Reconcile(listing) // a gateway's failure is stored: alert reports it, and the sweep tries again
	if !slices.ContainsFunc(results, func(r intake.Reconciled) bool { return r.Unfinished }) {
		return nil
	}
	lists, err := a.Reconciler.Lists().From(ctx, a.DB)
	if slices.ContainsFunc(lists, func(list intake.ListState) bool { return list.FailingSince == nil && list.ReadAt.Before(moment) }) {
		return errStillListing
	}
	return err
}
