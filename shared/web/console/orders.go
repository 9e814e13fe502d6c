package console

import (
	"net/url"

	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/staff"
)

func (c *Console) orderRoutes() {
	c.route("GET /console/orders", staff.Viewer, c.orders)
	c.route("GET /console/orders/new", staff.Staff, c.newOrderPage)
	c.route("POST /console/orders/new", staff.Staff, c.createOrder)
	c.route("GET /console/orders/{code}", staff.Viewer, c.orderPage)
	c.route("POST /console/orders/{code}/cash", staff.Staff, c.onOrder(c.entry(ledger.Cash)))
	c.route("POST /console/orders/{code}/refund", staff.Staff, c.onOrder(c.entry(ledger.Refund)))
	c.route("POST /console/orders/{code}/change", staff.Staff, c.onOrder(c.changeOrder))
	c.route("POST /console/orders/{code}/cancel", staff.Staff, c.onOrder(orderAct(c.Ledger.CancelOrder)))
	c.route("POST /console/orders/{code}/reopen", staff.Staff, c.onOrder(orderAct(c.Ledger.ReopenOrder)))
	c.route("POST /console/orders/{code}/keep", staff.Staff, c.onOrder(orderAct(c.Ledger.KeepMoney)))
	c.route("POST /console/orders/{code}/undo", staff.Staff, c.onOrder(c.undoOnOrder))
	c.route("POST /console/orders/{code}/erase", staff.Owner, c.onOrder(c.eraseCustomer))
}

var orderFilters = map[string]find.OrderFilter{
	"":          {},
	"owing":     {Owing: true},
	"overdue":   {Overdue: true},
	"deposited": {Statuses: []ledger.OrderStatus{ledger.OrderDeposited}, Owing: true},
	"paid":      {Statuses: []ledger.OrderStatus{ledger.OrderPaid, ledger.OrderOverpaid}},
	"overpaid":  {Overpaid: true},
	"cancelled": {Statuses: []ledger.OrderStatus{ledger.OrderCancelled}},
	"holding":   {Holding: true},
}

var orderChoices = []string{"all", "owing", "overdue", "deposited", "paid", "overpaid", "cancelled", "holding"}

// orderFilter is the one reading of the address for the list, its sum and its export.
func (v *visit) orderFilter() (filter find.OrderFilter, err error) {
	filter, ok := orderFilters[v.query("show")]
	if !ok {
		return filter, errNoSuchFilter
	}
	filter.Search, filter.CustomerCode = v.query("q"), v.query("customer")
	filter.From, filter.Until, err = v.days()
	return filter, err
}

type ordersView struct {
	listing[ledger.Order]
	// Totals is nil unless the list is of debts, or of money that is held. Its rows then show those, and not the amounts.
	Totals    *report.Backlog
	AllTotals string // the address that counts past the limit
	ByDay     bool
}

func (c *Console) orders(v *visit) error {
	filter, err := v.orderFilter()
	if err != nil {
		v.refuse(err)
		return show(v, "orders", ordersView{listing: list[ledger.Order](v, nil, 0)})
	}
	filter.Before, filter.Limit = v.before(), pageSize
	orders, next, err := find.Orders(v.ctx, c.Ledger, filter)
	if err != nil {
		return err
	}
	view := ordersView{listing: list(v, orders, next, orderChoices...), AllTotals: v.linkWith("totals", "all"), ByDay: v.query("from")+v.query("to") != ""}
	if (filter.Owing || filter.Overdue || filter.Holding) && len(orders) > 0 {
		totals, err := c.Reports.OrderTotals(v.ctx, filter, v.wantsAllTotals())
		if err != nil {
			return err
		}
		view.Totals = &totals
	}
	return show(v, "orders", view)
}

func orderPath(code string) string { return "/console/orders/" + url.PathEscape(code) }
