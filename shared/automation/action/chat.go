package action

import (
	"strings"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
)

// Chat is the rule.Verb's part of a kind that posts a text to a chat of the team's.
type Chat struct {
	Language i18n.Language
	// Longest is the most plain.Units of a text.
	Longest int
	// IsChat reports whether a chat could have an id, and Example is one.
	IsChat  func(string) bool
	Example string
}

// Check takes a text and, for a chat other than the team's, its id.
func (chat Chat) Check(c *rule.Checker) {
	c.Takes("text", "chat")
	c.Require(strings.TrimSpace(c.Verbatim("text")) != "", "text", "is missing")
	c.Require(plain.Units(c.Template("text")) <= chat.Longest, "text", "is longer than the limit of %d characters", chat.Longest)
	if c.Trimmed("chat") != "" {
		c.Literal("chat", chat.IsChat, "a chat's id, such as "+chat.Example)
	}
}

// Fill marks a test, and cuts a text that is too long.
func (chat Chat) Fill(f *rule.Filler) {
	text := f.Line("text", rule.InMessage)
	f.SkipIf(text == "", rule.NoText)
	if f.Data.Test != nil {
		text = chat.Language.Say("🧪 Tin gửi thử\n", "🧪 A test\n") + text
	}
	f.Set("text", rule.Text(plain.CutUnits(text, chat.Longest)))
}
