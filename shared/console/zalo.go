package console

import (
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/token"
)

func (c *Console) zaloRoutes() {
	c.route("GET /console/zalo", staff.Viewer, c.zalo)
	c.route("GET /console/zalo/connect", staff.Owner, c.connect)
	c.route("POST /console/zalo/{oa}/retry", staff.Owner, c.retryChain)
}

type zaloView struct {
	Enabled bool
	Link    string // for an OA's admin who is elsewhere; empty without a public address
	OAs     []token.Account
	Events  []token.Event
}

func (c *Console) zalo(v *visit) (err error) {
	view := zaloView{Enabled: c.Tokens.Enabled()}
	if v.who.Role.AtLeast(staff.Owner) {
		view.Link, _ = c.Tokens.ConsentLink() // connect says why there is none
	}
	if view.OAs, err = c.Tokens.Accounts(v.ctx); err != nil {
		return err
	}
	if view.Events, err = c.Tokens.Events(v.ctx, v.query("oa"), pageSize); err != nil {
		return err
	}
	return show(v, "zalo", view)
}

// connect is reached by a link and not by a form: browsers hold a form's every
// redirect to form-action, and Zalo passes through login hosts that are its own affair.
// It changes nothing; the callback does.
func (c *Console) connect(v *visit) error {
	link, err := c.Tokens.ConsentLink()
	if err != nil {
		return v.again(err, c.zalo)
	}
	return v.redirect(link)
}

func (c *Console) retryChain(v *visit) error {
	if err := c.Tokens.Retry(v.ctx, v.r.PathValue("oa")); err != nil {
		return v.again(err, c.zalo)
	}
	return v.done("/console/zalo", "rotated")
}
