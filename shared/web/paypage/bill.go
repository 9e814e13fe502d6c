package paypage

import (
	"net/http"
	"strconv"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
	"github.com/tingting/tingting/shared/web/page"
)

// Bill is an order and how to pay it.
type Bill struct {
	ledger.Order
	Payee vietqr.Payee
	Memo  string
	Path  string // of the pay page
}

// NewBill does no I/O.
func NewBill(books *ledger.Ledger, links paylink.Links, order ledger.Order) Bill {
	b := Bill{Order: order, Payee: books.PayeeOf(order), Path: links.Path(order.Code)}
	b.Memo, _ = b.Payee.Memo(order.Code) // an order whose memo does not fit has no QR, and shows neither
	return b
}

// Watch lets a page that shows the order follow it.
func (b Bill) Watch() page.Watch {
	return page.Watch{URL: b.Path + "/state", Version: strconv.Itoa(b.Version)}
}

// GoodsCameBack reports whether the order is short only by what was refunded for returned goods.
func (b Bill) GoodsCameBack() bool { return b.Standing() != string(b.Status) }

type billView struct {
	Bill
	Shop, Holder string
	// Back is the shop's site, for a customer who has paid.
	Back string
}

func (p *Pages) bill(w http.ResponseWriter, order ledger.Order) error {
	view := billView{Bill: NewBill(p.Ledger, p.PayLinks, impersonal(order)), Shop: p.ShopName, Back: order.WayBack()}
	view.Holder = HolderOf(p.Ledger, view.Payee, p.BankHolder)
	return p.site.Draw(w, http.StatusOK, "pay", view)
}

// HolderOf gives the holder's name only for the main account: another may be another person's.
func HolderOf(books *ledger.Ledger, payee vietqr.Payee, mainHolder string) string {
	if payee != books.Payee() {
		return ""
	}
	return mainHolder
}

// impersonal keeps only an order's code and sums. A link gets passed around, so
// what the shop noted, whom it is for and who paid stay out of its reach.
func impersonal(o ledger.Order) ledger.Order {
	return ledger.Order{
		Code: o.Code, Amount: o.Amount, Deposit: o.Deposit, Paid: o.Paid, Returned: o.Returned, Refunded: o.Refunded, Owed: o.Owed,
		Status: o.Status, Version: o.Version, Account: o.Account, QR: o.QR,
	}
}

// QRImage answers with the picture of a VietQR payload.
func QRImage(w http.ResponseWriter, payload string) error {
	if payload == "" {
		return fault.NotFound("nothing_due", "nothing is due on this order")
	}
	image, err := vietqr.PNG(payload)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(image) // a browser that has left cannot be told
	return nil
}

func state(w http.ResponseWriter, version int) error {
	page.State(w, version)
	return nil
}
