package page

import (
	"log/slog"
	"net/http"

	"github.com/tingting/tingting/shared/base/inbound"
)

// Message is a page that says one thing, such as how a consent ended.
type Message struct {
	Good              bool // a tick, not a warning sign
	Title, Text       string
	Detail            string // in small print, for whoever runs Tingting
	LinkURL, LinkText string
}

// Tell answers with a Message.
func (s *Site) Tell(w http.ResponseWriter, status int, message Message) error {
	Protect(w)
	return s.Draw(w, status, "message", message)
}

// Refusal is an error in the shop's language.
type Refusal struct {
	Status int
	Text   string
	Detail string // in English, when there is no phrase for the cause
}

// Explain words an error with the phrase "error." and its code.
func (s *Site) Explain(r *http.Request, log *slog.Logger, err error) Refusal {
	status, shown := inbound.Explain(r, log, err)
	if text, ok := s.Find("error." + shown.Code); ok {
		return Refusal{status, text, ""}
	}
	return Refusal{status, s.optional("error.other"), shown.Message}
}

// Fail answers with a Message that explains err.
func (s *Site) Fail(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	refusal := s.Explain(r, log, err)
	message := Message{Title: s.optional("failure.title"), Text: refusal.Text, Detail: refusal.Detail}
	if refusal.Status == http.StatusNotFound {
		message.Title = s.optional("failure.missing")
	}
	if err := s.Tell(w, refusal.Status, message); err != nil {
		inbound.Error(w, r, log, err)
	}
}
