package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
)

const (
	// mergeLimit is about as many of the shortest notices as one message holds.
	mergeLimit = 200
	// unstatedWait is the pause after a 429 that names none.
	unstatedWait = 5 * time.Second
)

// Lacks returns the setting without which Telegram is off, or "".
func Lacks(s *config.Settings) string {
	if s.TelegramBotToken == "" {
		return "TINGTING_TELEGRAM_BOT_TOKEN"
	}
	return ""
}

// Handlers work Kinds. Notices that have piled up in a lane go out as one message.
func Handlers(s *config.Settings, db *store.DB, log *slog.Logger) ([]queue.Handler, error) {
	team, err := OpenChat(s, "TELEGRAM_CHAT_ID", s.TelegramChatID, db, log)
	if err != nil {
		return nil, err
	}
	return []queue.Handler{
		{Kind: KindSend, Batch: mergeLimit, Workers: 1, Work: team.notify},
		{Kind: KindNotice, Batch: mergeLimit, Workers: 1, Work: team.notify},
		{Kind: KindReply, Batch: 1, Workers: 1, Work: team.reply},
		{Kind: KindEdit, Batch: 1, Workers: 1, Work: team.edit},
	}, nil
}

// notify gets at most one message accepted, so that each is recorded before the
// next is sent and a crash repeats only one. c is the team's chat.
func (c *Chat) notify(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	notices := oneMessage(tasks)
	if len(notices) == 0 {
		return []queue.Outcome{queue.Fail(errors.New("the payload is not a message"))}
	}
	to, err := c.other(notices[0].Chat)
	if err != nil {
		return []queue.Outcome{queue.Fail(err)}
	}
	full := len(notices) < len(tasks) || len(notices) == mergeLimit
	outcome := to.paced(ctx, full, func(past *history) error {
		for {
			err := to.post(ctx, past, merge(notices, past.TapsArrive), nil)
			if refusal, ok := errors.AsType[*telegram.Refusal](err); !ok || !refusal.BadMessage() || len(notices) == 1 {
				return err
			}
			notices = notices[:len(notices)/2] // until the bad notice is left out, or alone
		}
	})
	return slices.Repeat([]queue.Outcome{outcome}, len(notices))
}

// other returns the chat that a payload names, or c if it names none.
func (c *Chat) other(id string) (*Chat, error) {
	if id == "" {
		return c, nil
	}
	chat, err := telegram.ParseChat(id)
	if err != nil {
		return nil, fmt.Errorf("the chat %w", err)
	}
	return &Chat{db: c.db, client: c.client, chat: chat, log: c.log}, nil
}

// paced spends one of the chat's messages on send, if the chat has one to spare.
// Unless urgent, it may wait a moment for more notices to join.
func (c *Chat) paced(ctx context.Context, urgent bool, send func(*history) error) queue.Outcome {
	past, err := c.history(ctx)
	if err != nil {
		return queue.Wait(time.Second, err)
	}
	if wait := past.wait(urgent); wait > 0 {
		return queue.Wait(wait, nil)
	}
	if err = send(&past); err == nil {
		c.remember(ctx, 1, past.MigratedTo)
	}
	return outcomeOfPost(err)
}

func outcomeOfPost(err error) queue.Outcome {
	refusal, refused := errors.AsType[*telegram.Refusal](err)
	switch {
	case err == nil:
		return queue.Done()
	case !refused:
		return queue.Unreachable(err)
	case refusal.Code == http.StatusTooManyRequests:
		return queue.Wait(cmp.Or(refusal.RetryAfter, unstatedWait), err)
	case refusal.Blocked():
		return queue.Blocked(err)
	case refusal.BadMessage():
		return queue.Fail(err)
	default:
		return queue.Unreachable(err).NotBefore(refusal.RetryAfter)
	}
}
