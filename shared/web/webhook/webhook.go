// Package webhook receives the gateways' calls: authenticate, then commit, then
// answer. Nothing unauthenticated reaches the database, and nothing authentic is
// acknowledged before the database or the spool has it.
package webhook

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Options are what the routes work with. A gateway without a credential is off.
type Options struct {
	Log      *slog.Logger
	Recorder *intake.Recorder
	Spool    *intake.Spool
	Gateways []gateway.Gateway
	// Wake wakes the drainer, and returns soon. A wake
	// that is lost only leaves the work to the sweep.
	Wake func(context.Context)
	// NewKeyUsed hears of a call with the present key of a gateway that still has an old one.
	NewKeyUsed func(ctx context.Context, gateway string)
}

type handler struct{ Options }

// New returns the handler of POST /webhooks/{gateway}.
func New(options Options) http.Handler { return &handler{options} }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer(w, r, h.Log, h.receive(w, r))
}

// answer is that of every webhook.
func answer(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	if err != nil {
		inbound.Error(w, r, log, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte(`{"success":true}`)) // a sender that has left sends it again
}

func onlyPost(w http.ResponseWriter) error {
	w.Header().Set("Allow", http.MethodPost)
	return fault.WrongMethod("wrong_method", "this route takes POST")
}

func (h *handler) receive(w http.ResponseWriter, r *http.Request) error {
	// No gateway follows a redirect, so a slash typed at the end is simply accepted.
	i := slices.IndexFunc(h.Gateways, func(g gateway.Gateway) bool { return g.Path() == strings.TrimSuffix(r.URL.Path, "/") })
	if i < 0 {
		return fault.NotFound("unknown_route", "the gateways' webhooks are /webhooks/%s", strings.Join(gateway.IDs(), ", /webhooks/"))
	}
	name, g := h.Gateways[i].ID, h.Gateways[i].Webhook
	switch {
	case !g.On():
		return fault.NotFound("gateway_off", "%s is off: none of its webhook credentials is set", h.Gateways[i].Name)
	case r.Method != http.MethodPost:
		return onlyPost(w)
	}
	body, err := inbound.Body(w, r)
	var byNewKey bool
	if err == nil {
		byNewKey, err = authenticate(h.Gateways[i], r.Header, body)
	}
	if err != nil {
		// A wrong key in a dashboard looks like no sales, so the log must show it.
		h.Log.WarnContext(r.Context(), "webhook refused", "gateway", name, "code", fault.Code(err))
		return err
	}

	batch, unreadable := intake.Parse(h.Gateways[i], r.Header, body)
	if err := h.store(r.Context(), name, body, batch, byNewKey); err != nil {
		return err
	}
	return unreadable
}

// authenticate also reports whether the gateway has an old key, and has not used it.
func authenticate(g gateway.Gateway, header http.Header, body []byte) (byNewKey bool, err error) {
	err = g.Webhook.Authenticate(header, body)
	if err != nil && g.Old.On() && g.Old.Authenticate(header, body) == nil {
		return false, nil
	}
	return err == nil && g.Old.On(), err
}

// store wakes the drainer before the answer, because Lambda freezes after it.
func (h *handler) store(ctx context.Context, name string, body []byte, batch bank.Batch, byNewKey bool) error {
	var wake bool
	err := h.Spool.CommitOrKeep(ctx, name, body, func(ctx context.Context) error {
		recorded, err := h.Recorder.Record(ctx, name, batch)
		wake = recorded.Wake && err == nil // otherwise the spool's own wake follows
		if err == nil && byNewKey {
			h.NewKeyUsed(ctx, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	if wake {
		h.Wake(ctx)
	}
	for _, part := range batch.Unreadable {
		h.Log.WarnContext(ctx, "webhook kept unread", "gateway", name, "code", fault.Code(part.Cause))
	}
	return nil
}
