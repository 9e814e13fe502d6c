// Package telegram posts tasks to Telegram chats, within Telegram's limits.
// Each chat is a lane. A notice goes at least once: Telegram has no id by which
// to drop a repeat.
package telegram

import (
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
)

const (
	// KindSend is a text that the shop has queued itself, for the team's chat.
	KindSend = "telegram.send"
	// kindNotice is one of Tingting's notices to the team.
	kindNotice = "telegram.notice"
	// kindReply answers a person's command.
	kindReply = "telegram.reply"
	// kindEdit makes a notice say what was done about it.
	kindEdit = "telegram.edit"
	// TeamLane is the lane of TELEGRAM_CHAT_ID.
	TeamLane = KindSend
)

// Button is shown under a notice. It has either Data, of at most 64 bytes, which
// a tap sends to the bot, or a URL that a tap opens.
type Button struct {
	Text string `json:"text"`
	Data string `json:"data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// Message is the payload of KindSend and kindNotice. KindSend has only Text.
type Message struct {
	Text    string   `json:"text"`
	Buttons []Button `json:"buttons,omitempty"`
	// Transaction is the money that the buttons settle.
	Transaction int64 `json:"transaction,omitempty"`
}

// Notice drafts a message to the team's chat.
func Notice(text string, buttons ...Button) queue.Draft { return Question(0, text, buttons...) }

// Question is Notice for a transaction that waits for a person. It is edited once that is settled.
func Question(transaction int64, text string, buttons ...Button) queue.Draft {
	return queue.NewSend(kindNotice, Message{Text: plain.Text(text), Buttons: buttons, Transaction: transaction}).In(TeamLane)
}

func laneOf(chat string) string { return "telegram:" + chat }
