package console

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// passwordLasts is how long a typed password covers first values. Making a bot or a gateway's account takes a while.
const passwordLasts = 30 * time.Minute

// saveSettings saves for the person who sent the form, with its field "password"
// if it has one. A refusal blames the field that is named as the setting is, without TINGTING_.
func (v *visit) saveSettings(values config.Values) (saved.Result, error) {
	proof, err := v.proof()
	if err != nil {
		return saved.Result{}, err
	}
	change := saved.Change{Values: values, By: saved.Actor{Via: "console", Person: v.who.Name}, Proof: proof, Ended: v.posted["end"]}
	if shown, err := strconv.ParseInt(v.posted.Get("revision"), 10, 64); err == nil {
		change.Shown = &shown
	}
	result, err := v.console.SaveSettings(v.ctx, change)
	if refused, ok := errors.AsType[*config.Fault](err); ok {
		return result, v.blameField(fault.Invalid("invalid_setting", "%s", refused.Say(v.console.Language)), config.ShortName(refused.Name))
	}
	if errors.Is(err, saved.ErrPasswordNeeded) {
		return result, v.blameField(err, "password")
	}
	if result.Receipt != "" {
		v.writeCookie(saved.ReceiptCookie, result.Receipt, int(time.Minute.Seconds()))
	}
	return result, err
}

// blameField ties err to a field, if the form has it.
func (v *visit) blameField(err error, field string) error {
	if v.posted.Has(field) {
		return fieldError{err, field}
	}
	return err
}

func (v *visit) proof() (saved.Proof, error) {
	switch blank := strings.TrimSpace(v.posted.Get("password")) == ""; {
	case blank && v.typedPasswordLately():
		return saved.RecentPassword, nil
	case blank:
		return saved.Login, nil
	}
	if err := v.checkPassword("person " + v.who.Name); err != nil {
		return 0, fieldError{err, "password"}
	}
	v.setCookie(passwordCookie, v.login)
	return saved.Password, nil
}

// passwordCookie names the login in which the password was typed again.
var passwordCookie = cookie{"tingting_password", passwordLasts}

func (v *visit) typedPasswordLately() bool {
	login, _, again := v.cookie(passwordCookie)
	_, age, atLogin := v.cookie(browserCookie)
	return again && login == v.login || atLogin && v.who.ByPassword && age < passwordLasts
}

// PasswordField is the field of the template "password-again".
func (f frame) PasswordField() input {
	field := f.Input("password", "").As("password")
	field.Value = ""
	return field
}
