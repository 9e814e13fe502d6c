package run

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// A rule for customer.due has a waiting run for each customer and day on which an order of theirs is due, as due.go has for orders.

const dueDays = `(
	SELECT customer_code, date_trunc('day', due_at, 'Asia/Ho_Chi_Minh') AS day, min(due_at) AS due_at FROM tingting.orders
	WHERE customer_code IS NOT NULL AND due_at IS NOT NULL AND NOT cancelled GROUP BY 1, 2) o`

func (p *present) isDueOn(customer string, at time.Time) bool {
	return slices.ContainsFunc(p.dueDays[customer], bank.StartOfDay(at).Equal)
}

// insertCustomersDueRuns goes on with conditions on the rule r, the day o and due.moment. None starts before $2.
const insertCustomersDueRuns = `
	INSERT INTO tingting.runs (key, rule, event_id, event_type, event_at, origin, customer_code, waits, start_at, look_at, state)
	SELECT md5(r.name || ' ' || due.name)::uuid, r.name, 'due_' || due.name, 'customer.due', o.due_at, 'live', o.customer_code, true,
	       greatest(due.moment, $2::timestamptz), greatest(due.moment, $2), 'waiting'
	FROM tingting.rules r, ` + dueDays + `,
	     LATERAL (SELECT o.customer_code || '_' || extract(epoch FROM o.day)::bigint, o.due_at + r.delay) due (name, moment)
	WHERE r.on_since IS NOT NULL AND 'customer.due' = ANY (r.events) AND `

func queueCustomersDueRunsOfRule(batch *pgx.Batch, name string) {
	batch.Queue(insertCustomersDueRuns+`r.name = $1 AND due.moment > now() ON CONFLICT (key) DO NOTHING`, name, time.Time{})
}

// queueCustomersDueRunsOfOrders drops the waits for days on which nothing is due any more, and places the new
// ones. A wait that is moved to a moment in the past starts at once, if the new day's time has not come.
func queueCustomersDueRunsOfOrders(batch *pgx.Batch, events []ledger.Event) {
	var codes []string
	for _, e := range events {
		if (e.Type == ledger.OrderUpdated || e.Type == ledger.OrderCreated) && e.Order.CustomerCode != "" {
			codes = append(codes, e.Order.CustomerCode)
		}
	}
	if codes == nil {
		return
	}
	batch.Queue(`
		WITH moved AS (
			DELETE FROM tingting.runs w
			WHERE customer_code = ANY ($1::text[]) AND state = 'waiting' AND event_type = 'customer.due' AND asked_by IS NULL
			  AND NOT EXISTS (SELECT FROM `+dueDays+` WHERE o.customer_code = w.customer_code AND day = date_trunc('day', w.event_at, 'Asia/Ho_Chi_Minh'))
			RETURNING rule, customer_code)`+
		insertCustomersDueRuns+`o.customer_code = ANY ($1)
			AND (due.moment > greatest($2, r.on_since) OR o.due_at > $2 AND (r.name, o.customer_code) IN (SELECT * FROM moved))
		ON CONFLICT (key) DO NOTHING`, codes, events[0].Timestamp)
}
