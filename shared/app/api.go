package app

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/config/evidence"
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
	return a.build(mountImport, mountRules, mountWoo, mountSettings, mountBackups)
}

// API is the handler of the api function: every route but the webhooks.
func (a *App) API() http.Handler { return a.besidePages(a.notingKeyUse(a.Routes)) }

// notingKeyUse gives the checklist its evidence that a new API key has reached a program.
func (a *App) notingKeyUse(routes http.Handler) http.Handler {
	key := a.Settings.APIKey
	if key == "" || time.Since(a.Saved.ChangedAt("TINGTING_API_KEY")) > evidence.APIKeyWatch {
		return routes
	}
	var noted atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		routes.ServeHTTP(w, r)
		if !noted.Load() && inbound.Bearer(r, key) {
			noted.Store(true)
			if err := evidence.Note(r.Context(), a.DB, evidence.APIKey); err != nil {
				a.Log.WarnContext(r.Context(), "the use of the API key is not noted", "error", err)
			}
		}
	})
}
