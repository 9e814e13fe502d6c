package console

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/email"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/smtp"
)

// emailStep writes SMTP_URL from its parts, and is proven by a test that the server has taken.
func emailStep() step {
	return step{name: "email", payments: optional, zalo: optional, look: lookAtEmail, act: actOnEmail, data: func(v *visit) (any, error) {
		return email.Owner{Settings: v.console.Settings}.Address(), nil
	}}
}

const emailTested, gmail = "e-mail", "smtp.gmail.com"

func lookAtEmail(v *visit, _ *pgx.Batch) func(evidence.Seen) stage {
	return func(seen evidence.Seen) stage {
		return stageOf(v.console.Settings.SMTPURL != "", seen.Since(emailTested, v.changedAt("TINGTING_SMTP_URL", "TINGTING_EMAIL_FROM")))
	}
}

func actOnEmail(v *visit) error {
	act := testEmail
	if v.posted.Has("mail_from") {
		act = saveMailServer
	}
	if err := act(v); err != nil {
		return v.again(err, emailStep().page)
	}
	return nil
}

func saveMailServer(v *visit) error {
	typed := func(field string) string { return plain.Line(v.posted.Get(field)) }
	from, password := typed("mail_from"), strings.TrimSpace(v.posted.Get("mail_password"))
	address := url.URL{Scheme: "smtp", Host: strings.ToLower(cmp.Or(typed("mail_server"), gmail))}
	switch {
	case !smtp.IsAddress(from):
		return fieldError{fault.Invalid("test_email", "that is not one e-mail address"), "mail_from"}
	case password == "":
		return fieldError{errNothingPasted, "mail_password"}
	case address.Hostname() == gmail:
		password = strings.Join(strings.Fields(password), "") // Google shows it in groups of four
	}
	if address.User = url.UserPassword(cmp.Or(typed("mail_user"), from), password); address.Port() == "465" {
		address.Scheme = "smtps"
	}
	result, err := v.saveSettings(config.Values{"SMTP_URL": address.String(), "EMAIL_FROM": from})
	if fault.Code(err) == "invalid_setting" {
		return fieldError{fault.Invalid("not_a_mail_server", "%v", err), "mail_server"}
	}
	if err != nil {
		return err
	}
	return v.confirmSave(emailStep().path(), result)
}

func testEmail(v *visit) error {
	c := v.console
	err := email.Owner{Settings: c.Settings}.Send(v.ctx, c.Language.Say("Thư gửi thử", "A test"),
		c.Language.Say("Tingting gửi được e-mail từ địa chỉ này.", "Tingting can send e-mail from this address."))
	if err != nil {
		return refusedBy(err)
	}
	if err := evidence.Note(v.ctx, c.DB, emailTested); err != nil {
		return err
	}
	return v.done(emailStep().path(), "email_tested")
}
