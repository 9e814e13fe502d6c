package console

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

type invitationView struct {
	Invited   staff.Person
	Shop      string
	Returning bool   // they have logged in before
	Login     string // the signed id of the login to start, so that a form sent twice starts one
	Replaces  string // who is logged in on this browser now, if anybody is
}

// InvitationPath is where a person accepts an invitation.
func InvitationPath(token string) string { return "/console" + staff.InvitationPath(token, "") }

// invitationPage changes nothing, since a chat app opens a link to preview it.
func (c *Console) invitationPage(v *visit) error {
	loggedIn := v.recognise() == nil
	invited, err := c.Staff.Invited(v.ctx, v.r.PathValue("token"))
	if err != nil {
		return c.spentInvitation(v, err, loggedIn)
	}
	if loggedIn && v.who.ID == invited.ID && v.query("next") != "" {
		return v.redirect(landing(v.query("next")))
	}
	login := rand.Text()
	view := invitationView{Invited: invited, Returning: invited.SeenAt != nil, Shop: cmp.Or(c.ShopName, "Tingting"), Login: login + "." + c.signer.Sign("join "+login)}
	if loggedIn && v.who.ID != invited.ID {
		view.Replaces = v.who.Name
	}
	return show(v, "join", view)
}

func (c *Console) join(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	login, signature, _ := strings.Cut(v.posted.Get("login"), ".")
	if !c.signer.Verify("join "+login, signature) {
		return errCrossSite
	}
	person, err := c.Staff.Accept(v.ctx, v.r.PathValue("token"), login)
	if err != nil {
		return c.spentInvitation(v, err, v.recognise() == nil)
	}
	c.Log.InfoContext(v.ctx, "invitation accepted", "person", person.ID)
	v.setCookie(loginCookie, login)
	return v.done(landing(v.query("next")), "joined", person.Name)
}

// spentInvitation answers a link that no longer works. People keep theirs as the way to the
// console, so it leads on if they are logged in, and otherwise shows the other ways in.
func (c *Console) spentInvitation(v *visit, err error, loggedIn bool) error {
	switch {
	case !strings.HasPrefix(fault.Code(err), "invitation_"):
		return err
	case loggedIn:
		return v.redirect(landing(v.query("next")))
	}
	v.refuse(fieldError{err, "invitation"})
	return show(v, "login", c.loginView(v, v.query("next")))
}
