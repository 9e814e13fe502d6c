package paypage

import (
	"net/http"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
	"github.com/tingting/tingting/shared/web/page"
)

// Balance is what a customer owes in all, and how to pay it.
type Balance struct {
	ledger.Payer
	Payee vietqr.Payee
	Memo  string
	Path  string // of the pay page
}

// NewBalance does no I/O.
func NewBalance(books *ledger.Ledger, links paylink.Links, customer ledger.Payer) Balance {
	b := Balance{Payer: customer, Payee: books.Payee(), Path: links.Path(customer.Code)}
	b.Memo, _ = b.Payee.Memo(customer.Code) // a customer whose memo does not fit has no QR, and shows neither
	return b
}

// DueNow is the amount in the QR code, as an order's is.
func (b Balance) DueNow() int64 { return b.Owed }

// Watch lets a page that shows the customer follow them.
func (b Balance) Watch() page.Watch {
	return page.Watch{URL: b.Path + "/state", Version: strconv.Itoa(b.Version)}
}

type balanceView struct {
	Balance
	Bills        []openBill
	Shop, Holder string
}

type openBill struct {
	Code, Title  string
	DueAt        *time.Time
	Overdue      bool
	Amount, Owed int64
}

// balance gives the template no name, phone or e-mail address: a link gets passed around.
func (p *Pages) balance(w http.ResponseWriter, s ledger.Statement) error {
	sums := ledger.Payer{Code: s.Code, Owed: s.Owed, Credit: s.Credit, Version: s.Version, QR: s.QR}
	view := balanceView{Balance: NewBalance(p.Ledger, p.PayLinks, sums), Shop: p.ShopName, Holder: p.BankHolder}
	for _, o := range s.Bills {
		view.Bills = append(view.Bills, openBill{o.Code, o.Title, o.DueAt, o.Overdue(), o.Amount, o.Owed})
	}
	return p.site.Draw(w, http.StatusOK, "balance", view)
}
