package console

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (c *Console) newOrderPage(v *visit) error {
	form := v.orderForm(ledger.Order{})
	if err := c.pickCustomer(v, &form); err != nil {
		return err
	}
	return show(v, "new-order", form)
}

// pickCustomer reads the customer that the address names, or those that it searches for.
func (c *Console) pickCustomer(v *visit, form *orderForm) (err error) {
	switch {
	case v.query("customer") != "":
		var customer ledger.Statement
		customer, err = c.Ledger.Customer(v.ctx, v.query("customer"))
		form.For = &customer.Payer
	case v.query("q") != "":
		form.HasCustomers = true
		form.Found, err = c.searchCustomers(v.ctx, v.query("q"))
	case v.reads(): // a refused form must be drawn even without the database
		form.HasCustomers, err = find.HasCustomers().From(v.ctx, c.DB)
	}
	return err
}

// formKey is the whole form, so going back and typing something else asks for another of what it makes.
func (v *visit) formKey() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(v.posted.Encode()))) }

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
	if order.Owed == 0 {
		return v.done(orderPath(order.Code), "created_paid", order.Code)
	}
	return v.done(orderPath(order.Code), "created", order.Code)
}

func (c *Console) orderFromForm(v *visit) (order ledger.Order, created bool, err error) {
	if v.posted.Get("key") == "" {
		return order, false, errMalformedForm
	}
	request := ledger.NewOrder{
		Reference: plain.Line(v.posted.Get("reference")), Title: plain.Line(v.posted.Get("title")), Account: v.posted.Get("account"),
		Customer: v.customer(), CustomerCode: v.query("customer"), Key: v.formKey(),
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
	order, created, err = c.Ledger.CreateOrder(v.ctx, v.actor(), request)
	if err == nil && !created && request.Reference != "" && !sentTwice(request, order) {
		err = fault.Conflict("reference_taken", "this reference belongs to order %s", order.Code)
	}
	return order, created, err
}

// sentTwice tells a form that came twice from a reference that is typed for another order.
func sentTwice(request ledger.NewOrder, known ledger.Order) bool {
	return time.Since(known.CreatedAt) < time.Minute && known.Status != ledger.OrderCancelled &&
		known.Title == request.Title && (known.Customer.Name == request.Customer.Name || request.CustomerCode != "")
}
