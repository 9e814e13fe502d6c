package webhook

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/config"
)

// Calls take turns, so that a flood of them leaves the database's other connections to the payments.
const (
	hookCallsAtOnce = 2
	longestTurnWait = 10 * time.Second
)

type hooks struct {
	log   *slog.Logger
	keys  map[string]config.Hook
	inbox hook.Inbox
	turns chan struct{}
}

// Hooks returns the handler of POST /webhooks/in/{name}. It logs no address, which may hold the key.
func Hooks(log *slog.Logger, keys map[string]config.Hook, inbox hook.Inbox) http.Handler {
	return hooks{log, keys, inbox, make(chan struct{}, hookCallsAtOnce)}
}

func (h hooks) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer(w, r, h.log, h.receive(w, r))
}

func (h hooks) receive(w http.ResponseWriter, r *http.Request) error {
	name := hook.NameIn(r.URL.Path)
	key := h.keys[name].Key
	switch {
	case key == "":
		return fault.NotFound("unknown_hook", "there is no hook of this name; a new one can take 30 seconds to open")
	case r.Method != http.MethodPost:
		return onlyPost(w)
	}
	// A + that was pasted into an address reads as a space.
	if inAddress := r.URL.Query().Get("key"); !inbound.Bearer(r, key) && !inbound.SameSecret(strings.ReplaceAll(inAddress, " ", "+"), strings.ReplaceAll(key, " ", "+")) {
		h.log.WarnContext(r.Context(), "webhook refused", "hook", name, "code", "wrong_key")
		return fault.Unauthorized("wrong_key", "give this hook's key as a Bearer token, or as ?key=")
	}
	body, err := inbound.Body(w, r)
	if err != nil {
		return err
	}
	data, err := hook.Parse(r.Header.Get("Content-Type"), body, key)
	if err != nil {
		h.log.WarnContext(r.Context(), "webhook refused", "hook", name, "code", fault.Code(err))
		return err
	}
	waiting, cancel := context.WithTimeout(r.Context(), longestTurnWait)
	defer cancel()
	select {
	case h.turns <- struct{}{}:
		defer func() { <-h.turns }()
	case <-waiting.Done():
		w.Header().Set("Retry-After", "10")
		return fault.Unavailable("hooks_busy", "too many calls wait; it is safe to send this one again")
	}
	return h.inbox.Receive(r.Context(), name, cmp.Or(r.Header.Get("Idempotency-Key"), r.Header.Get("Webhook-Id")), data)
}
