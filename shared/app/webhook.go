package app

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/web/webhook"
)

type webhooks struct {
	Spool *intake.Spool

	webhookRoutes http.Handler
	buildingLate  sync.Mutex
}

// mount is a webhook that is not a gateway's. Its parts are built on first use,
// so that neither their cost nor their faults reach a payment.
type mount struct {
	name    string // as in /webhooks/NAME, and as its source in the spool
	handler func(*App) (http.Handler, error)
	reader  func(*App) (intake.Reader, error) // nil if it is never spooled
}

func mounts() []mount {
	return []mount{
		{name: "telegram", handler: botWebhook},
		{name: "woocommerce", handler: wooWebhook, reader: wooReader},
		{name: "zalo-bot", handler: zaloBotWebhook},
		{name: hook.Source, handler: hooksWebhook, reader: hooksReader},
	}
}

// WithWebhooks builds the webhook function.
func WithWebhooks(a *App) error {
	if err := WithSpool(a); err != nil {
		return err
	}
	gateways := webhook.New(webhook.Options{
		Log: a.Log, Recorder: a.Recorder, Spool: a.Spool, Gateways: gateway.All(a.Settings), Wake: a.host.WakeDrainer, NewKeyUsed: a.notingNewKeys(),
	})
	others := map[string]http.Handler{}
	for _, m := range mounts() {
		others[m.name] = a.onFirstUse(m)
	}
	// Not a ServeMux, which would answer some paths with a redirect that no sender follows.
	a.webhookRoutes = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, below, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/webhooks/"), "/")
		handler, mounted := others[name]
		if !mounted || below != "" && name != hook.Source {
			handler = gateways
		}
		handler.ServeHTTP(w, r)
	})
	return nil
}

// Webhooks is the handler of the webhook function.
func (a *App) Webhooks() http.Handler { return a.webhookRoutes }

func (a *App) onFirstUse(m mount) http.Handler {
	build := sync.OnceValues(func() (http.Handler, error) { return buildLate(a, m.handler) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, err := build()
		if err != nil {
			a.Log.ErrorContext(r.Context(), "cannot start", "webhook", m.name, "error", err)
			inbound.Error(w, r, a.Log, fault.Unavailable("settings_unusable", "this webhook's settings cannot be used; the log says why"))
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// buildLate builds while requests are being served, one thing at a time.
func buildLate[T any](a *App, build func(*App) (T, error)) (built T, err error) {
	a.buildingLate.Lock()
	defer a.buildingLate.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return build(a)
}

// notingNewKeys gives the checklist its evidence that a gateway's dashboard has its new key, once a process.
func (a *App) notingNewKeys() func(context.Context, string) {
	var noted sync.Map
	return func(ctx context.Context, gateway string) {
		if _, done := noted.Load(gateway); done {
			return
		}
		if err := evidence.Note(ctx, a.DB, evidence.GatewayKey(gateway)); err != nil {
			a.Log.WarnContext(ctx, "the use of a gateway's new key is not noted", "error", err)
			return
		}
		noted.Store(gateway, true)
	}
}
