package console

import (
	"io"
	"net/url"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (c *Console) customerRoutes() {
	if c.Settings.OnlyZalo() { // More lists each page that is mounted
		return
	}
	c.route("GET /console/customers", staff.Viewer, c.customers)
	c.route("GET /console/customers/export", staff.Viewer, c.exportCustomers)
	c.route("GET /console/customers/new", staff.Staff, newCustomerPage)
	c.route("POST /console/customers/new", staff.Staff, c.createCustomer)
	c.route("GET /console/customers/{code}", staff.Viewer, c.customerPage)
	c.route("POST /console/customers/{code}/cash", staff.Staff, c.onCustomer(c.customerEntry(ledger.Cash)))
	c.route("POST /console/customers/{code}/refund", staff.Staff, c.onCustomer(c.customerEntry(ledger.Refund)))
	c.route("POST /console/customers/{code}/change", staff.Staff, c.onCustomer(c.changeCustomer))
	c.route("POST /console/customers/{code}/join", staff.Staff, c.onCustomer(c.joinOrder))
	c.route("POST /console/customers/{code}/erase", staff.Owner, c.onCustomer(c.erasePayer))
	c.route("GET /console/customers/{code}/plan", staff.Staff, c.planPage)
	c.route("POST /console/customers/{code}/plan", staff.Staff, c.savePlan)
	c.route("POST /console/customers/{code}/plan/delete", staff.Staff, c.onCustomer(c.deletePlan))
	c.route("POST /console/transactions/{id}/customer", staff.Staff, c.settle(c.assignToCustomer))
}

func customerPath(code string) string { return "/console/customers/" + url.PathEscape(code) }

// customerFilter is the one reading of the address for the list, its sums and its export.
func (v *visit) customerFilter(limit int) find.CustomerFilter {
	return find.CustomerFilter{Search: v.query("q"), Owing: v.query("show") == "debtors", Limit: limit}
}

type customersView struct {
	listing[ledger.Payer]
	Total find.CustomerTotal
}

func (c *Console) customers(v *visit) error {
	filter := v.customerFilter(pageSize)
	filter.Cursor = v.query("before")
	found, err := find.Customers(v.ctx, c.Ledger, filter)
	if err != nil {
		return err
	}
	view := customersView{list(v, found.Customers, 0, "all", "debtors"), found.Total}
	if filter.Cursor != "" {
		view.Newest = v.linkWith("before", "")
	}
	if found.Next != nil {
		view.Older = v.linkWith("before", *found.Next)
	}
	return show(v, "customers", view)
}

func (c *Console) exportCustomers(v *visit) error {
	found, err := find.Customers(v.ctx, c.Ledger, v.customerFilter(importer.MaxRows))
	if err != nil {
		return err
	}
	if found.Next != nil {
		return fault.TooLarge("too_many_customers", "one file holds at most %d customers", importer.MaxRows)
	}
	say, text, number, format := c.Language.Say, spreadsheet.Text, spreadsheet.Number, spreadsheet.XLSX
	name := "tingting-customers-" + time.Now().In(bank.Vietnam).Format(time.DateOnly) + format.Extension()
	return inbound.Download(v.w, v.r, name, format.ContentType(), func(w io.Writer) error {
		sheet := spreadsheet.NewWriter(w, format, []string{
			say("Mã KH", "Customer ID"), say("Tên khách", "Name"), say("SĐT", "Phone"), "Email", say("Còn nợ", "Owed"), say("Quá hạn", "Overdue"),
			say("Số đơn chưa trả", "Open bills"), say("Tiền dư", "Credit"), say("Mã chuyển khoản", "Code"), say("Link thanh toán", "Pay link"),
		})
		defer sheet.Discard()
		for _, p := range found.Customers {
			if err := sheet.Write(
				text(p.Reference), text(p.Name), text(p.Phone), text(p.Email), number(p.Owed), number(p.Overdue),
				number(int64(p.OpenOrders)), number(p.Credit), text(p.Code), text(v.origin()+c.PayLinks.Path(p.Code)),
			); err != nil {
				return err
			}
		}
		return sheet.Close()
	})
}

func newCustomerPage(v *visit) error { return show(v, "new-customer", ledger.Payer{}) }

var customerFieldAtFault = map[string]string{
	"invalid_name": "name", "no_name": "name", "invalid_phone": "phone", "invalid_email": "email", "invalid_reference": "customer_reference",
	"customer_exists": "customer_reference", "invalid_code": "own_code", "code_taken": "own_code",
}

func (c *Console) createCustomer(v *visit) error {
	customer, created, err := c.customerFromForm(v)
	if err != nil {
		v.refuse(fieldError{err, customerFieldAtFault[fault.Code(err)]})
		return newCustomerPage(v)
	}
	if !created {
		return v.done(customerPath(customer.Code), "customer_repeated")
	}
	return v.done(customerPath(customer.Code), "customer_created")
}

func (c *Console) customerFromForm(v *visit) (_ ledger.Statement, created bool, err error) {
	request := ledger.NewCustomer{
		Reference: v.posted.Get("customer_reference"), Code: plain.Line(v.posted.Get("own_code")), Customer: v.customer(), Key: v.formKey(),
	}
	switch {
	case v.posted.Get("key") == "":
		return ledger.Statement{}, false, errMalformedForm
	case request.Name == "":
		return ledger.Statement{}, false, fault.Invalid("no_name", "a customer needs a name")
	}
	customer, created, err := c.Ledger.CreateCustomer(v.ctx, v.actor(), request)
	if fault.Code(err) == "reference_taken" || err == nil && !created && customer.Name != request.Name {
		err = fault.Conflict("customer_exists", "another customer has this reference")
	}
	return customer, created, err
}
