package rulebook

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
)

// withCustomers adds to each subject the customer that it belongs to.
func (b Book) withCustomers(ctx context.Context, subjects ...rule.Subject) ([]rule.Subject, error) {
	var codes []string
	for _, s := range subjects {
		if code := s.CustomerCode(); code != "" {
			codes = append(codes, code)
		}
	}
	found, err := b.Ledger.CustomersByCode(ctx, codes...)
	for i, s := range subjects {
		if n := slices.IndexFunc(found, func(c ledger.Statement) bool { return c.Code == s.CustomerCode() }); n >= 0 {
			subjects[i] = s.With(found[n])
		}
	}
	return subjects, err
}

// asCustomers turns the subjects that belong to a customer into those of the customer's own event, and drops the others.
func asCustomers(subjects []rule.Subject, eventType string) (theirs []rule.Subject) {
	for _, s := range subjects {
		switch {
		case s.Customer == nil:
		case eventType == rule.CustomerDue:
			theirs = append(theirs, rule.Subject{Customer: s.Customer})
		case s.Transaction != nil:
			theirs = append(theirs, rule.Subject{Customer: s.Customer, Transaction: s.Transaction, Paid: s.Transaction.Amount})
		}
	}
	return theirs
}

// eventOn gives a trial of customer.due the time of the customer's next due order.
func eventOn(e rule.Event, s rule.Subject) rule.Event {
	if e.Type == rule.CustomerDue && s.Customer != nil {
		if i := slices.IndexFunc(s.Customer.Bills, func(o ledger.Order) bool { return o.DueAt != nil && !o.Overdue() }); i >= 0 {
			e.Timestamp = *s.Customer.Bills[i].DueAt
		}
	}
	return e
}

func madeUpCustomer(eventType string) rule.Subject {
	s := madeUp()
	s.Customer = &ledger.Statement{
		Payer: ledger.Payer{Code: "KHACH1", Reference: "KHACH1", Customer: s.Order.Customer, Owed: s.Order.Owed, OpenOrders: 1, PayURL: s.Order.PayURL},
		Bills: []ledger.Order{*s.Order},
	}
	return asCustomers([]rule.Subject{s}, eventType)[0]
}
