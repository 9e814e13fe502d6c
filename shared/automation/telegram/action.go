package telegram

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
)

// Action is the action.Kind that posts to the team's chat, or to another.
type Action struct {
	action.Defaults
	Settings *config.Settings
	DB       *store.DB
	Log      *slog.Logger
}

func (Action) Name() string { return "telegram" }

func (a Action) Traits() action.Traits {
	return action.Traits{Title: a.chat().Language.Say("Nhắn Telegram", "Telegram message"), Audience: action.Team, Batch: mergeLimit, Workers: 1}
}

// IsChat reports whether a chat could have this id.
func IsChat(id string) bool {
	_, err := telegram.ParseChat(id)
	return err == nil
}

func (a Action) chat() action.Chat {
	return action.Chat{Language: i18n.Language(a.Settings.Language), Longest: telegram.MaxText, IsChat: IsChat, Example: "-1001234567890"}
}

func (a Action) Check(c *rule.Checker) { a.chat().Check(c) }
func (a Action) Fill(f *rule.Filler)   { a.chat().Fill(f) }

func (Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: a.Text("chat"), Text: a.Text("text")}
}

func (Action) Lane(a rule.Action) string {
	if chat, err := telegram.ParseChat(a.Text("chat")); err == nil {
		return laneOf(chat.String())
	}
	return TeamLane
}

func (a Action) Lacks() string { return Lacks(a.Settings) }

func (a Action) open(to rule.Action) (*Chat, error) {
	return OpenChat(a.Settings, "TELEGRAM_CHAT_ID", cmp.Or(to.Text("chat"), a.Settings.TelegramChatID), a.DB, a.Log)
}

func (a Action) Probe(ctx context.Context, to rule.Action) (action.Finding, error) {
	c, err := a.open(to)
	if err != nil {
		return action.Finding{}, err
	}
	info, err := c.client.GetChat(ctx, c.chat)
	if err != nil {
		return action.Finding{}, whyBlocked(err).With(fmt.Errorf("the bot cannot see the chat %s: %w", c.chat, err))
	}
	return action.Finding{Text: fmt.Sprintf("the bot sees the %s %q", info.Type, info.Title), Proven: true}, nil
}

func (a Action) Send(ctx context.Context, batch *action.Batch) {
	open := batch.Open()
	chat, err := a.open(open[0].Action)
	if err != nil {
		batch.EndAll(queue.Fail(err))
		return
	}
	notices := make([]Message, len(open))
	for i, job := range open {
		notices[i].Text = job.Text("text")
	}
	batch.EndOpen(chat.postMerged(ctx, notices))
}
