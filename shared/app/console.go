package app

import (
	"context"
	"net/http"

	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/bot"
	"github.com/tingting/tingting/shared/web/console"
	"github.com/tingting/tingting/shared/web/paypage"
)

type pages struct {
	Staff    *staff.Roster
	Console  *console.Console
	PayPages *paypage.Pages
}

func withStaff(a *App) error {
	if a.Staff != nil {
		return nil
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	a.Staff = staff.New(staff.Options{DB: a.DB, Key: key, Password: a.Settings.AdminPassword, Language: a.language()})
	return nil
}

func withPages(a *App) error {
	if a.Console != nil {
		return nil
	}
	if err := a.build(checked("ADMIN_PASSWORD", "ENCRYPTION_KEY", "LANGUAGE"), withLedger, withStaff, WithTokens, WithAlerts); err != nil {
		return err
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	s := a.Settings
	options := console.Options{
		Log: a.Log, DB: a.DB, Ledger: a.Ledger, Reports: a.Reports, PayLinks: a.PayLinks,
		Tokens: a.Tokens, Alerts: a.Alerts, Staff: a.Staff, Wake: a.host.WakeDrainer,
		Password: s.AdminPassword, Key: key, PublicURL: s.PublicURL, ShopName: s.ShopName, Language: a.language(), Sandbox: a.host.Sandbox,
		Settings: s, SaveSettings: a.SaveSettings,
	}
	if s.TelegramBotToken != "" {
		options.BotName = a.askBotName
	}
	a.Console = console.New(options)
	a.PayPages = paypage.New(paypage.Options{
		Log: a.Log, Ledger: a.Ledger, PayLinks: a.PayLinks, Language: a.language(),
		ShopName: s.ShopName, BankHolder: s.BankHolder, Sandbox: a.host.Sandbox,
	})
	return nil
}

// askBotName needs no database, since anybody can open the login page.
func (a *App) askBotName(ctx context.Context) (string, error) {
	client, err := telegram.New(a.Settings.TelegramURL, a.Settings.TelegramBotToken)
	if err != nil {
		return "", err
	}
	webhook, err := client.GetWebhook(ctx)
	if err != nil || webhook.URL != a.Settings.PublicURL+bot.Path {
		return "", err
	}
	me, err := client.GetMe(ctx)
	return me.Username, err
}

// AdoptPassword ends the logins and invitations of an earlier password. It is a step of starting to serve, and of a deployment.
func (a *App) AdoptPassword(ctx context.Context) error {
	if err := a.build(withStaff); err != nil {
		return err
	}
	return a.Staff.AdoptPassword(ctx)
}

// besidePages puts the console and the pay page beside the JSON routes.
func (a *App) besidePages(routes http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", routes)
	mux.Handle("/console", a.Console)
	mux.Handle("/console/", a.Console)
	mux.Handle("/pay/", a.PayPages)
	return mux
}
