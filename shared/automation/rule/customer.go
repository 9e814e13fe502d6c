package rule

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// A customer's own events, which have no order.
const (
	CustomerReceipt = ledger.CustomerPaymentReceived
	CustomerDue     = ledger.CustomerDue
)

// IsOfCustomer reports whether an event of this type is a customer's own.
func IsOfCustomer(eventType string) bool { return strings.HasPrefix(eventType, "customer.") }

// IsReceipt reports whether an event of this type comes once for each payment, to an order or by a customer.
func IsReceipt(eventType string) bool { return eventType == Receipt || eventType == CustomerReceipt }

// IsDue reports whether the moment of an event of this type is known ahead.
func IsDue(eventType string) bool { return eventType == Due || eventType == CustomerDue }

// Payer is a customer with a permanent code, as a rule sees them.
type Payer struct {
	Code       string   `json:"code" expr:"code"`
	Reference  string   `json:"reference" expr:"reference"`
	Name       string   `json:"name" expr:"name"`
	Phone      string   `json:"phone" expr:"phone"`
	Email      string   `json:"email" expr:"email"`
	Owed       int64    `json:"owed" expr:"owed"`
	Overdue    int64    `json:"overdue" expr:"overdue"`
	OpenOrders int      `json:"open_orders" expr:"open_orders"`
	Credit     int64    `json:"credit" expr:"credit"`
	Version    int      `json:"version" expr:"version"`
	QR         string   `json:"qr" expr:"qr"`
	PayURL     string   `json:"pay_url" expr:"pay_url"`
	Payment    *Payment `json:"payment,omitempty" expr:"payment"` // only for CustomerReceipt

	// Due is the part of Owed that is due by the end of the event's day.
	Due   int64   `json:"-" expr:"due"`
	Bills []Order `json:"-" expr:"bills"` // the open orders, oldest due first
	// Memo and PayToken are as an order's.
	Memo     string `json:"-" expr:"memo"`
	PayToken string `json:"-" expr:"pay_token"`
}

// CustomerCode returns the code of the customer that a subject's order or money belongs to, or "".
func (s Subject) CustomerCode() string {
	switch {
	case s.Customer != nil:
		return s.Customer.Code
	case s.Order != nil:
		return s.Order.CustomerCode
	case s.Transaction != nil:
		return s.Transaction.CustomerCode
	}
	return ""
}

// SubjectOf returns what an event says. It lacks the customer of an order or of money, and a customer's bills.
func SubjectOf(e ledger.Event) Subject {
	s := Subject{Order: e.Order, Transaction: e.Transaction}
	if e.Customer != nil {
		s.Customer = &ledger.Statement{Payer: *e.Customer}
	}
	if e.Payment != nil {
		s.Paid = e.Payment.Amount
	}
	return s
}

// With adds what a subject lacks of its customer, from how they stand now.
func (s Subject) With(now ledger.Statement) Subject {
	if s.Customer != nil {
		now.Payer = s.Customer.Payer
	}
	s.Customer = &now
	return s
}

func (b Books) seeCustomer(e Event, s Subject) *Payer {
	c := s.Customer
	seen := &Payer{
		Code: c.Code, Reference: c.Reference, Name: c.Name, Phone: c.Phone, Email: c.Email, Owed: c.Owed, Overdue: c.Overdue, OpenOrders: c.OpenOrders,
		Credit: c.Credit, Version: c.Version, QR: c.QR, PayURL: c.PayURL, PayToken: b.PayLinks.Token(c.Code), Bills: []Order{},
	}
	seen.Memo, _ = b.Ledger.Payee().Memo(c.Code)
	for _, o := range c.Bills {
		seen.Bills = append(seen.Bills, *b.See(Event{}, Subject{Order: &o}).Order)
		if o.DueAt != nil && !bank.StartOfDay(*o.DueAt).After(e.Timestamp) {
			seen.Due += o.Owed
		}
	}
	if e.Type == CustomerReceipt && s.Transaction != nil {
		seen.Payment = &Payment{s.Transaction.ID, s.Paid}
	}
	return seen
}

// Cancels says that the action ends its order. The rule leaves to a person an order that has had money, and a customer's,
// which is a debt that silence does not end. All its actions are then skipped, since the others may tell of the cancellation.
func (c *Checker) Cancels() { c.compiler.cancels = true }

// HasMoney is why a rule does not cancel an order.
var HasMoney = cause.New("has_money", "khách đã trả tiền cho đơn này", "money has come for the order")

// Spares reports whether the rule leaves alone the orders of the customer with this code, unless it is run by hand.
func (p *Program) Spares(customerCode string) bool { return p.cancels && customerCode != "" }

// Address checks the field that says where a message goes, and returns what Template does.
// Left out, it is the event's customer, so a rule none of whose events has one is refused.
func (c *Checker) Address(field string) string {
	if c.Trimmed(field) != "" {
		return c.Template(field)
	}
	c.compiler.ToCustomer = append(c.compiler.ToCustomer, len(c.compiler.verbs)-1)
	if !slices.ContainsFunc(c.When(), IsOfCustomer) {
		c.NeedsOrder(field)
	}
	return ""
}

// Address fills in a field that Checker.Address has checked, and returns it: the tester's
// address, or the rule's, or the one that pick gives of the customer. With none, the action is skipped.
func (f *Filler) Address(field string, pick func(Customer) string, none *cause.Cause) (to string) {
	switch {
	case f.Data.Test != nil:
		to = strings.TrimSpace(f.Data.Test.To)
	case f.Text(field) != "":
		to = f.Line(field, InMessage)
	default:
		to = pick(f.recipient())
	}
	f.SkipIf(to == "" && f.Data.Test == nil, none)
	f.Set(field, Text(to))
	return to
}

func (f *Filler) recipient() Customer {
	d := f.Data
	f.SkipIf(d.ToldAsCustomer, ToldAsCustomer)
	switch {
	case d.Order != nil:
		return d.Order.Customer
	case d.Customer != nil && IsOfCustomer(d.Event.Type):
		return Customer{d.Customer.Name, d.Customer.Phone, d.Customer.Email}
	}
	f.SkipIf(true, NoOrder)
	return Customer{}
}

var (
	noCustomer    = cause.New("no_customer", "sự kiện này không thuộc khách hàng nào có mã", "the event has no customer")
	customersDebt = cause.New("customers_debt", "đơn này là khoản nợ của khách hàng có mã, nên quy tắc không tự huỷ; muốn xoá nợ thì hãy huỷ ở trang của đơn",
		"the order is a customer's debt, which no rule cancels by itself; to forgive it, cancel the order")
	ToldAsCustomer = cause.New("told_as_customer", "khách này nhận một tin chung cho mọi đơn, theo quy tắc dành cho khách hàng",
		"a rule for customers sends this one a single message for all their orders")
)
