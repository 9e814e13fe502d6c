package run

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// customers is what is known now of the customers that some runs are about. A shop with none reads nothing for it.
type customers struct {
	statements map[string]ledger.Statement
	payments   map[ledger.PaymentOf]ledger.CustomerPayment
	// dueDays has the start of each day on which an order of theirs is due, for the runs of customer.due.
	dueDays map[string][]time.Time
}

// readCustomers reads those of the runs, and those with these codes.
func (p *present) readCustomers(ctx context.Context, runs []*row, codes ...string) error {
	var payments []ledger.PaymentOf
	var reminded []string
	for _, run := range runs {
		code := cmp.Or(run.CustomerCode, p.subject(run).CustomerCode())
		switch codes = append(codes, code); {
		case rule.IsReceipt(run.EventType) && code != "":
			payments = append(payments, ledger.PaymentOf{CustomerCode: code, TransactionID: run.TransactionID})
		case run.EventType == rule.CustomerDue:
			reminded = append(reminded, run.CustomerCode)
		}
	}
	if codes = slices.DeleteFunc(codes, func(code string) bool { return code == "" }); len(codes) == 0 {
		return nil
	}
	if p.statements == nil {
		p.customers = customers{map[string]ledger.Statement{}, map[ledger.PaymentOf]ledger.CustomerPayment{}, map[string][]time.Time{}}
	}
	batch := &pgx.Batch{}
	p.Ledger.QueueCustomers(batch, func(s ledger.Statement) { p.statements[s.Code] = s }, codes...)
	ledger.QueueCustomerPayments(batch, func(found ledger.CustomerPayment) { p.payments[found.Of] = found }, payments...)
	if reminded != nil {
		type dueDay struct {
			Code string    `json:"customer_code"`
			Day  time.Time `json:"day"`
		}
		store.QueueJSON(batch, func(d dueDay) { p.dueDays[d.Code] = append(p.dueDays[d.Code], d.Day) },
			`SELECT to_json(o) FROM `+dueDays+` WHERE customer_code = ANY ($1::text[])`, reminded)
	}
	return p.DB.SendBatch(ctx, batch).Close()
}

// readCustomersOf reads the customers that events are about.
func (p *present) readCustomersOf(ctx context.Context, events iter.Seq[ledger.Event]) error {
	codes := map[string]bool{}
	for e := range events {
		codes[rule.SubjectOf(e).CustomerCode()] = true
	}
	return p.readCustomers(ctx, nil, slices.Collect(maps.Keys(codes))...)
}

func (run *row) payment() ledger.PaymentOf {
	return ledger.PaymentOf{CustomerCode: run.CustomerCode, TransactionID: run.TransactionID}
}

// withCustomer adds to a subject the customer that it belongs to.
func (p *present) withCustomer(s rule.Subject) rule.Subject {
	if now, known := p.statements[s.CustomerCode()]; known {
		return s.With(now)
	}
	return s
}

// customerSubject is subject for one of a customer's own events.
func (p *present) customerSubject(run *row) (s rule.Subject) {
	if now, known := p.statements[run.CustomerCode]; known {
		s.Customer = &now
	}
	if payment, counts := p.payments[run.payment()]; counts {
		s.Transaction, s.Paid = &payment.Transaction, payment.Amount
	}
	return s
}

// toldAsCustomer reports whether a rule for a customer's own event writes to them in place of this run for one of their orders.
func (p *present) toldAsCustomer(run *row, about rule.Subject) bool {
	instead := &row{
		EventType:    map[string]string{rule.Receipt: rule.CustomerReceipt, rule.Due: rule.CustomerDue}[run.EventType],
		CustomerCode: about.CustomerCode(), TransactionID: run.TransactionID, EventAt: run.EventAt, Origin: run.Origin,
	}
	if instead.EventType == "" || instead.CustomerCode == "" || run.AskedBy != "" {
		return false
	}
	for _, a := range p.rules {
		if a.When.Has(instead.EventType) && a.wasInTimeFor(run, about) && p.reaches(a, instead) {
			return true
		}
	}
	return false
}

// wasInTimeFor reports whether a rule for customers has a run beside this one of an order.
// A wait is placed only if both the rule and the order are there before its moment.
func (a Active) wasInTimeFor(run *row, about rule.Subject) bool {
	if run.EventType != rule.Due {
		return !run.EventAt.Before(a.since)
	}
	moment := run.EventAt.Add(a.Offset)
	return moment.After(a.since) && about.Order != nil && moment.After(about.Order.CreatedAt)
}

// reaches reports whether such a run of a rule has a message that can go to its customer:
// the condition holds, the channel is set up, and they have an address on it.
func (p *present) reaches(a Active, run *row) bool {
	data := p.See(run.event(), p.customerSubject(run))
	if skip, err := a.Test(data); skip != nil || err != nil {
		return false
	}
	return slices.ContainsFunc(a.ToCustomer, func(i int) bool {
		step := a.Fill(i, data)
		return !step.Stopped() && step.Lacks == nil && p.Kinds.Named(step.Kind).Lacks() == ""
	})
}

// debtOf returns what a run's order or customer owes, and the money that may have paid it.
func (p *present) debtOf(run *row) (owed int64, likely find.LikelyMoney) {
	if run.CustomerCode == "" {
		order := p.orders[p.orderCodeOf(run)]
		return order.Owed, cmp.Or(p.likelyPaid[order.Code], p.likelyPaid[order.CustomerCode])
	}
	customer := p.statements[run.CustomerCode]
	likely = p.likelyPaid[customer.Code]
	for _, bill := range customer.Bills {
		likely = cmp.Or(likely, p.likelyPaid[bill.Code])
	}
	return customer.Owed, likely
}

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

// customersToldOfMore returns the codes of those customers who have been, or may have been, told of more money than they have of it now.
func (r *Runner) customersToldOfMore(ctx context.Context, codes []string) (told []string, err error) {
	if len(codes) == 0 {
		return nil, nil
	}
	type receipt struct {
		ledger.PaymentOf
		Amount int64
	}
	receipts, err := store.All[receipt](ctx, r.DB, `
		SELECT DISTINCT ON (1, 2) customer_code, transaction_id, coalesce(share_told, 0)
		FROM tingting.runs r, LATERAL (SELECT * FROM tingting.run_actions WHERE run_id = r.id AND is_receipt AND attempted_at IS NOT NULL OFFSET 0) a
		WHERE customer_code = ANY ($1::text[]) AND origin <> $2 ORDER BY 1, 2, attempted_at DESC`, codes, originTest)
	if err != nil || len(receipts) == 0 {
		return nil, err
	}
	var payments []ledger.PaymentOf
	for _, sent := range receipts {
		payments = append(payments, sent.PaymentOf)
	}
	now, batch := map[ledger.PaymentOf]int64{}, &pgx.Batch{}
	ledger.QueueCustomerPayments(batch, func(p ledger.CustomerPayment) { now[p.Of] = p.Amount }, payments...)
	err = r.DB.SendBatch(ctx, batch).Close()
	for _, sent := range receipts {
		if now[sent.PaymentOf] < sent.Amount {
			told = append(told, sent.CustomerCode)
		}
	}
	return told, err
}
