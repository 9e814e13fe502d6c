package zalobot

import (
	"cmp"
	"context"
	"strings"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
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

func (a Action) chat() action.Chat {
	return action.Chat{Language: a.Bot.language(), Longest: longestText, IsChat: zalobot.IsChat, Example: "zgr-1a2b3c4d5e6f"}
}

func (a Action) Check(c *rule.Checker) { a.chat().Check(c) }
func (a Action) Fill(f *rule.Filler)   { a.chat().Fill(f) }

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
	batch.EndOpen(a.Bot.postMerged(ctx, a.Lane(to), cmp.Or(to.Text("chat"), a.Bot.Settings.ZaloBotChatID), texts))
}
