package app

import (
	"net/http"

	"github.com/tingting/tingting/shared/api"
)

// WithAPI builds the api function.
func WithAPI(a *App) error {
	return a.build(checked("API_KEY", "ZALO_"), withLedger, WithTokens, withPages)
}

// API is the handler of the api function: every route but the webhooks.
func (a *App) API() http.Handler {
	s := a.Settings
	return a.besidePages(api.New(api.Options{
		Log: a.Log, DB: a.DB, Ledger: a.Ledger, APIKey: s.APIKey, KindsOff: a.kindsOff(), Wake: a.host.WakeDrainer,
		Zalo: a.zaloRoutes(),
	}))
}
