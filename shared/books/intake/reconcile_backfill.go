package intake

import (
	"context"
	"errors"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// BackfillOptions say which times to fetch, [From, Until), and whether their events may start rules.
type BackfillOptions struct {
	From, Until time.Time
	RunRules    bool
}

// Backfilled is what a backfill added to the books.
type Backfilled struct {
	BackfillOptions
	Gateways []Reconciled
	In, Out  bank.Sum
	Settled  []string // the codes of the orders that its money paid in full
	Complete bool
}

// Backfill is Reconcile for any times, whenever reconciliation was turned on.
// What it finds is matched before it returns, and gets no notice of its own. It
// does not move the sweep's place; if it fails, run it again.
func (r *Reconciler) Backfill(ctx context.Context, options BackfillOptions) (done Backfilled, err error) {
	done.BackfillOptions = options
	var newest int64
	if err := r.db.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM tingting.transactions`).Scan(&newest); err != nil {
		return done, err
	}
	done.Gateways, err = r.eachList(func(list gateway.List, found *Reconciled) (err error) {
		for page, more := 1, true; more && err == nil; page++ {
			more, err = r.takePage(ctx, list, span{options.From, options.Until}, page, &options, found)
		}
		return err
	})
	done.Complete = err == nil
	for _, found := range done.Gateways {
		done.In.Add(found.In)
		done.Out.Add(found.Out)
	}
	if matchErr := r.books.MatchPending(ctx); matchErr != nil {
		return done, errors.Join(err, matchErr)
	}
	settled, readErr := store.Values[string](`
		SELECT o.code FROM tingting.transactions t
		JOIN tingting.allocations a ON a.transaction_id = t.id JOIN tingting.orders o ON o.id = a.order_id
		WHERE t.id > $1 AND t.quiet AND o.paid >= o.amount AND NOT o.cancelled
		GROUP BY o.id HAVING sum(a.amount) > 0 ORDER BY o.id`, newest).From(ctx, r.db)
	done.Settled = settled
	return done, errors.Join(err, readErr)
}
