package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"strconv"

	"github.com/tingting/tingting/shared/staff"
)

func (c *Console) loginRoutes() {
	c.public("GET /console/login", c.loginPage)
	c.public("POST /console/login", c.login)
	c.public("GET /console/join/{token}", c.invitationPage)
	c.public("POST /console/join/{token}", c.join)
	c.route("POST /console/logout", staff.Viewer, c.logout)
}

type loginView struct {
	Next    string
	Unsaved bool   // a form was sent after its login had ended
	ByBot   string // opens the chat in which the bot gives a login link; empty if it cannot
}

func (c *Console) loginView(v *visit, next string) loginView {
	return loginView{Next: landing(next), Unsaved: v.query("unsaved") != "" && v.reads(), ByBot: c.botLoginURL(v.ctx, landing(next))}
}

func (c *Console) loginPage(v *visit) error {
	if v.recognise() == nil {
		return v.redirect(landing(v.query("next")))
	}
	return show(v, "login", c.loginView(v, v.query("next")))
}

func (c *Console) login(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	next := v.posted.Get("next")
	guesser, _, known := v.cookie(browserCookie)
	if !known {
		guesser = network(v.r)
	}
	login := rand.Text()
	err := v.checkPassword(guesser)
	if err == nil {
		err = c.Staff.LogInOwner(v.ctx, login)
	}
	if err != nil {
		v.refuse(err)
		if errors.Is(err, errTooManyGuesses) {
			v.status = http.StatusTooManyRequests
			v.w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
		}
		return show(v, "login", c.loginView(v, next))
	}
	v.setCookie(loginCookie, login)
	v.setCookie(browserCookie, rand.Text())
	return v.redirect(landing(next))
}

func (c *Console) logout(v *visit) error {
	if err := c.Staff.LogOut(v.ctx, v.login); err != nil {
		return err
	}
	v.clearCookie(loginCookie)
	return v.redirect("/console/login")
}

// landing is the page that a login leads to.
func landing(next string) string { return cmp.Or(ownPage(next).String(), "/console") }
