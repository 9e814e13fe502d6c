package app

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// longestReconciliation bounds how long a slow gateway can keep the queue waiting.
const longestReconciliation = 2 * time.Minute

// Sweep does the hourly chores that come before a drain. One that fails stops no other.
func (a *App) Sweep(ctx context.Context) error {
	errs := []error{a.Ledger.MatchAddedAccounts(ctx), a.reconcile(ctx)} // first, so that the summary counts what they find
	for _, chore := range a.chores {
		errs = append(errs, chore(ctx))
	}
	return errors.Join(append(errs, a.Summarise(ctx, time.Now()), a.tidy(ctx), queue.Prune(ctx, a.DB))...)
}

// choreBudget leaves most of the sweep's time to the drain that follows.
func choreBudget(ctx context.Context, longest time.Duration) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(longest, time.Until(deadline)/3)
	}
	return longest
}

// reconcile does not fail for a gateway: its failure is stored, and alert reports it.
func (a *App) reconcile(ctx context.Context) error {
	budget := choreBudget(ctx, longestReconciliation)
	listing, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	results, _ := a.Reconciler.Reconcile(listing) // each result has its own error
	var missed int64
	for _, r := range results {
		if missed += r.In.Count + r.Out.Count; r.Err != nil {
			a.Log.WarnContext(ctx, "reconciliation failed", "gateway", r.Gateway, "error", r.Err)
			continue
		}
		a.Log.InfoContext(ctx, "reconciled", "gateway", r.Gateway, "listed", r.Listed, "missed", r.In.Count+r.Out.Count,
			"unreadable", r.Unreadable, "other_accounts", r.OtherAccounts, "unfinished", r.Unfinished)
	}
	if missed == 0 {
		return nil
	}
	matching, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	return a.Ledger.MatchPending(matching)
}

// Summarise queues the summary of the day before now, once, on the first call after seven in the morning.
func (a *App) Summarise(ctx context.Context, now time.Time) error {
	if !a.team().HasChat() || now.In(bank.Vietnam).Hour() < notice.SummaryHour {
		return nil
	}
	morning, err := a.Reports.Morning(ctx, now)
	if err != nil {
		return err
	}
	return queue.Add(ctx, a.DB, a.notices.Summary(morning)...)
}

// tidy also makes the plans' orders. It comes after the reconciliation, so that money paid ahead is credit by then.
func (a *App) tidy(ctx context.Context) error {
	var plansDue bool
	batch, now := &pgx.Batch{}, time.Now()
	ledger.QueuePlansDue(batch, now, &plansDue)
	ledger.QueueChores(batch)
	batch.Queue(`INSERT INTO tingting.sweeps (last_at) VALUES (now()) ON CONFLICT (only_row) DO UPDATE SET last_at = now()`)
	if err := a.DB.SendBatch(ctx, batch).Close(); err != nil || !plansDue {
		return err
	}
	_, err := a.Ledger.BillPlans(ctx, now)
	return err
}

// Backfill fetches and matches the transfers of some days, and tells the team in one notice.
func (a *App) Backfill(ctx context.Context, options intake.BackfillOptions) (intake.Backfilled, error) {
	done, err := a.Reconciler.Backfill(ctx, options)
	if !a.team().HasChat() {
		return done, err
	}
	// What was found before a failure is in the books, and gets no other notice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	return done, errors.Join(err, queue.Add(ctx, a.DB, a.notices.Backfill(done)...))
}
