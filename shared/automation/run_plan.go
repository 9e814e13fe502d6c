package automation

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

const kindPlan = "rule.plan"

// planning is the payload of kindPlan: the waits for order.due of one rule, or of some orders, are to be brought up to date.
type planning struct {
	Rule   string    `json:"rule,omitempty"`
	Orders []string  `json:"orders,omitempty"`
	At     time.Time `json:"at"` // a moment after this is still to come
}

func (p planning) draft() queue.Draft { return queue.NewDraft(kindPlan, p) }

// planningFor takes events of any origin: an imported order has its reminder too.
func planningFor(events []ledger.Event) []queue.Draft {
	var p planning
	for _, e := range events {
		if e.Type == ledger.OrderUpdated || e.Type == ledger.OrderCreated && e.Order.DueAt != nil {
			p.Orders, p.At = append(p.Orders, e.Order.Code), events[0].Timestamp
		}
	}
	if p.Orders == nil {
		return nil
	}
	return []queue.Draft{p.draft()}
}

// dueRuns pairs the rules r for order.due with the orders o. A key stands for a rule, an order and its due time.
const dueRuns = `
	FROM tingting.rules r, tingting.orders o,
	     LATERAL (SELECT o.code || '_' || extract(epoch FROM o.due_at)::bigint, o.due_at + r.delay) due (name, moment)
	WHERE r.on_since IS NOT NULL AND 'order.due' = ANY (r.events) `

const insertDueRuns = `
	INSERT INTO tingting.runs (key, rule, rule_version, event_id, event_type, event_at, origin, order_code, waits, start_at, state, reason)
	SELECT md5(r.name || ' ' || due.name), r.name, r.version, 'due_' || due.name, 'order.due', o.due_at, 'live', o.code, true, `

// plan reads the orders as they are now, so the order in which its tasks run does not matter.
func (r *Rules) plan(ctx context.Context, tasks []queue.Task) error {
	batch := &pgx.Batch{}
	batch.Queue(lockRules)
	for _, task := range tasks {
		var p planning
		if err := json.Unmarshal(task.Payload, &p); err != nil {
			return err
		}
		if p.Rule != "" {
			p.queueForRule(batch)
		} else {
			p.queueForOrders(batch)
		}
	}
	queue.CompleteIn(batch, tasks)
	return r.DB.SendBatch(ctx, batch).Close()
}

func (p planning) queueForRule(batch *pgx.Batch) {
	// With a new delay, a moment that had passed may be still to come.
	batch.Queue(`
		DELETE FROM tingting.runs w USING tingting.rules r
		WHERE r.name = $1 AND w.rule = $1 AND w.reason = $3 AND w.event_at + r.delay > $2`, p.Rule, p.At, rule.MomentPassed)
	batch.Queue(insertDueRuns+`due.moment, 'waiting', ''`+dueRuns+`AND r.name = $1 AND o.due_at > $2::timestamptz - r.delay
		ON CONFLICT (key) DO NOTHING`, p.Rule, p.At)
}

// queueForOrders moves each wait to its order's present due time. A wait that
// is moved to a moment in the past starts at once, if the order is not yet due.
func (p planning) queueForOrders(batch *pgx.Batch) {
	batch.Queue(`
		WITH moved AS (
			DELETE FROM tingting.runs w USING tingting.orders o
			WHERE w.order_code = ANY ($1::text[]) AND w.state = 'waiting' AND w.event_type = 'order.due'
			  AND o.code = w.order_code AND o.due_at IS DISTINCT FROM w.event_at
			RETURNING w.rule, w.order_code)`+
		insertDueRuns+`greatest(due.moment, $2),
		       CASE WHEN due.moment > greatest($2, r.on_since) OR (r.name, o.code) IN (SELECT * FROM moved) THEN 'waiting' ELSE 'skipped' END,
		       CASE WHEN due.moment > greatest($2, r.on_since) OR (r.name, o.code) IN (SELECT * FROM moved) THEN '' ELSE $3 END`+
		dueRuns+`AND o.code = ANY ($1) AND greatest(o.due_at, due.moment) > $2::timestamptz
		ON CONFLICT (key) DO NOTHING`, p.Orders, p.At, rule.MomentPassed)
}
