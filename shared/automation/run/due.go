package run

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
)

// A rule for order.due has a waiting run for each order whose moment is still to
// come. These statements read the orders as they are now, so their order does not matter.

// dueRuns pairs the rules r for order.due with the orders o. A key stands for a rule, an order and its due time.
const dueRuns = `
	FROM tingting.rules r, tingting.orders o,
	     LATERAL (SELECT o.code || '_' || extract(epoch FROM o.due_at)::bigint, o.due_at + r.delay) due (name, moment)
	WHERE r.on_since IS NOT NULL AND 'order.due' = ANY (r.events) `

// insertDueRuns goes on with start_at, look_at, state and code.
const insertDueRuns = `
	INSERT INTO tingting.runs (key, rule, event_id, event_type, event_at, origin, order_code, waits, start_at, look_at, state, code)
	SELECT md5(r.name || ' ' || due.name)::uuid, r.name, 'due_' || due.name, 'order.due', o.due_at, 'live', o.code, true, `

func queueDueRunsOfRule(batch *pgx.Batch, name string) {
	// With a new delay, a moment that had passed may be still to come.
	batch.Queue(`
		DELETE FROM tingting.runs w USING tingting.rules r
		WHERE r.name = $1 AND w.rule = $1 AND w.code = $2 AND w.event_at + r.delay > now()`, name, momentPassed.Code)
	batch.Queue(insertDueRuns+`due.moment, due.moment, 'waiting', ''`+dueRuns+`AND r.name = $1 AND o.due_at > (SELECT now() - delay FROM tingting.rules WHERE name = $1)
		ON CONFLICT (key) DO NOTHING`, name)
}

// queueDueRunsOfOrders moves each wait to its order's present due time. A wait that is moved to a moment in the
// past starts at once, if the order is not yet due. It takes events of any origin: an imported order has its reminder too.
func queueDueRunsOfOrders(batch *pgx.Batch, events []ledger.Event) {
	var codes []string
	for _, e := range events {
		if e.Type == ledger.OrderUpdated || e.Type == ledger.OrderCreated && e.Order.DueAt != nil {
			codes = append(codes, e.Order.Code)
		}
	}
	if codes == nil {
		return
	}
	const wanted = `due.moment > greatest($2, r.on_since) OR (r.name, o.code) IN (SELECT * FROM moved)`
	batch.Queue(`
		WITH moved AS (
			DELETE FROM tingting.runs w USING tingting.orders o
			WHERE w.order_code = ANY ($1::text[]) AND w.state = 'waiting' AND w.event_type = 'order.due' AND w.asked_by IS NULL
			  AND o.code = ANY ($1) AND o.code = w.order_code AND o.due_at IS DISTINCT FROM w.event_at
			RETURNING w.rule, w.order_code)`+
		insertDueRuns+`greatest(due.moment, $2), CASE WHEN `+wanted+` THEN greatest(due.moment, $2) END,
		       CASE WHEN `+wanted+` THEN 'waiting' ELSE 'skipped' END, CASE WHEN `+wanted+` THEN '' ELSE $3 END`+
		dueRuns+`AND o.code = ANY ($1) AND greatest(o.due_at, due.moment) > $2::timestamptz
		ON CONFLICT (key) DO NOTHING`, codes, events[0].Timestamp, momentPassed.Code)
}
