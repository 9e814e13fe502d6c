// Package email is the action that writes to a customer by e-mail. A message goes
// at least once, with the same Message-ID at each attempt, and to one address.
package email

import (
	"context"
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/smtp"
)

var (
	noAddress  = cause.New("no_email", "khách chưa có e-mail", "the customer has no e-mail address")
	badAddress = cause.New("bad_email", "địa chỉ e-mail không đúng; hãy sửa trong đơn hoặc trong quy tắc rồi thử lại",
		"that is not one e-mail address; correct it on the order or in the rule, then retry")
)

const longestSubject = 200

// Action is the action.Kind.
type Action struct {
	action.Defaults
	Settings *config.Settings
}

func (Action) Name() string { return "email" }

func (a Action) say(vietnamese, english string) string {
	return i18n.Language(a.Settings.Language).Say(vietnamese, english)
}

func (a Action) Traits() action.Traits {
	return action.Traits{
		Title: a.say("Gửi e-mail", "E-mail"), Audience: action.Customer,
		// A batch shares one login. A crash repeats at most this many.
		Batch: 10, Workers: 1,
		DailyLimit: a.Settings.EmailDailyLimit, TestAsks: "email",
	}
}

func (Action) Check(c *rule.Checker) {
	c.Takes("subject", "text", "to")
	for _, field := range []string{"subject", "text"} {
		c.Require(strings.TrimSpace(c.Verbatim(field)) != "", field, "is missing")
		c.Template(field)
	}
	if to := c.Address("to"); to != "" && to == c.Text("to") { // it has no {{ }}
		c.Require(smtp.IsAddress(to), "to", "must be one address, such as lan@example.com; give each recipient an action")
	}
}

func (a Action) Fill(f *rule.Filler) {
	to := f.Address("to", func(c rule.Customer) string { return c.Email }, noAddress)
	subject := f.Line("subject", rule.InMessage)
	if f.Line("text", rule.InMessage); f.Data.Test != nil {
		subject = a.say("[Gửi thử] ", "[Test] ") + subject
	}
	f.Set("subject", rule.Text(plain.Cut(plain.Line(subject), longestSubject)))
	if !smtp.IsAddress(to) {
		f.Fail(badAddress.With(fmt.Errorf("%q", plain.Cut(to, 80))))
	}
}

func (Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: a.Text("to"), Text: strings.TrimSpace(a.Text("subject") + "\n\n" + a.Text("text"))}
}

func (Action) Lane(rule.Action) string { return "email" }

func (a Action) Lacks() string {
	if a.Settings.SMTPURL == "" {
		return "TINGTING_SMTP_URL"
	}
	return ""
}

func (a Action) Probe(ctx context.Context, _ rule.Action) (action.Finding, error) {
	server, err := Server(a.Settings)
	if err == nil {
		err = LogIn(ctx, server)
	}
	if err != nil {
		return action.Finding{}, err
	}
	return action.Finding{Text: server.Host + " takes the login", Proven: true}, nil
}
