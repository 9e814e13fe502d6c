package console

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/books/ledger"
)

// searchSize is how many orders a transaction's page shows at a time.
const searchSize = 10

type transactionView struct {
	Decision   decision
	Shares     []share
	Customers  []ledger.Statement // whose credit or orders it is on
	MoreOrders string             // the address of the search's next page
	History    history
}

// share is an order, and what it has of a transaction.
type share struct {
	ledger.Order
	Share ledger.Allocation
}

func (c *Console) transactionPage(v *visit) error {
	t, err := c.pathTransaction(v)
	if err != nil {
		return err
	}
	decisions, err := c.decisions(v, t)
	if err != nil {
		return err
	}
	view := transactionView{Decision: decisions[0]}
	if search := v.query("q"); search != "" {
		var next int64
		if view.Decision.Candidates, next, err = c.searchOrders(v.ctx, search, v.before(), searchSize); err != nil {
			return err
		}
		view.MoreOrders = v.olderPage(next)
		customers, err := c.searchCustomers(v.ctx, search)
		if err != nil {
			return err
		}
		view.Decision.Customers = nil
		for _, customer := range customers {
			view.Decision.offer(customer, "")
		}
	}
	view.Decision.Candidates = slices.DeleteFunc(view.Decision.Candidates, func(o candidate) bool { return t.ShareOf(o.Code) == t.Amount })
	if view.Shares, err = c.sharesOf(v.ctx, t); err != nil {
		return err
	}
	if view.Customers, err = c.customersOf(v.ctx, t, view.Shares); err != nil {
		return err
	}
	if view.History, err = c.transactionHistory(v.ctx, t); err != nil {
		return err
	}
	return show(v, "transaction", view)
}

func (c *Console) pathTransaction(v *visit) (ledger.Transaction, error) {
	id, err := v.pathID()
	if err != nil {
		return ledger.Transaction{}, err
	}
	return c.Ledger.Transaction(v.ctx, id)
}

// sharesOf returns the orders that a transaction is on, in its own order.
func (c *Console) sharesOf(ctx context.Context, t ledger.Transaction) ([]share, error) {
	var codes []string
	for _, allocation := range t.Allocations {
		codes = append(codes, allocation.OrderCode)
	}
	orders, err := c.ordersInTurn(ctx, codes)
	var shares []share
	for _, order := range orders {
		shares = append(shares, share{order, t.AllocationOf(order.Code)})
	}
	return shares, err
}

// ordersInTurn returns those of the orders that exist, in the order of their codes.
func (c *Console) ordersInTurn(ctx context.Context, codes []string) ([]ledger.Order, error) {
	if len(codes) == 0 {
		return nil, nil
	}
	orders, err := c.Ledger.OrdersByCode(ctx, codes...)
	slices.SortFunc(orders, func(a, b ledger.Order) int { return slices.Index(codes, a.Code) - slices.Index(codes, b.Code) })
	return orders, err
}
