package console

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// customerCandidate is a customer that money could go to.
type customerCandidate struct {
	ledger.Payer
	Clue string // why they are suggested; empty if they were searched for
}

// IsCredit reports whether the part that no order has is a customer's.
func (d decision) IsCredit() bool { return d.CustomerCode != "" && d.Unallocated > 0 }

// suggestCustomers offers a suggested order's customer in its place, unless the order owes just that sum.
// A debit may be a refund of either. It costs a round trip only if such an order is suggested.
func (c *Console) suggestCustomers(ctx context.Context, decisions []decision) error {
	var codes []string
	for _, d := range decisions {
		for _, order := range d.Candidates {
			if order.CustomerCode != "" {
				codes = append(codes, order.CustomerCode)
			}
		}
	}
	customers, err := c.Ledger.CustomersByCode(ctx, codes...)
	for i := range decisions {
		d := &decisions[i]
		var orders []candidate
		for _, order := range d.Candidates {
			at := slices.IndexFunc(customers, func(s ledger.Statement) bool { return s.Code == order.CustomerCode })
			switch {
			case at < 0, d.Direction == bank.In && order.Owed > 0 && order.Owed == d.Unallocated:
				orders = append(orders, order)
			case d.Direction == bank.Out:
				orders = append(orders, order)
				d.offer(customers[at].Payer, order.Clue)
			default:
				d.offer(customers[at].Payer, order.Clue)
			}
		}
		d.Candidates = orders
	}
	return err
}

// offer leaves out the customer whose money it is already, and for a debit one who has no credit to give back.
func (d *decision) offer(customer ledger.Payer, clue string) {
	offered := slices.ContainsFunc(d.Customers, func(other customerCandidate) bool { return other.Code == customer.Code })
	if !offered && customer.Code != d.CustomerCode && (d.Direction == bank.In || customer.Credit > 0) {
		d.Customers = append(d.Customers, customerCandidate{customer, clue})
	}
}

func (c *Console) searchCustomers(ctx context.Context, search string) ([]ledger.Payer, error) {
	found, err := find.Customers(ctx, c.Ledger, find.CustomerFilter{Search: search, Limit: searchSize})
	return found.Customers, err
}

// customersOf returns those whose credit or orders a transaction is on.
func (c *Console) customersOf(ctx context.Context, t ledger.Transaction, shares []share) ([]ledger.Statement, error) {
	codes := []string{t.CustomerCode}
	for _, s := range shares {
		codes = append(codes, s.CustomerCode)
	}
	return c.Ledger.CustomersByCode(ctx, slices.DeleteFunc(codes, func(code string) bool { return code == "" })...)
}

// assignToCustomer gives a customer the whole transaction or, if the form says so, only what no order has.
func (c *Console) assignToCustomer(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	if v.posted.Has("only_rest") {
		return c.Ledger.MoveCredit(v.ctx, v.actor(), target, v.posted.Get("customer"))
	}
	return c.Ledger.AssignToCustomer(v.ctx, v.actor(), target, v.posted.Get("customer"))
}

// describeForCustomer is describePlace for that act. It names the customer, so that a wrong tap is seen.
func (c *Console) describeForCustomer(ctx context.Context, t ledger.Transaction, code string) (confirmation, error) {
	customer, err := c.Ledger.Customer(ctx, code)
	if err != nil {
		return confirmation{}, err
	}
	balance, err := c.sayBalance(customer.Payer)
	return confirmation{Act: "customer_" + string(t.Direction), Args: []string{nameOf(customer.Payer), balance}}, err
}
