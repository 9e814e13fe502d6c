package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/botapi"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/web/bot"
)

// telegramStep is proven by a message that this bot has posted in the team's chat.
func telegramStep() step {
	return step{name: "telegram", payments: required, zalo: optional, or: "zalobot", look: lookAtTelegram, data: telegramData, act: actOnTelegram, news: telegramNews}
}

func lookAtTelegram(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	c := v.console
	chat, err := telegram.ParseChat(c.Settings.TelegramChatID)
	if c.setup.Bot == nil || err != nil {
		return func(evidence.Seen) stage { return stageOf(c.setup.Bot != nil, false) }
	}
	// This is for posts from before evidence was kept. The news of a change itself goes out with the bot of before.
	since := v.changedAt("TINGTING_TELEGRAM_BOT_TOKEN", "TINGTING_TELEGRAM_CHAT_ID")
	var posted bool
	store.Row(pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM tingting.telegram_chats WHERE chat = $1 AND $2 < ANY (sent_at))`,
		string(chat.ID), since.Add(time.Minute)).In(batch, &posted)
	return func(seen evidence.Seen) stage {
		return stageOf(true, posted || seen.Since(evidence.TelegramPost(c.setup.Bot.Client.BotID, chat.String()), time.Time{}))
	}
}

type telegramView struct {
	Bot                    string // its username; empty without a token that works
	Trouble                string // the key of a phrase
	Choosing               bool
	GroupLink, PrivateLink string
	Team                   string // the title of the team's chat
	Groups                 []groupChoice
	Sure                   bool // the one group needs no tap
}

type groupChoice struct {
	bot.Group
	Title string
}

// choosingChat reports whether the page looks for a chat, which asks Telegram every few seconds.
func (v *visit) choosingChat() bool {
	s := v.console.Settings
	return v.console.setup.Bot != nil && !s.Locked("TINGTING_TELEGRAM_CHAT_ID") && (s.TelegramChatID == "" || v.query("choose") != "")
}

func telegramNews(v *visit) string {
	if !v.choosingChat() {
		return ""
	}
	groups, _ := v.console.setup.Bot.Groups(v.ctx) // the page says if Telegram does not answer
	return fmt.Sprint(groups)
}

func telegramData(v *visit) (any, error) {
	webhook, view := v.console.setup.Bot, telegramView{Choosing: v.choosingChat()}
	if webhook == nil {
		return view, nil
	}
	me, err := webhook.Client.GetMe(v.ctx)
	if err != nil {
		view.Trouble = "error." + fault.Code(telegramFault(err))
		return view, nil
	}
	address := "https://t.me/" + url.PathEscape(me.Username)
	view.Bot, view.GroupLink, view.PrivateLink = me.Username, address+"?startgroup="+webhook.GroupCode(), address+"?start="+webhook.GroupCode()
	team, _ := telegram.ParseChat(v.console.Settings.TelegramChatID) // none is no group
	if !view.Choosing {
		info, _ := webhook.Client.GetChat(v.ctx, team) // a test says what is wrong
		view.Team = info.Title
		return view, nil
	}
	groups, _ := webhook.Groups(v.ctx) // the page's watch tries again
	if slices.ContainsFunc(groups, func(g bot.Group) bool { return g.Invited }) {
		groups = slices.DeleteFunc(groups, func(g bot.Group) bool { return !g.Invited })
	}
	const mostShown = 5
	for _, g := range groups[max(0, len(groups)-mostShown):] {
		if info, err := webhook.Client.GetChat(v.ctx, g.Chat); err == nil && g.Chat != team { // the bot may have left, or the group have a new id
			view.Groups = append(view.Groups, groupChoice{g, info.Title})
		}
	}
	view.Sure = len(view.Groups) == 1 && view.Groups[0].Invited && team.ID == "" && v.reads() && v.typedPasswordLately()
	return view, nil
}

func telegramFault(err error) error {
	if _, refused := errors.AsType[*telegram.Refusal](err); refused {
		return fault.Invalid("bot_token_refused", "%v", err)
	}
	return fault.Unavailable("telegram_silent", "%v", err)
}

func actOnTelegram(v *visit) error {
	act := testTeamChat
	switch {
	case v.posted.Has("TELEGRAM_BOT_TOKEN"):
		act = saveBotToken
	case v.posted.Has("chat"):
		act = saveTeamChat
	}
	if err := act(v); err != nil {
		return v.again(err, telegramStep().page)
	}
	return nil
}

// saveBotToken takes the token alone, or all of @BotFather's message.
func saveBotToken(v *visit) error {
	const field = "TELEGRAM_BOT_TOKEN"
	token := botapi.TokenIn(v.posted.Get(field))
	client, err := telegram.New(v.console.Settings.TelegramURL, token)
	if err != nil {
		return fieldError{fault.Invalid("bot_token_refused", "%v", err), field}
	}
	hook, err := client.GetWebhook(v.ctx)
	if err != nil {
		return fieldError{telegramFault(err), field}
	}
	if hook.URL != "" && hook.URL != v.console.PublicURL+bot.Path {
		return fieldError{fault.Conflict("bot_taken", "another program receives this bot's messages"), field}
	}
	result, err := v.saveSettings(config.Values{field: token})
	if err != nil {
		return err
	}
	if v.console.Settings.TelegramChatID == "" {
		return v.redirect(telegramStep().path())
	}
	return v.confirmSave(telegramStep().path(), result)
}

func saveTeamChat(v *visit) error {
	result, err := v.saveSettings(config.Values{"TELEGRAM_CHAT_ID": v.posted.Get("chat")})
	if err != nil {
		return err
	}
	// The step stays open if this fails, and its test then says why.
	if err := v.greet(v.posted.Get("chat")); err != nil {
		return v.redirect(telegramStep().path())
	}
	return v.goOn(result, telegramStep().path())
}

// testTeamChat also sets the bot's webhook up again.
func testTeamChat(v *visit) error {
	if err := v.greet(v.console.Settings.TelegramChatID); err != nil {
		return err
	}
	if _, err := v.console.setup.Bot.SetUp(v.ctx); err != nil {
		v.console.Log.WarnContext(v.ctx, "the bot's webhook is not set up", "error", err)
		return v.confirm(telegramStep().path(), confirmation{Act: "chat_without_buttons", Pending: true, Link: link{"settings.checks", settingsPath + "/checks"}})
	}
	return v.done(telegramStep().path(), "chat_tested")
}

func (c *Console) greeting() string {
	return c.Language.Say("Tingting đã kết nối. Thông báo của shop sẽ gửi vào đây.", "Tingting is connected. The shop's notices will come here.")
}

func (v *visit) greet(id string) error {
	c := v.console
	chat, err := telegram.ParseChat(id)
	if err != nil || c.setup.Bot == nil {
		return fault.Invalid("chat_refused", "there is no bot, or no chat")
	}
	client, to := c.setup.Bot.Client, chat
	hello := telegram.Message{Text: c.greeting()}
	_, err = client.Post(v.ctx, to, hello)
	if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.MigratedTo != 0 {
		to.ID = telegram.Numbered(refusal.MigratedTo)
		_, err = client.Post(v.ctx, to, hello)
	}
	if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.Code != http.StatusUnauthorized {
		return fault.Invalid("chat_refused", "%v", err)
	}
	if err != nil {
		return telegramFault(err)
	}
	return evidence.Note(v.ctx, c.DB, evidence.TelegramPost(client.BotID, chat.String()))
}
