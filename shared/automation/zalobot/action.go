package zalobot

import (
	"cmp"
	"context"
	"strings"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/zalobot"
)

// Action is the action.Kind that posts to the team's chat, or to another.
type Action struct {
	action.Defaults
	Bot Bot
}

func (Action) Name() string { return "zalo_bot" }

func (a Action) Traits() action.Traits {
	return action.Traits{Title: a.Bot.language().Say("Nhắn qua Zalo Bot", "Zalo Bot message"), Audience: action.Team, Batch: mergeLimit, Workers: 1}
}

func (Action) Check(c *rule.Checker) {
	c.Takes("text", "chat")
	c.Require(strings.TrimSpace(c.Verbatim("text")) != "", "text", "is missing")
	c.Require(plain.Units(c.Template("text")) <= longestText, "text", "is longer than the limit of %d characters", longestText)
	if c.Trimmed("chat") != "" {
		c.Literal("chat", zalobot.IsChat, "a chat's id, such as zgr-1a2b3c4d5e6f")
	}
}

func (a Action) Fill(f *rule.Filler) {
	text := f.Line("text", rule.InMessage)
	f.SkipIf(text == "", rule.NoText)
	if f.Data.Test != nil {
		text = a.Bot.language().Say("🧪 Tin gửi thử\n", "🧪 A test\n") + text
	}
	f.Set("text", rule.Text(plain.CutUnits(text, longestText)))
}

func (Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: a.Text("chat"), Text: a.Text("text")}
}

// Lane is not that of the notices, with which these could not be merged if they took turns.
func (Action) Lane(a rule.Action) string { return strings.TrimSuffix("zalo_bot:"+a.Text("chat"), ":") }

func (a Action) Lacks() string { return a.Bot.Lacks() }

func (a Action) Probe(ctx context.Context, _ rule.Action) (action.Finding, error) {
	me, err := a.Bot.GetMe(ctx)
	if err != nil {
		return action.Finding{}, err
	}
	return action.Finding{Text: "the bot " + me.Name + " works; only a message can prove its chat"}, nil
}

func (a Action) Send(ctx context.Context, batch *action.Batch) {
	open := batch.Open()
	texts := make([]string, len(open))
	for i, job := range open {
		texts[i] = job.Text("text")
	}
	to := open[0].Action
	for i, outcome := range a.Bot.postMerged(ctx, a.Lane(to), cmp.Or(to.Text("chat"), a.Bot.Settings.ZaloBotChatID), texts) {
		open[i].End(outcome)
	}
}
