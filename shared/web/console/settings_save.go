package console

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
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
	c, password := v.console, v.posted.Get("password")
	switch {
	case strings.TrimSpace(password) == "" && v.typedPasswordLately():
		return saved.RecentPassword, nil
	case strings.TrimSpace(password) == "":
		return saved.Login, nil
	case !c.guesses.take("person " + v.who.Name):
		return 0, fieldError{fault.Unauthorized("too_many_guesses", "too many wrong passwords"), "password"}
	case !inbound.SameSecret(typed(password), typed(c.Password)):
		c.Log.WarnContext(v.ctx, "wrong console password", "person", v.who.Name, "from", network(v.r))
		time.Sleep(wrongGuessPause)
		return 0, fieldError{fault.Unauthorized("wrong_password", "the password is wrong"), "password"}
	}
	c.guesses.giveBack("person " + v.who.Name)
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
