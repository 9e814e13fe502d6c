package console

import (
	"errors"
	"net/url"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

var errRole = fault.Unauthorized("role", "your role does not allow this")

// guard lets through only a person with the role and, for anything but reading, only their own forms.
func (c *Console) guard(least staff.Role, readForm, handle route) route {
	return func(v *visit) error {
		// The form comes first, as it names the page to come back to after logging in.
		var formErr error
		if !v.reads() {
			formErr = readForm(v)
		}
		err := v.recognise()
		if errors.Is(err, staff.ErrLoginEnded) {
			return v.askToLogIn()
		}
		if err != nil {
			return err
		}
		if formErr != nil {
			return formErr
		}
		if !v.reads() && !c.signer.Verify("form "+v.login, v.posted.Get("csrf")) {
			return errCrossSite
		}
		if !v.who.Role.AtLeast(least) {
			return errRole
		}
		return handle(v)
	}
}

// recognise finds who is logged in, and renews their login.
func (v *visit) recognise() error {
	login, age, ok := v.cookie(loginCookie)
	if !ok {
		return staff.ErrLoginEnded
	}
	person, err := v.console.Staff.Use(v.ctx, login)
	if errors.Is(err, staff.ErrLoginEnded) {
		v.clearCookie(loginCookie) // so that this browser wakes the database no more
	}
	if err != nil {
		return err
	}
	if age > time.Hour {
		v.setCookie(loginCookie, login)
	}
	v.who, v.login, v.formToken = person, login, v.console.signer.Sign("form "+login)
	return nil
}

func (v *visit) askToLogIn() error {
	query := url.Values{"next": {v.here.String()}}
	if !v.reads() {
		query.Set("unsaved", "1")
	}
	return v.redirect("/console/login?" + query.Encode())
}
