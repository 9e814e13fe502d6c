package console

import (
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/fault"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/plain"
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
}

var orderFilters = map[string][]ledger.OrderStatus{
	"":          nil,
	"owing":     {ledger.OrderPending, ledger.OrderPartial, ledger.OrderDeposited},
	"deposited": {ledger.OrderDeposited},
	"paid":      {ledger.OrderPaid, ledger.OrderOverpaid},
	"overpaid":  {ledger.OrderOverpaid},
	"cancelled": {ledger.OrderCancelled},
}

func (c *Console) orders(v *visit) (err error) {
	filter := v.orderSearch(pageSize)
	var ok bool
	if filter.Statuses, ok = orderFilters[v.query("show")]; !ok {
		return errNoSuchFilter
	}
	if filter.From, filter.Until, err = v.days(); err != nil {
		v.refuse(err)
		return show(v, "orders", list[ledger.Order](v, nil, 0))
	}
	orders, next, err := c.Ledger.Orders(v.ctx, filter)
	if err != nil {
		return err
	}
	return show(v, "orders", list(v, orders, next, "all", "owing", "deposited", "paid", "overpaid", "cancelled"))
}

func (v *visit) orderSearch(limit int) ledger.OrderFilter {
	return ledger.OrderFilter{Search: v.query("q"), Before: v.before(), Limit: limit}
}

func (c *Console) newOrderPage(v *visit) error { return show(v, "new-order", struct{}{}) }

// doubleTap is how soon a repeated reference is taken for the same form sent again.
const doubleTap = time.Minute

func (c *Console) createOrder(v *visit) error {
	order, created, err := c.orderFromForm(v)
	if err != nil {
		// This page needs no database, and keeps its key: whatever went wrong, it is safe to send again.
		v.refuse(err)
		return c.newOrderPage(v)
	}
	if !created {
		return v.done("/console/orders/"+order.Code, "repeated")
	}
	return v.done("/console/orders/"+order.Code, "created")
}

func (c *Console) orderFromForm(v *visit) (order ledger.Order, created bool, err error) {
	request := ledger.NewOrder{Reference: plain.Line(v.posted.Get("reference"))}
	if request.Amount, request.Deposit, err = v.amounts(); err != nil {
		return order, false, err
	}
	if v.posted.Get("key") == "" {
		return order, false, fault.Invalid("malformed_form", "the form has no key")
	}
	// Going back and typing other amounts asks for another order.
	request.Key = fmt.Sprint(plain.Line(v.posted.Get("key")), " ", request.Amount, " ", request.Deposit)
	order, created, err = c.Ledger.CreateOrder(v.ctx, request)
	// To a program, a known reference is a repeat. Here it is a customer who has come back.
	if err == nil && !created && request.Reference != "" && (time.Since(order.CreatedAt) > doubleTap || order.Status == ledger.OrderCancelled) {
		err = fault.Conflict("reference_taken", "this reference belongs to order %s", order.Code)
	}
	err = blame(blame(err, "reference_taken", "reference"), "invalid_reference", "reference")
	return order, created, blame(err, "invalid_deposit", "deposit")
}
