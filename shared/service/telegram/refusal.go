package telegram

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"

	"github.com/tingting/tingting/shared/service/botapi"
)

// Refusal is Telegram's answer that it did not do what was asked.
type Refusal botapi.Refusal

func (r *Refusal) Error() string {
	said := fmt.Sprintf("Telegram answered %d %s", r.Code, cmp.Or(r.Description, http.StatusText(r.Code)))
	switch {
	case r.BadToken():
		return said + ": check the bot's token with @BotFather"
	case r.Blocked():
		return said + ": check the chat id, and that the bot is in the chat and may post"
	}
	return said
}

// Telegram answers 400 both to a bad message and to a bad chat, and only the
// description tells them apart.
var (
	aboutTheTopic = regexp.MustCompile(`(?i)thread not found|TOPIC_(CLOSED|DELETED|ID_INVALID)`)
	aboutTheChat  = regexp.MustCompile(`(?i)chat|rights|(PEER|CHANNEL|USER)_`)
)

// BadToken reports whether Telegram knows no such bot.
func (r *Refusal) BadToken() bool {
	return r.Code == http.StatusUnauthorized || r.Code == http.StatusNotFound
}

// TopicGone reports whether the forum topic is missing or closed.
func (r *Refusal) TopicGone() bool {
	return r.BadRequest() && aboutTheTopic.MatchString(r.Description)
}

// Blocked reports whether any message would be refused until a person mends
// the token, the chat or the bot's rights.
func (r *Refusal) Blocked() bool {
	switch r.Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return true
	case http.StatusBadRequest:
		return r.TopicGone() || aboutTheChat.MatchString(r.Description)
	}
	return false
}

// BadRequest reports whether Telegram refused this call for its content or its chat.
func (r *Refusal) BadRequest() bool { return r.Code == http.StatusBadRequest }

// BadMessage reports whether it is this text that Telegram will not take.
func (r *Refusal) BadMessage() bool {
	return r.BadRequest() && !r.Blocked()
}
