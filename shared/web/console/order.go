package console

import (
	"html/template"
	"path"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/web/paypage"
)

type orderView struct {
	paypage.Bill
	PayURL   string
	Notes    []note
	Several  bool // the shop has several accounts
	Form     orderForm
	Open     string               // the act whose form was refused
	Changed  bool                 // that was because the order had moved on
	Waiting  []ledger.Transaction // money that came for it, and is in review
	Totals   []int64              // between which a change must choose
	Credit   int64                // of its customer
	Erasing  []ledger.Payer       // the customers besides its own whom an erasure would take
	History  history
	Sections []template.HTML
}

var errOrderChanged = fault.Conflict("order_changed", "the order has changed since the page was drawn")

func (c *Console) orderPage(v *visit) error {
	order, waiting, err := c.Ledger.OrderAndItsReview(v.ctx, v.r.PathValue("code"), pageSize)
	if err != nil {
		return err
	}
	view := orderView{Bill: paypage.NewBill(c.Ledger, c.PayLinks, order), Notes: notesOf(order.Metadata), Several: c.severalPayees() != nil}
	view.Waiting = waiting
	view.PayURL = v.origin() + view.Path
	if !v.reads() {
		view.Open = path.Base(v.r.URL.Path)
		// The forms below get the new version. So whatever the refusal was for, a change must be said, and what was typed must go.
		if view.Changed = v.seen("version") != order.Version; view.Changed {
			v.refuse(errOrderChanged)
			v.posted = nil
		}
	}
	if view.Open == "change" {
		view.Totals = v.meantTotals(order)
	}
	if order.CustomerCode != "" && order.Paid > 0 {
		customer, err := c.Ledger.Customer(v.ctx, order.CustomerCode)
		if err != nil {
			return err
		}
		view.Credit = customer.Credit
	}
	if view.Erasing, err = c.erasedWith(v, order); err != nil {
		return err
	}
	view.Form = v.orderForm(order)
	if view.History, err = c.orderHistory(v.ctx, order); err != nil {
		return err
	}
	if view.Sections, err = c.drawOrderSections(v, order); err != nil {
		return err
	}
	return show(v, "order", view)
}

// Excess returns the newest payment that could give up what was overpaid, or nil.
func (o orderView) Excess() *ledger.Transaction {
	for _, t := range slices.Backward(o.Transactions) {
		if o.Spare() > 0 && t.Direction == bank.In && t.ShareOf(o.Code) >= o.Spare() {
			return &t
		}
	}
	return nil
}

// Late adds up the money that waits because the order is cancelled.
func (o orderView) Late() (sum int64) {
	for _, t := range o.Waiting {
		if t.Reason == ledger.CancelledOrder {
			sum += t.Amount
		}
	}
	return sum
}

// HasDetails reports whether there is anything of the customer's to erase.
func (o orderView) HasDetails() bool { return hasDetails(o.Order) }
