package run

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// openOrders selects a waiting run for each order that owes money and that the rule $1
// has passed over: one from before it was turned on, or whose wait was dropped.
// An order of the last minute may still be on its way to the rule.
const openOrders = `
	SELECT to_json(x) FROM (
		SELECT md5(r.name || ' ' || e.name) AS key, r.name AS rule, e.prefix || e.name AS event_id, e.type AS event_type, e.at AS event_at, 'live' AS origin,
		       o.code AS order_code, true AS waits, greatest(e.at + r.delay, now()) AS start_at, greatest(e.at + r.delay, now()) AS look_at, 'waiting' AS state,
		       o.customer_code AS debtor
		FROM tingting.rules r, tingting.orders o, LATERAL (
			SELECT 'order.created', o.created_at, 'open_', o.code WHERE r.delay > '0' AND o.created_at < greatest(r.on_since, now() - interval '1 minute')
			UNION ALL
			SELECT 'order.due', o.due_at, 'due_', o.code || '_' || extract(epoch FROM o.due_at)::bigint WHERE o.due_at > now() OR o.due_at IS NOT NULL AND r.delay >= '0'
		) e (type, at, prefix, name)
		WHERE r.name = $1 AND r.on_since IS NOT NULL AND e.type = ANY (r.events) AND o.owed > 0
		  AND NOT EXISTS (SELECT FROM tingting.runs WHERE order_code = o.code AND rule = r.name AND event_type = e.type AND key IS NOT NULL
		                                              AND origin <> 'test' AND code <> $2 AND (e.type <> 'order.due' OR event_at = e.at))
		ORDER BY o.id) x`

// openOrder is a row of openOrders.
type openOrder struct {
	row
	Debtor string `json:"debtor"`
}

// runsFor leaves out the orders that the rule would only skip.
func (a Active) runsFor(orders []openOrder) (runs []*row) {
	for _, o := range orders {
		if a.Program != nil && !a.Spares(o.Debtor) {
			runs = append(runs, &o.row)
		}
	}
	return runs
}

// Offer is the open orders that a rule which waits has passed over.
type Offer struct {
	Orders int
	AtOnce int // those of them that it would act on now
}

// OpenOrders changes nothing.
func (r *Runner) OpenOrders(ctx context.Context, name string) (offer Offer, err error) {
	var orders []openOrder
	batch := &pgx.Batch{}
	batch.Queue(noJIT)
	store.QueueJSON(batch, func(o openOrder) { orders = append(orders, o) }, openOrders, name, momentPassed.Code)
	p, err := r.readRules(ctx, r.DB, batch)
	if err != nil {
		return offer, err
	}
	runs := p.rules[name].runsFor(orders)
	offer.Orders = len(runs)
	offer.AtOnce, err = p.countActing(ctx, p.rules[name], slices.DeleteFunc(runs, func(run *row) bool { return run.StartAt.After(p.now) }))
	return offer, err
}

// CoverOpenOrders gives each of those orders its run, and returns how many there were.
func (r *Runner) CoverOpenOrders(ctx context.Context, by, name string) (n int, err error) {
	err = r.byPerson(ctx, func(tx pgx.Tx, p *present, write *pgx.Batch) error {
		orders, err := store.ReadJSON[openOrder](ctx, tx, openOrders, name, momentPassed.Code)
		runs := p.rules[name].runsFor(orders)
		var keys []string
		for _, run := range runs {
			keys = append(keys, run.Key)
		}
		write.Queue(`DELETE FROM tingting.runs WHERE key = ANY ($1::text[]::uuid[]) AND code = $2`, keys, momentPassed.Code)
		queueNew(write, runs...)
		n = len(runs)
		return err
	})
	if err == nil {
		r.Log.InfoContext(ctx, "rule applied to open orders", "rule", name, "orders", n, "by", by)
	}
	return n, err
}
