package console

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/plain"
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
	if !c.guesses.take(guesser) {
		v.refuse(fault.Unauthorized("too_many_guesses", "too many wrong passwords"))
		v.status = http.StatusTooManyRequests
		v.w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
		return show(v, "login", c.loginView(v, next))
	}
	if !inbound.SameSecret(typed(v.posted.Get("password")), typed(c.Password)) {
		c.Log.WarnContext(v.ctx, "wrong console password", "from", network(v.r))
		time.Sleep(wrongGuessPause)
		v.refuse(fault.Unauthorized("wrong_password", "the password is wrong"))
		return show(v, "login", c.loginView(v, next))
	}
	c.guesses.giveBack(guesser)
	login := rand.Text()
	if err := c.Staff.LogInOwner(v.ctx, login); err != nil {
		v.refuse(err)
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

// typed forgives what keyboards differ in: how accents are composed, and a space after a paste.
func typed(password string) string { return strings.TrimSpace(plain.Text(password)) }

// landing is the page that a login leads to.
func landing(next string) string { return cmp.Or(ownPage(next).String(), "/console") }
