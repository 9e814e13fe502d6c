// Package telegram posts tasks to Telegram chats, within Telegram's limits.
// Each chat is a lane. A notice goes at least once: Telegram has no id by which
// to drop a repeat.
package telegram

import (
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
)

const (
	// KindSend is a text that the shop has queued itself, for the team's chat.
	KindSend = "telegram.send"
	// KindNotice is one of Tingting's notices, for any chat.
	KindNotice = "telegram.notice"
	// KindReply answers a person's command.
	KindReply = "telegram.reply"
	// KindEdit makes a notice say what was done about it.
	KindEdit = "telegram.edit"
	// TeamLane is the lane of TELEGRAM_CHAT_ID.
	TeamLane = KindSend
)

// Kinds go to Telegram.
var Kinds = []string{KindSend, KindNotice, KindReply, KindEdit}

// Button is shown under a notice. It has either Data, of at most 64 bytes, which
// a tap sends to the bot, or a URL that a tap opens.
type Button struct {
	Text string `json:"text"`
	Data string `json:"data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// Message is the payload of KindSend and KindNotice. KindSend has only Text.
type Message struct {
	Text    string   `json:"text"`
	Chat    string   `json:"chat,omitempty"` // empty for the team's
	Buttons []Button `json:"buttons,omitempty"`
}

// Notice drafts a message to the team's chat.
func Notice(text string, buttons ...Button) queue.Draft {
	return queue.NewSend(KindNotice, Message{Text: plain.Text(text), Buttons: buttons}).In(TeamLane)
}

// To drafts a message to a chat, written as TELEGRAM_CHAT_ID is. An empty chat is the team's.
func To(chat, text string) queue.Draft {
	if chat == "" {
		return Notice(text)
	}
	if parsed, err := telegram.ParseChat(chat); err == nil {
		chat = parsed.String()
	}
	return queue.NewSend(KindNotice, Message{Text: plain.Text(text), Chat: chat}).In(laneOf(chat))
}

func laneOf(chat string) string { return "telegram:" + chat }
