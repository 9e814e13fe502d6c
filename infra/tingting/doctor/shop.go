package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/outbound"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/zalo"
)

// Shop checks all but Telegram.
func (r *Report) Shop(ctx context.Context, a *app.App) {
	ready := r.database(ctx, a)
	r.gateways(ctx, a)
	r.publicURL(ctx, a.Settings)
	switch {
	case !a.Tokens.Enabled():
		r.Note("Zalo", "off: TINGTING_ZALO_APP_ID is not set")
	case !ready:
		r.Note("Zalo", "not checked, because its tokens are in the database")
	default:
		r.zalo(ctx, a)
	}
}

func (r *Report) database(ctx context.Context, a *app.App) (ready bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var version string
	if err := a.DB.QueryRow(ctx, `SELECT current_setting('server_version')`).Scan(&version); err != nil {
		r.Fault("Database", err, "copy TINGTING_DATABASE_URL again from the provider's dashboard, and see there that the database is neither paused nor past its quota")
		return false
	}
	r.OK("Database", "Postgres %s at %s", version, a.DB.Config().ConnConfig.Host)
	pending, err := migrations.Pending(ctx, a.DB)
	switch {
	case err != nil:
		r.Fault("Schema", err, "connect as the user that owns the schema tingting")
	case pending > 0:
		r.Note("Schema", "%d migrations are not applied yet: `make deploy`, `tingting serve` or `tingting migrate` applies them", pending)
	default:
		r.OK("Schema", "up to date")
	}
	return err == nil && pending == 0
}

func (r *Report) gateways(ctx context.Context, a *app.App) {
	s := a.Settings
	if s.Bank == "" {
		r.Note("Bank", "orders have no QR code until TINGTING_BANK and TINGTING_BANK_ACCOUNT are set")
	} else {
		r.OK("Bank", "QR codes pay account %s at %s; scan one to see the holder's name", s.BankAccount, s.Bank)
	}
	lists := map[string]gateway.List{}
	for _, list := range gateway.Lists(a.Settings) {
		lists[list.Gateway()] = list
	}
	var anyOn bool
	for _, g := range []struct{ name, webhookKeys, listSetting string }{
		{"sepay", s.SepayAPIKey + s.SepayHMACSecret, "TINGTING_SEPAY_API_TOKEN"},
		{"casso", s.CassoSecureToken + s.CassoHMACSecret, "TINGTING_CASSO_API_KEY"},
		{"payos", s.PayosChecksumKey, ""},
	} {
		topic, list := gateway.Name(g.name), lists[g.name]
		if g.webhookKeys != "" {
			anyOn = true
			r.OK(topic, "the webhook %s/webhooks/%s is on; the dashboard's test button proves its key", s.PublicURL, g.name)
		}
		if list != nil {
			r.list(ctx, topic, list, g.listSetting)
		} else if g.webhookKeys != "" && g.listSetting != "" {
			r.Note(topic, "a transfer whose webhook is lost stays missing until %s is set", g.listSetting)
		}
	}
	if !anyOn {
		r.Note("Gateways", "no webhook is on: set a key of SePay, Casso or payOS")
	}
}

func (r *Report) list(ctx context.Context, topic string, list gateway.List, setting string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, _, err := list.Page(ctx, time.Now().Add(-time.Minute), time.Now(), 1); err != nil {
		r.Fault(topic, err, "if the key was refused, make a new one in "+topic+"'s dashboard and set "+setting)
		return
	}
	r.OK(topic, "%s opens the list of transfers", setting)
}

func (r *Report) publicURL(ctx context.Context, s *config.Settings) {
	const topic = "Public URL"
	if s.PublicURL == "" {
		r.Note(topic, "not set: `make deploy` provides one; a server of your own needs TINGTING_PUBLIC_URL")
		return
	}
	var reply outbound.Reply
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.PublicURL+"/healthz", nil)
	if err == nil {
		reply, err = outbound.Do(outbound.Client(patience), request, 1<<10)
	}
	if err == nil && (reply.Status != http.StatusOK || !bytes.Contains(reply.Body, []byte(`"status":"ok"`))) {
		err = fmt.Errorf("HTTP %d, which is not a healthy Tingting's answer", reply.Status)
	}
	if err != nil {
		r.Fault(topic, fmt.Errorf("%s/healthz: %w", s.PublicURL, err),
			"start `tingting serve` or run `make deploy`, and see that TINGTING_PUBLIC_URL leads there with no redirect")
		return
	}
	r.OK(topic, "%s answers", s.PublicURL)
}

func (r *Report) zalo(ctx context.Context, a *app.App) {
	const topic = "Zalo"
	accounts, err := a.Tokens.Accounts(ctx)
	if err != nil {
		r.Fault(topic, err, "run `tingting migrate`")
	} else if len(accounts) == 0 {
		r.Note(topic, "no OA is connected: use the console, or `tingting zalo import OA_ID`")
	}
	for _, account := range accounts {
		oa := "OA " + account.OAID
		switch {
		case account.State == token.Exported:
			r.Note(topic, "%s was handed over, and is no longer refreshed", oa)
		case account.WrongKey:
			r.Fault(topic, errors.New(oa+": its tokens were sealed with another key"), "restore the old TINGTING_ENCRYPTION_KEY, or connect the OA again")
		case account.State != token.Active:
			r.Fault(topic, fmt.Errorf("%s is not being refreshed: its state is %s", oa, account.State), "`tingting status` gives the cause and the next step")
		default:
			r.probe(ctx, a, account)
		}
	}
}

func (r *Report) probe(ctx context.Context, a *app.App, account token.Account) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	access, err := a.Tokens.Read(ctx, account.OAID)
	if err != nil {
		r.Fault("Zalo", err, "run `tingting run refresh`, and find out why it does not run every hour")
		return
	}
	s := a.Settings
	client := zalo.Client{AppID: s.ZaloAppID, AppSecret: s.ZaloAppSecret, APIURL: s.ZaloAPIURL, HTTP: outbound.Client(patience)}
	oa, failure := client.GetOA(ctx, access.Token)
	switch {
	case failure == nil:
		r.OK("Zalo", "OA %s (%q): the access token works, and has %s left", account.OAID, oa.Name, account.Left().Round(time.Minute))
	case failure.TokenDead():
		r.Fault("Zalo", fmt.Errorf("OA %s: %w", account.OAID, failure), "stop any other program that refreshes this OA, then connect it again")
	default:
		r.Fault("Zalo", fmt.Errorf("OA %s: %w", account.OAID, failure), "check TINGTING_ZALO_APP_SECRET and that this network reaches Zalo, then run this again")
	}
}
