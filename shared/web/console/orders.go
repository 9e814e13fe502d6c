package console

import (
	"net/url"

	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

func (c *Console) orderRoutes() {
	c.route("GET /console/orders", staff.Viewer, c.orders)
	c.route("GET /console/orders/new", staff.Staff, c.newOrderPage)
	c.route("POST /console/orders/new", staff.Staff, c.createOrder)
	c.route("GET /console/orders/{code}", staff.Viewer, c.orderPage)
	c.route("POST /console/orders/{code}/cash", staff.Staff, c.amend(c.entry(ledger.Cash)))
	c.route("POST /console/orders/{code}/refund", staff.Staff, c.amend(c.entry(ledger.Refund)))
	c.route("POST /console/orders/{code}/change", staff.Staff, c.amend(c.changeOrder))
	c.route("POST /console/orders/{code}/cancel", staff.Staff, c.amend(c.cancelOrder))
	c.route("POST /console/orders/{code}/erase", staff.Owner, c.amend(c.eraseCustomer))
}

var orderFilters = map[string]find.OrderFilter{
	"":          {},
	"owing":     {Owing: true},
	"overdue":   {Overdue: true},
	"deposited": {Statuses: []ledger.OrderStatus{ledger.OrderDeposited}, Owing: true},
	"paid":      {Statuses: []ledger.OrderStatus{ledger.OrderPaid, ledger.OrderOverpaid}},
	"overpaid":  {Statuses: []ledger.OrderStatus{ledger.OrderOverpaid}},
	"cancelled": {Statuses: []ledger.OrderStatus{ledger.OrderCancelled}},
	"holding":   {Holding: true},
}

func (c *Console) orders(v *visit) (err error) {
	filter, ok := orderFilters[v.query("show")]
	if !ok {
		return errNoSuchFilter
	}
	filter.Search, filter.Before, filter.Limit = v.query("q"), v.before(), pageSize
	if filter.From, filter.Until, err = v.days(); err != nil {
		v.refuse(err)
		return show(v, "orders", list[ledger.Order](v, nil, 0))
	}
	orders, next, err := find.Orders(v.ctx, c.Ledger, filter)
	if err != nil {
		return err
	}
	return show(v, "orders", list(v, orders, next, "all", "owing", "overdue", "deposited", "paid", "overpaid", "cancelled", "holding"))
}

func orderPath(code string) string { return "/console/orders/" + url.PathEscape(code) }
