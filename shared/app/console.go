package app

import (
	"net/http"

	"github.com/tingting/tingting/shared/console"
)

type pages struct{ Console *console.Console }

func withPages(a *App) error {
	if err := a.build(checked("ADMIN_PASSWORD", "ENCRYPTION_KEY", "LANGUAGE"), withLedger, WithTokens, WithAlerts); err != nil {
		return err
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	s := a.Settings
	a.Console = console.New(console.Options{
		Log: a.Log, DB: a.DB, Ledger: a.Ledger, Tokens: a.Tokens, Alerts: a.Alerts, Wake: a.host.WakeDrainer,
		Password: s.AdminPassword, Key: key, PublicURL: s.PublicURL, English: s.Language == "en", Sandbox: a.host.Sandbox,
	})
	return nil
}

// besidePages puts the console and the pay page beside the JSON routes.
func (a *App) besidePages(routes http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", routes)
	for _, pattern := range []string{"/console", "/console/", "/pay/"} {
		mux.Handle(pattern, a.Console)
	}
	return mux
}
