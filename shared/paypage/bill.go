package paypage

import (
	"net/http"
	"strconv"

	"github.com/skip2/go-qrcode"

	"github.com/tingting/tingting/shared/fault"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/page"
	"github.com/tingting/tingting/shared/paylink"
	"github.com/tingting/tingting/shared/vietqr"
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

func (p *Pages) bill(w http.ResponseWriter, order ledger.Order) error {
	// A link gets passed around: what the shop noted and who paid stay out of its reach.
	order.Reference, order.Transactions = "", nil
	return p.site.Draw(w, http.StatusOK, "pay", NewBill(p.Ledger, p.PayLinks, order))
}

func qrImage(w http.ResponseWriter, order ledger.Order) error {
	if order.QR == "" {
		return fault.NotFound("nothing_due", "nothing is due on this order")
	}
	const pixelsPerModule = -12 // a negative size keeps every module whole
	image, err := qrcode.Encode(order.QR, qrcode.Medium, pixelsPerModule)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(image) // a browser that has left cannot be told
	return nil
}

func state(w http.ResponseWriter, order ledger.Order) error {
	page.State(w, order.Version)
	return nil
}
