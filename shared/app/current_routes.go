package app

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/service/gateway"
)

var errSettingsUnread = fault.Unavailable("settings_unavailable", "the saved settings cannot be read just now; it is safe to send the request again")

// Following answers each request with the routes of the App that is then in force.
func (a *App) Following(routes func(*App) http.Handler) http.Handler {
	type built struct {
		*App
		http.Handler
	}
	var last atomic.Pointer[built]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.honourReceipt(r)
		current, unread := a.Current(r.Context())
		if unread != nil && !current.opensWithEnvironment(r.URL.Path) {
			w.Header().Set("Retry-After", strconv.Itoa(int(lookAgainWithNone.Seconds())))
			inbound.Error(w, r, a.Log, errSettingsUnread)
			return
		}
		b := last.Load()
		if b == nil || b.App != current {
			b = &built{current, routes(current)}
			last.Store(b)
		}
		b.ServeHTTP(w, r)
	})
}

// opensWithEnvironment reports whether the environment holds a route's keys. Any
// other route would call a key wrong, or itself off, only because the file is unread.
func (a *App) opensWithEnvironment(path string) bool {
	s := a.Settings
	for _, g := range gateway.All(s) {
		if strings.TrimSuffix(path, "/") == g.Path() {
			return g.Webhook.On()
		}
	}
	for _, route := range []struct {
		prefix string
		opens  bool
	}{
		{"/webhooks/telegram", s.TelegramBotToken != ""},
		{hook.Path, s.Hooks[hook.NameIn(path)].Key != ""},
		{zalobot.WebhookPath, true},
		{"/webhooks/woocommerce", s.WooWebhookSecret != ""},
		{"/v1/zalo/", s.ZaloReadKey != "" && (s.ZaloAppID != "" || !strings.Contains(path, "/proxy/"))},
		{"/v1/", s.APIKey != ""},
		{"/zalo/", s.ZaloAppID != ""},
		{"/zalo_verifier", s.ZaloVerifierFile != ""},
		{"/pay/assets/", true},
		{"/pay/woocommerce", s.WooURL != ""},
		{"/pay/", s.Bank != ""},
		{"/console/woocommerce", s.WooURL != ""},
		{"/console", true},
		{"/healthz", true},
		{"/openapi.yaml", true},
	} {
		if strings.HasPrefix(path, route.prefix) {
			return route.opens
		}
	}
	return false
}

func (a *App) receiptSigner() seal.Signer {
	key, _ := a.key() // one that is wrong gives the Signer that verifies nothing
	return key.Signer("settings receipt", 16)
}

func (a *App) receipt() string {
	revision := strconv.FormatInt(a.Saved.Revision, 10)
	return revision + "." + a.receiptSigner().Sign(revision)
}

// honourReceipt looks at the file now for a person who has saved on another
// instance, and would otherwise see their change undone.
func (a *App) honourReceipt(r *http.Request) {
	cookie, err := r.Cookie(saved.ReceiptCookie)
	if err != nil {
		return
	}
	text, signature, _ := strings.Cut(cookie.Value, ".")
	if revision, _ := strconv.ParseInt(text, 10, 64); revision > a.Latest().Saved.Revision && a.receiptSigner().Verify(text, signature) {
		a.succession.lookNow(r.Context())
	}
}

func (s *succession) lookNow(ctx context.Context) {
	s.looking.Lock()
	defer s.looking.Unlock()
	s.look(ctx)
}
