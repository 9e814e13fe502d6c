package console

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/tingting/tingting/shared/staff"
)

type invitationView struct {
	Invited  staff.Person
	Shop     string
	Login    string // the signed id of the login to start, so that a form sent twice starts one
	Replaces string // who is logged in on this browser now, if anybody is
}

// InvitationPath is where a person accepts an invitation.
func InvitationPath(token string) string { return "/console/join/" + token }

// invitationPage changes nothing, since a chat app opens a link to preview it.
func (c *Console) invitationPage(v *visit) error {
	loggedIn := v.recognise() == nil
	invited, err := c.Staff.Invited(v.ctx, v.r.PathValue("token"))
	if err != nil {
		return err
	}
	login := rand.Text()
	view := invitationView{Invited: invited, Shop: cmp.Or(c.ShopName, "Tingting"), Login: login + "." + c.signer.Sign("join "+login)}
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
		return err
	}
	c.Log.InfoContext(v.ctx, "invitation accepted", "person", person.ID)
	v.setCookie(loginCookie, login)
	return v.done("/console", "joined", person.Name)
}
