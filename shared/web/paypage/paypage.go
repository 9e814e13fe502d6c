// Package paypage serves the page on which a customer pays. A pay link is proved
// by its signature, so a request without one never reaches the database.
package paypage

import (
	"cmp"
	"embed"
	"log/slog"
	"net/http"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/web/page"
)

//go:embed phrases templates
var files embed.FS

var family = page.Family{Files: files}

// Options are what the pages work with.
type Options struct {
	Log      *slog.Logger
	Ledger   *ledger.Ledger
	PayLinks paylink.Links
	Language i18n.Language
	// ShopName and BankHolder let a customer check whom they pay. Either may be empty.
	ShopName, BankHolder string
	// Sandbox labels the page, and shows the buttons whose route the sandbox adds.
	Sandbox bool
}

// Pages is the http.Handler of /pay/.
type Pages struct {
	Options
	site *page.Site
	mux  *http.ServeMux
}

var errBadLink = fault.NotFound("bad_link", "this is not a pay link of this shop")

// New returns the pages. It does no I/O.
func New(options Options) *Pages {
	p := &Pages{Options: options, site: family.Site(options.Language, options.Sandbox), mux: http.NewServeMux()}
	p.mux.Handle(page.Assets.Pattern(), page.Assets)
	p.route("GET /pay/{code}/{signature}", p.signed(p.bill, p.balance))
	p.route("GET /pay/{code}/{signature}/qr.png", p.signed(
		func(w http.ResponseWriter, order ledger.Order) error { return QRImage(w, order.QR) },
		func(w http.ResponseWriter, customer ledger.Statement) error { return QRImage(w, customer.QR) }))
	p.route("GET /pay/{code}/{signature}/state", p.signed(
		func(w http.ResponseWriter, order ledger.Order) error { return state(w, order.Version) },
		func(w http.ResponseWriter, customer ledger.Statement) error { return state(w, customer.Version) }))
	p.route("/pay/", func(http.ResponseWriter, *http.Request) error { return errBadLink })
	return p
}

func (p *Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page.Protect(w)
	p.mux.ServeHTTP(w, r)
}

// handler answers a request, or returns the error to show as a page.
type handler func(http.ResponseWriter, *http.Request) error

func (p *Pages) route(pattern string, handle handler) {
	p.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			p.site.Fail(w, r, p.Log, err)
		}
	})
}

// signed reads the order or the customer of a pay link, but only once the link has proved to be ours.
func (p *Pages) signed(ofOrder func(http.ResponseWriter, ledger.Order) error, ofCustomer func(http.ResponseWriter, ledger.Statement) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		code := r.PathValue("code")
		if !p.PayLinks.Verify(code, r.PathValue("signature")) {
			return errBadLink
		}
		order, err := p.Ledger.Order(r.Context(), code)
		if err == nil {
			return ofOrder(w, order)
		}
		if fault.Code(err) != "unknown_order" {
			return err
		}
		customers, readErr := p.Ledger.CustomersByCode(r.Context(), code)
		if len(customers) == 0 {
			return cmp.Or(readErr, err)
		}
		return ofCustomer(w, customers[0])
	}
}
