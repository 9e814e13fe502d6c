package app

import (
	"net/http"

	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/webhook"
)

type webhooks struct{ webhookRoutes http.Handler }

// WithWebhooks builds the webhook function.
func WithWebhooks(a *App) error {
	if err := withRecorder(a); err != nil {
		return err
	}
	a.webhookRoutes = webhook.New(webhook.Options{Log: a.Log, Recorder: a.Recorder, Gateways: gateway.All(a.Settings), Wake: a.host.WakeDrainer})
	return nil
}

// Webhooks is the handler of the webhook function.
func (a *App) Webhooks() http.Handler { return a.webhookRoutes }
