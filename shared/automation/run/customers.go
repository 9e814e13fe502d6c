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

// customersEvent is the customer's own event that can take the place of an order's.
var customersEvent = map[string]string{rule.Receipt: rule.CustomerReceipt, rule.Due: rule.CustomerDue}

// toldAsCustomer reports whether a rule for a customer's own event writes to them in place of this run for one of their orders.
func (p *present) toldAsCustomer(run *row, about rule.Subject) bool {
	instead := &row{
		EventType:    customersEvent[run.EventType],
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
