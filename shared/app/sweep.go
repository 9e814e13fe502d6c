package app

import (
	"context"
	"errors"
	"time"

	"github.com/tingting/tingting/shared/queue"
)

// longestReconciliation bounds how long a slow gateway can keep the queue waiting.
const longestReconciliation = 2 * time.Minute

// Sweep does the hourly chores that come before a drain. One that fails stops no other.
func (a *App) Sweep(ctx context.Context) error {
	a.reconcile(ctx) // first, so that the summary counts what it finds
	return errors.Join(a.Ledger.Summarise(ctx, time.Now()), queue.Prune(ctx, a.DB))
}

// reconcile leaves most of the sweep's time to the drain that follows. A gateway's
// failure is not the sweep's: the ledger stores it, and alert reports it.
func (a *App) reconcile(ctx context.Context) {
	budget := longestReconciliation
	if deadline, ok := ctx.Deadline(); ok {
		budget = min(budget, time.Until(deadline)/3)
	}
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	results, _ := a.Ledger.Reconcile(ctx) // each result has its own error
	for _, r := range results {
		if r.Err != nil {
			a.Log.WarnContext(ctx, "reconciliation failed", "gateway", r.Gateway, "error", r.Err)
			continue
		}
		a.Log.InfoContext(ctx, "reconciled", "gateway", r.Gateway, "listed", r.Listed, "missed", r.In.Count+r.Out.Count,
			"unreadable", r.Unreadable, "unfinished", r.Unfinished)
	}
}
