package webhook

import (
	"net/http"

	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
)

// ZaloBot is the handler of POST /webhooks/zalo-bot, which only finds the team's chat.
type ZaloBot struct{ Finder zalobot.Finder }

func (h ZaloBot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer(w, r, h.Finder.Log, h.receive(w, r))
}

func (h ZaloBot) receive(w http.ResponseWriter, r *http.Request) error {
	switch {
	case r.Method != http.MethodPost:
		return onlyPost(w)
	case !h.Finder.Sent(r.Header):
		return fault.Unauthorized("wrong_key", "this route is for Zalo Bot, with the secret that Tingting gave it")
	}
	body, err := inbound.Body(w, r)
	if err != nil {
		return err
	}
	return h.Finder.Receive(r.Context(), body)
}
