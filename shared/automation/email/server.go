package email

import (
	"cmp"
	"context"
	"fmt"
	"net/mail"

	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/smtp"
)

// Server returns the shop's mail server. A sender without a name gets the shop's.
func Server(s *config.Settings) (*smtp.Server, error) {
	if err := s.Check("SMTP_URL", "EMAIL_FROM"); err != nil {
		return nil, causes[smtp.BadSetUp].With(err)
	}
	from, err := mail.ParseAddress(s.EmailFrom)
	if err != nil {
		return nil, causes[smtp.BadSetUp].With(err)
	}
	from.Name = cmp.Or(from.Name, s.ShopName)
	return smtp.New(s.SMTPURL, from)
}

// LogIn tries the login, and sends nothing.
func LogIn(ctx context.Context, server *smtp.Server) error {
	session, failure := server.Open(ctx)
	if failure != nil {
		return explain(failure)
	}
	session.Close()
	return nil
}

// Owner is the alert.Channel to the owner's inbox.
type Owner struct{ Settings *config.Settings }

// Address is ALERT_EMAIL, or else the shop's own.
func (o Owner) Address() string {
	from, err := mail.ParseAddress(o.Settings.EmailFrom)
	if err != nil {
		return o.Settings.AlertEmail
	}
	return cmp.Or(o.Settings.AlertEmail, from.Address)
}

// Send writes now, past the queue and its daily limit.
func (o Owner) Send(ctx context.Context, subject, text string) error {
	server, err := Server(o.Settings)
	if err != nil {
		return fmt.Errorf("e-mail: %w", err)
	}
	if failure := server.Send(ctx, smtp.Message{To: o.Address(), Subject: "[Tingting] " + subject, Text: text}); failure != nil {
		return fmt.Errorf("e-mail: %w", explain(failure))
	}
	return nil
}
