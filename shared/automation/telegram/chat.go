package telegram

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/telegram"
)

// Chat posts to one Telegram chat.
type Chat struct {
	db     *store.DB
	client *telegram.Client
	chat   telegram.Chat
	log    *slog.Logger
	proves string // the subject of evidence that a post gives; empty for a chat that no setting or rule names
}

// OpenChat returns the chat id, which the named setting gave. Its state is in
// the database, so any number of processes may hold one for the same chat.
func OpenChat(s *config.Settings, setting, id string, db *store.DB, log *slog.Logger) (*Chat, error) {
	client, err := telegram.New(s.TelegramURL, s.TelegramBotToken)
	if err != nil {
		return nil, fmt.Errorf("TINGTING_TELEGRAM_BOT_TOKEN: %w", err)
	}
	chat, err := telegram.ParseChat(id)
	if err != nil {
		return nil, fmt.Errorf("TINGTING_%s: %w", setting, err)
	}
	return &Chat{db: db, client: client, chat: chat, log: log, proves: evidence.TelegramPost(client.BotID, chat.String())}, nil
}

// An alert is cut to about three messages, and sits out a 429 only if it is short.
const (
	longestAlert  = 3 * telegram.MaxText
	alertPatience = 10 * time.Second
)

// Send posts an alert now, past the queue. It reads nothing from the database,
// whose failure may be the news: Telegram names a migrated group's new id every time.
func (c *Chat) Send(ctx context.Context, subject, text string) (err error) {
	var sent int
	var past history
	for _, part := range telegram.Split(plain.Cut(plain.Text(subject+"\n\n"+text), longestAlert)) {
		_, err = c.post(ctx, &past, telegram.Message{Text: part}, nil)
		if r, ok := errors.AsType[*telegram.Refusal](err); ok && r.Code == http.StatusTooManyRequests && r.RetryAfter <= alertPatience {
			if clock.Sleep(ctx, max(r.RetryAfter, time.Second)) == nil {
				_, err = c.post(ctx, &past, telegram.Message{Text: part}, nil)
			}
		}
		if err != nil {
			break
		}
		sent++
	}
	if sent > 0 {
		c.remember(ctx, sent, past.MigratedTo)
	}
	return err
}

// post sends one message, under a photo if there is one. It follows a group that
// has become a supergroup, and notes the new id in past.
// A topic that is gone costs the topic, not the message.
func (c *Chat) post(ctx context.Context, past *history, message telegram.Message, photo []byte) (posted *telegram.Received, err error) {
	to, followed := c.chat, false
	for {
		if past.MigratedTo != 0 {
			to.ID = telegram.Numbered(past.MigratedTo)
		}
		if photo == nil {
			posted, err = c.client.Post(ctx, to, message)
		} else {
			err = c.client.PostPhoto(ctx, to, photo, message)
		}
		refusal, refused := errors.AsType[*telegram.Refusal](err)
		switch {
		case refused && refusal.MigratedTo != 0 && !followed:
			past.MigratedTo, followed = refusal.MigratedTo, true
			c.log.InfoContext(ctx, "the Telegram group has a new id", "chat", c.chat.ID, "now", past.MigratedTo)
		case refused && refusal.TopicGone() && to.Topic != 0:
			to.Topic = 0
			c.log.WarnContext(ctx, "the Telegram topic is missing or closed; posting without it", "chat", c.chat.String())
		case refused && refusal.BadMessage() && len(message.Keyboard) > 0:
			// Telegram refuses a link to a private address, for one. The text matters more.
			c.log.WarnContext(ctx, "Telegram refused a message with buttons; posting with fewer", "error", err)
			message.Keyboard = fewer(message.Keyboard)
		default:
			return posted, err
		}
	}
}

// fewer leaves out the links or, if there are none, all buttons.
func fewer(keyboard telegram.Keyboard) telegram.Keyboard {
	isLink := func(b telegram.Button) bool { return b.URL != "" }
	if slices.ContainsFunc(slices.Concat(keyboard...), isLink) {
		return keyboard.Without(isLink)
	}
	return nil
}
