package notice

import (
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/queue"
)

// Team is the chats that are set. Each gets every notice, in a lane of its own.
type Team struct{ Telegram, ZaloBot bool }

// HasChat reports whether anybody would be told.
func (t Team) HasChat() bool { return t != Team{} }

// Tell drafts a notice for each chat.
func (t Team) Tell(text string) []queue.Draft { return t.ask(0, text) }

// ask is Tell for a transaction that waits for a person. Only Telegram has buttons, so the text must do without them.
func (t Team) ask(transaction int64, text string, buttons ...telegram.Button) (drafts []queue.Draft) {
	if t.Telegram {
		drafts = append(drafts, telegram.Question(transaction, text, buttons...))
	}
	return append(drafts, t.tellUnedited(text)...)
}

// tellUnedited is for the chats in which an earlier notice cannot be edited to say it.
func (t Team) tellUnedited(text string) []queue.Draft {
	if !t.ZaloBot {
		return nil
	}
	return []queue.Draft{zalobot.Notice(text)}
}

// tellOnce is Tell, unless a chat has had the notice of this key.
func (t Team) tellOnce(key, text string) (drafts []queue.Draft) {
	if t.Telegram {
		drafts = append(drafts, telegram.Notice(text).Once(key))
	}
	if t.ZaloBot {
		drafts = append(drafts, zalobot.Notice(text).Once(key+":zalo_bot"))
	}
	return drafts
}
