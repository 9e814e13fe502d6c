package automation

import (
	"strings"

	"github.com/tingting/tingting/shared/automation/rule"
)

// Outline is an action as a person reads it: where it goes, and what it says.
type Outline struct {
	To     string
	Text   string
	Values []rule.Field
}

// OutlineOf takes an action apart, filled in or not.
func OutlineOf(a rule.Action) Outline {
	switch {
	case a.Telegram != nil:
		return Outline{To: a.Telegram.Chat, Text: a.Telegram.Text}
	case a.Zalo != nil:
		return Outline{To: strings.TrimSpace(a.Zalo.Phone + " #" + a.Zalo.Template), Values: a.Zalo.Data.Fields()}
	case a.Sheet != nil:
		return Outline{To: a.Sheet.Tab, Values: a.Sheet.Row.Fields()}
	case a.HTTP != nil:
		return Outline{To: strings.TrimSpace(a.HTTP.Method + " " + a.HTTP.Endpoint + a.HTTP.Path), Text: a.HTTP.Body.String()}
	}
	return Outline{}
}
