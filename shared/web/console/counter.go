package console

import (
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
	"github.com/tingting/tingting/shared/web/paypage"
)

// counterView is a sign for the counter: a QR code that leaves the amount to the payer.
type counterView struct {
	Payee        vietqr.Payee   // zero if no account is set
	Payees       []vietqr.Payee // empty unless there is a choice
	Shop, Holder string
	SalesUpTo    int64
}

var errNoAccount = fault.NotFound("no_account", "no bank account is set")

func (c *Console) counterPayee(v *visit) vietqr.Payee {
	return c.Ledger.PayeeOf(ledger.Order{Account: v.query("account")})
}

func (c *Console) counterPage(v *visit) error {
	view := counterView{Payee: c.counterPayee(v), Payees: c.severalPayees(), Shop: c.ShopName, SalesUpTo: c.Ledger.CounterSalesUpTo()}
	view.Holder = paypage.HolderOf(c.Ledger, view.Payee, c.Settings.BankHolder)
	return show(v, "counter", view)
}

func (c *Console) counterQR(v *visit) error {
	payee := c.counterPayee(v)
	if payee.Account == "" {
		return errNoAccount
	}
	payload, err := payee.Payload(0, "")
	if err != nil {
		return err
	}
	return paypage.QRImage(v.w, payload)
}
