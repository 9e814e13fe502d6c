package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/botapi"
	zaloAPI "github.com/tingting/tingting/shared/service/zalobot"
)

const zaloBotToken, zaloBotChat = "ZALO_BOT_TOKEN", "ZALO_BOT_CHAT_ID"

// zaloBotStep is proven by a message that this bot has posted in the team's chat.
func zaloBotStep() step {
	return step{name: "zalobot", payments: required, or: "telegram", look: lookAtZaloBot, data: zaloBotData, act: actOnZaloBot, news: zaloBotNews}
}

func (v *visit) hasZaloBot() bool {
	return v.console.Settings.Text(config.FullName(zaloBotToken)) != ""
}

func zaloBotGreeted(chat string) string { return "zalo bot chat " + chat }

func lookAtZaloBot(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	s := v.console.Settings
	if s.ZaloBotToken == "" {
		return func(evidence.Seen) stage { return stageOf(v.hasZaloBot(), false) }
	}
	var posted bool
	since := v.changedAt("TINGTING_ZALO_BOT_TOKEN", "TINGTING_ZALO_BOT_CHAT_ID")
	v.console.setup.ZaloBot.NoticeSince(since.Add(time.Minute)).In(batch, &posted) // the news of the change itself goes to the chat of before
	return func(seen evidence.Seen) stage {
		return stageOf(true, posted || seen.Since(zaloBotGreeted(s.ZaloBotChatID), since))
	}
}

type zaloBotView struct {
	zaloAPI.Bot // zero without a token that works
	Trouble     *problem
	Choosing    bool
	Code        string
	Polls       bool
	Chats       []zaloBotChoice
	Usage       zalobot.Usage
}

type zaloBotChoice struct {
	ID      string
	IsGroup bool
}

func (v *visit) choosingZaloChat() bool {
	s := v.console.Settings
	return v.hasZaloBot() && !s.Locked(config.FullName(zaloBotChat)) && (s.ZaloBotChatID == "" || v.query("choose") != "")
}

func (v *visit) zaloChatsFound() ([]string, error) {
	seen, err := evidence.Read().From(v.ctx, v.console.DB)
	found := zalobot.Found(seen, v.changedAt("TINGTING_ZALO_BOT_TOKEN", "TINGTING_ZALO_BOT_CHAT_ID"))
	return found[:min(len(found), 5)], err
}

func zaloBotNews(v *visit) string {
	if !v.choosingZaloChat() {
		return ""
	}
	if finder := v.console.setup.ZaloBot; finder.Polls() && strings.HasSuffix(v.r.URL.Path, "/progress") {
		_ = finder.Poll(v.ctx) // the page says if Zalo does not answer, and its watch tries again
	}
	found, _ := v.zaloChatsFound()
	return fmt.Sprint(found)
}

func zaloBotData(v *visit) (_ any, err error) {
	finder, view := v.console.setup.ZaloBot, zaloBotView{Choosing: v.choosingZaloChat()}
	if !v.hasZaloBot() {
		return view, nil
	}
	if view.Bot, err = finder.GetMe(v.ctx); err == nil && view.Choosing {
		err = finder.Listen(v.ctx)
	}
	if err != nil {

		return zaloBotView{Trouble: v.console.problemOf(err)}, nil
	}
	if !view.Choosing {
		view.Usage, err = finder.Usage().From(v.ctx, v.console.DB)
		return view, err
	}
	view.Code, view.Polls = finder.Code(), finder.Polls()
	found, err := v.zaloChatsFound()
	for _, chat := range found {
		view.Chats = append(view.Chats, zaloBotChoice{chat, zaloAPI.IsGroup(chat)})
	}
	return view, err
}

func actOnZaloBot(v *visit) error {
	act := testZaloChat
	switch {
	case v.posted.Has(zaloBotToken):
		act = saveZaloBotToken
	case v.posted.Has("chat"):
		act = saveZaloChat
	}
	if err := act(v); err != nil {
		return v.again(err, zaloBotStep().page)
	}
	return nil
}

// saveZaloBotToken takes the token alone, or all of Zalo's message.
func saveZaloBotToken(v *visit) error {
	token := botapi.TokenIn(v.posted.Get(zaloBotToken))
	client, err := zaloAPI.New(v.console.Settings.ZaloBotURL, token)
	if err != nil {
		return fieldError{fault.Invalid("not_a_zalo_token", "%v", err), zaloBotToken}
	}
	if _, err := client.GetMe(v.ctx); err != nil {
		return fieldError{refusedBy(zalobot.Explain(err)), zaloBotToken}
	}
	result, err := v.saveSettings(config.Values{zaloBotToken: token})
	if err != nil {
		return err
	}
	if v.console.Settings.ZaloBotChatID == "" {
		return v.redirect(zaloBotStep().path())
	}
	return v.confirmSave(zaloBotStep().path(), result)
}

func saveZaloChat(v *visit) error {
	chat := v.posted.Get("chat")
	result, err := v.saveSettings(config.Values{zaloBotChat: chat})
	if err != nil {
		return err
	}
	if err := v.console.setup.ZaloBot.StopListening(v.ctx); err != nil {
		v.console.Log.WarnContext(v.ctx, "Zalo Bot's webhook is still set", "error", err)
	}
	// The step stays open if this fails, and its test then says why.
	if err := v.greetOnZalo(chat); err != nil {
		return v.redirect(zaloBotStep().path())
	}
	return v.goOn(result, zaloBotStep().path())
}

func testZaloChat(v *visit) error {
	if err := v.greetOnZalo(v.console.Settings.ZaloBotChatID); err != nil {
		return err
	}
	return v.done(zaloBotStep().path(), "zalo_chat_tested")
}

func (v *visit) greetOnZalo(chat string) error {
	c := v.console
	if err := c.setup.ZaloBot.Post(v.ctx, chat, c.greeting()); err != nil {
		return refusedBy(err)
	}
	return evidence.Note(v.ctx, c.DB, zaloBotGreeted(chat))
}
