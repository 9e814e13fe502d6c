package console

import (
	"strconv"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/web/page"
)

type meView struct {
	NoBot      string // the code of why Telegram cannot be linked now, or empty
	Start      string // the command that links Telegram, for where the link does not open
	Invitation string // logs another of the person's own devices in
	Watch      page.Watch
}

func (c *Console) mePage(v *visit) error {
	view := meView{
		Start: "/start " + c.Staff.LinkCode(v.who), Invitation: v.invitationURL(v.who),
		Watch: page.Watch{URL: "/console/me/state", Version: strconv.Itoa(v.who.TelegramSerial)},
	}
	if v.who.TelegramID == 0 || v.who.TelegramDoubted {
		_, err := c.botName(v.ctx)
		view.NoBot = fault.Code(err)
	}
	return show(v, "me", view)
}

// meState lets the page notice that Telegram has been linked.
func meState(v *visit) error {
	page.State(v.w, v.who.TelegramSerial)
	return nil
}

// openBot is reached by a link, as a form may not lead to another site. It changes nothing; the bot does.
func (c *Console) openBot(v *visit) error {
	name, err := c.botName(v.ctx)
	if err != nil {
		return v.redirect("/console/me") // which says why
	}
	return v.redirect(startURL(name, c.Staff.LinkCode(v.who)))
}

func (c *Console) unlinkTelegram(v *visit) error {
	if err := c.Staff.UnlinkTelegram(v.ctx, v.who.ID); err != nil {
		return err
	}
	return v.done("/console/me", "telegram_unlinked")
}

func (c *Console) logOutOthers(v *visit) error {
	if _, err := c.Staff.LogOutEverywhere(v.ctx, v.who.ID, v.login); err != nil {
		return err
	}
	return v.done("/console/me", "others_logged_out")
}
