package app

import (
	"net/http"

	"github.com/tingting/tingting/shared/web/api"
)

type routes struct{ Routes *api.API }

// WithAPI builds the api function.
func WithAPI(a *App) error {
	if a.Routes != nil {
		return nil
	}
	if err := a.build(checked("API_KEY", "OLD_API_KEY", "ZALO_", "OLD_ZALO_"), withLedger, WithTokens, withPages); err != nil {
		return err
	}
	s := a.Settings
	a.Routes = api.New(api.Options{
		Log: a.Log, DB: a.DB, Ledger: a.Ledger, Reports: a.Reports, APIKey: s.APIKey, OldAPIKey: s.OldAPIKey,
		KindsOff: a.kindsOff(), Wake: a.host.WakeDrainer, Zalo: a.zaloRoutes(),
	})
	return a.build(mountImport, mountRules, mountWoo, mountSettings)
}

// API is the handler of the api function: every route but the webhooks.
func (a *App) API() http.Handler { return a.besidePages(a.Routes) }
