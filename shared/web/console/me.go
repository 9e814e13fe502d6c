package console

import (
	"net/url"
	"strconv"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/web/page"
)

type meView struct {
	HasBot     bool
	Start      string // the command that links Telegram, for where the link does not open
	Invitation string // logs another of the person's own devices in
	Watch      page.Watch
}

func (c *Console) mePage(v *visit) error {
	return show(v, "me", meView{
		HasBot: c.BotName != nil, Start: "/start " + c.Staff.LinkCode(v.who), Invitation: v.invitationURL(v.who),
		Watch: page.Watch{URL: "/console/me/state", Version: strconv.Itoa(v.who.TelegramSerial)},
	})
}

// meState lets the page notice that Telegram has been linked.
func meState(v *visit) error {
	page.State(v.w, v.who.TelegramSerial)
	return nil
}

// openBot is reached by a link, as a form may not lead to another site. It changes nothing; the bot does.
func (c *Console) openBot(v *visit) error {
	v.here = ownPage("/console/me")
	if c.BotName == nil {
		return v.again(fault.NotFound("no_bot", "TINGTING_TELEGRAM_BOT_TOKEN is not set"), c.mePage)
	}
	name, err := c.BotName(v.ctx)
	if err != nil {
		c.Log.WarnContext(v.ctx, "the bot's name could not be read", "error", err)
		return v.again(fault.Unavailable("bot_unreachable", "Telegram did not answer"), c.mePage)
	}
	return v.redirect("https://t.me/" + url.PathEscape(name) + "?start=" + c.Staff.LinkCode(v.who))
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
