package console

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/web/paypage"
)

type customerView struct {
	paypage.Balance
	PayURL   string
	Bills    []ledger.Order
	Held     []ledger.Order // with money that could not become credit
	Erasing  []ledger.Payer // the others whom an erasure would take
	Plans    []shownPlan
	Payments []ledger.Transaction // the latest
	More     bool                 // there are earlier ones
	Open     string               // the act whose form was refused, or that a link leads to
}

var errCustomerChanged = fault.Conflict("customer_changed", "the customer has changed since the page was drawn")

func (c *Console) customerPage(v *visit) error {
	s, err := c.Ledger.Customer(v.ctx, v.r.PathValue("code"))
	if err != nil {
		return err
	}
	view := customerView{Balance: paypage.NewBalance(c.Ledger, c.PayLinks, s.Payer), Bills: s.Bills}
	view.PayURL = v.origin() + view.Path
	for _, plan := range s.Plans {
		view.Plans = append(view.Plans, shownPlan{plan})
	}
	if view.Open = v.query("open"); !v.reads() {
		view.Open = path.Base(v.r.URL.Path)
		// As on an order's page: the forms get the new version, so a change must be said, and what was typed must go.
		if v.seen("version") != s.Version {
			v.refuse(errCustomerChanged)
			v.posted = nil
		}
	}
	if view.Held, err = c.Ledger.HeldFor(v.ctx, s.Code); err != nil {
		return err
	}
	if view.Erasing, err = c.erasedWith(v, ledger.Order{CustomerCode: s.Code, Customer: s.Customer}); err != nil {
		return err
	}
	payments, next, err := find.Transactions(v.ctx, c.Ledger, find.Filter{CustomerCode: s.Code}, find.Page{Limit: pageSize, ByBooking: true})
	if err != nil {
		return err
	}
	view.Payments, view.More = payments, next != 0
	return show(v, "customer", view)
}

// WithCredit are the payments that hold the customer's credit.
func (c customerView) WithCredit() []ledger.Transaction {
	return slices.DeleteFunc(slices.Clone(c.Payments), func(t ledger.Transaction) bool {
		return t.CustomerCode != c.Code || t.Unallocated == 0 || t.Direction == bank.Out
	})
}

func (c *Console) onCustomer(act amendment) route { return amend(act, customerPath, c.customerPage) }

func nameOf(customer ledger.Payer) string { return cmp.Or(customer.Name, customer.Reference) }

// sayBalance is the sentence that ends the confirmation of an act on a customer's money.
func (c *Console) sayBalance(customer ledger.Payer) (string, error) {
	switch {
	case customer.Owed > 0:
		return c.site.Say("customer.now_owes", bank.Format(customer.Owed))
	case customer.Credit > 0:
		return c.site.Say("customer.now_credit", bank.Format(customer.Credit))
	}
	return c.site.Say("customer.now_settled")
}

func (c *Console) customerEntry(kind ledger.EntryKind) amendment {
	field := string(kind)
	return func(v *visit, code string) (confirmation, error) {
		entry, err := v.entry(kind)
		if err != nil {
			return confirmation{}, err
		}
		customer, booked, created, err := c.Ledger.AddCustomerEntry(v.ctx, v.actor(), code, entry)
		if err != nil {
			return confirmation{}, blameEntryField(err, field)
		}
		if !created {
			return confirmation{Act: "entry_repeated"}, nil
		}
		balance, err := c.sayBalance(customer.Payer)
		return confirmation{Act: "customer_" + field, Args: []string{bank.Format(entry.Amount), balance}, Undo: undoOf(booked)}, err
	}
}

func (c *Console) changeCustomer(v *visit, code string) (confirmation, error) {
	typed := v.customer()
	after, err := c.Ledger.ChangeCustomer(v.ctx, v.actor(), code, v.seen("version"),
		ledger.CustomerChange{Name: &typed.Name, Phone: &typed.Phone, Email: &typed.Email})
	switch {
	case err != nil:
		return confirmation{}, blameOrderField(err)
	case after.Version == v.seen("version"):
		return confirmation{Act: "unchanged", Pending: true}, nil
	}
	return confirmation{Act: "customer_changed"}, nil
}

// joinOrder takes no order from another customer: a slip in its code would move their money too.
func (c *Console) joinOrder(v *visit, code string) (confirmation, error) {
	order, err := c.Ledger.Order(v.ctx, v.posted.Get("join_order"))
	if err != nil {
		return confirmation{}, blame(err, "unknown_order", "join_order")
	}
	if order.CustomerCode != "" && order.CustomerCode != memo.Compact(code) {
		return confirmation{}, fieldError{fault.Conflict("order_of_another", "order %s is another customer's", order.Code), "join_order"}
	}
	_, err = c.Ledger.ChangeOrder(v.ctx, v.actor(), order.Code, order.Version, ledger.Change{CustomerCode: &code})
	return confirmation{Act: "order_joined", Args: []string{order.Code}, Link: link{"review.look_again", orderPath(order.Code)}}, err
}

// erasePayer checks the version itself: the details that go must be those that the owner saw.
func (c *Console) erasePayer(v *visit, code string) (confirmation, error) {
	customer, err := c.Ledger.Customer(v.ctx, code)
	if err != nil {
		return confirmation{}, err
	}
	if customer.Version != v.seen("version") && customer.Customer != (ledger.Customer{}) {
		return confirmation{}, errCustomerChanged
	}
	return c.erase(v, "customer_erased", code, ledger.Order{CustomerCode: customer.Code, Customer: customer.Customer})
}

// erasedWith asks only for the owner: nobody else may erase.
func (c *Console) erasedWith(v *visit, order ledger.Order) ([]ledger.Payer, error) {
	if !v.viewer().IsOwner() {
		return nil, nil
	}
	return c.Ledger.ErasedWith(v.ctx, order)
}

// erase names the other customers that went too by their references, which stay.
func (c *Console) erase(v *visit, act, code string, whose ledger.Order) (confirmation, error) {
	others, err := c.erasedWith(v, whose)
	if err != nil {
		return confirmation{}, err
	}
	codes, err := c.Ledger.EraseCustomer(v.ctx, v.actor(), code)
	done := confirmation{Act: act, Args: []string{strconv.Itoa(len(codes))}}
	if err != nil || len(others) == 0 {
		return done, err
	}
	var references []string
	for _, other := range others {
		references = append(references, other.Reference)
	}
	done.Caveat, err = c.site.Say("customer.erased_too", len(others), plain.Cut(strings.Join(references, ", "), 80))
	return done, err
}
