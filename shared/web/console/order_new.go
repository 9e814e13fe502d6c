package console

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (c *Console) newOrderPage(v *visit) error {
	return show(v, "new-order", v.orderForm(ledger.Order{}))
}

func (c *Console) createOrder(v *visit) error {
	order, created, err := c.orderFromForm(v)
	if err != nil {
		// The form keeps its key: whatever went wrong, it is safe to send again.
		v.refuse(blameOrderField(err))
		return c.newOrderPage(v)
	}
	if !created {
		return v.done(orderPath(order.Code), "repeated")
	}
	return v.done(orderPath(order.Code), "created", order.Code)
}

func (c *Console) orderFromForm(v *visit) (order ledger.Order, created bool, err error) {
	if v.posted.Get("key") == "" {
		return order, false, errMalformedForm
	}
	request := ledger.NewOrder{
		Reference: plain.Line(v.posted.Get("reference")), Title: plain.Line(v.posted.Get("title")), Account: v.posted.Get("account"),
		Customer: v.customer(), By: v.actor(),
		// The whole form is the key, so going back and typing something else asks for another order.
		Key: fmt.Sprintf("%x", sha256.Sum256([]byte(v.posted.Encode()))),
	}
	if request.Amount, request.Deposit, err = v.amounts(); err != nil {
		return order, false, err
	}
	if request.DueAt, err = v.due(); err != nil {
		return order, false, err
	}
	if request.Metadata, err = v.metadata(nil); err != nil {
		return order, false, err
	}
	order, created, err = c.Ledger.CreateOrder(v.ctx, request)
	if err == nil && !created && request.Reference != "" && !sentTwice(request, order) {
		err = fault.Conflict("reference_taken", "this reference belongs to order %s", order.Code)
	}
	return order, created, err
}

// sentTwice tells a form that came twice from a reference that is typed for another order.
func sentTwice(request ledger.NewOrder, known ledger.Order) bool {
	return time.Since(known.CreatedAt) < time.Minute && known.Status != ledger.OrderCancelled &&
		known.Title == request.Title && known.Customer.Name == request.Customer.Name
}
