package doctor

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
)

func (r *Report) bank(a *app.App) {
	if a.Settings.Bank == "" {
		r.Note("Bank", "orders have no QR code until TINGTING_BANK and TINGTING_BANK_ACCOUNT are set")
		return
	}
	for _, payee := range a.Ledger.Payees() {
		r.OK("Bank", "QR codes pay account %s at %s (BIN %s); scan one to see the holder's name", payee.Account, payee.BankName, payee.BIN)
	}
}

func (r *Report) gateways(ctx context.Context, s *config.Settings) {
	var anyOn bool
	for _, g := range gateway.All(s) {
		on := g.Webhook.On()
		if on {
			anyOn = true
			r.OK(g.Name, "the webhook %s is on; the dashboard's test button proves its key", s.PublicURL+g.Path())
		}
		if g.List != nil {
			r.list(ctx, g)
		} else if on && g.ListKey.Setting != "" {
			r.Note(g.Name, "a transfer whose webhook is lost stays missing until %s is set", g.ListKey.Setting)
		}
	}
	if !anyOn {
		r.Note("Gateways", "no webhook is on: set a gateway's key, as docs/payments.md says")
	}
}

func (r *Report) list(ctx context.Context, g gateway.Gateway) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, _, err := g.List.Page(ctx, time.Now().Add(-time.Minute), time.Now(), 1); err != nil {
		r.Fault(g.Name, err, "if the key was refused, make a new one in "+g.Name+"'s dashboard and set "+g.ListKey.Setting)
		return
	}
	r.OK(g.Name, "%s opens the list of transfers", g.ListKey.Setting)
}
