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

	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/store"
	"github.com/tingting/tingting/shared/telegram"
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
	var handlers []queue.Handler
	for _, kind := range Kinds {
		handlers = append(handlers, queue.Handler{Kind: kind, Batch: mergeLimit, Workers: 1, Work: team.work})
	}
	return handlers, nil
}

// work gets at most one message accepted, so that each is recorded before the
// next is sent and a crash repeats only one. c is the team's chat.
func (c *Chat) work(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	notices := oneMessage(tasks)
	if len(notices) == 0 {
		return []queue.Outcome{queue.Fail(errors.New("the payload is not a message"))}
	}
	to := *c
	if id := notices[0].Chat; id != "" {
		var err error
		if to.chat, err = telegram.ParseChat(id); err != nil {
			return []queue.Outcome{queue.Fail(fmt.Errorf("the chat %w", err))}
		}
	}
	return to.postNotices(ctx, notices, len(notices) < len(tasks) || len(notices) == mergeLimit)
}

func (c *Chat) postNotices(ctx context.Context, notices []Message, full bool) []queue.Outcome {
	past, err := c.history(ctx)
	if err != nil {
		return []queue.Outcome{queue.Wait(time.Second, err)}
	}
	if wait := past.wait(full); wait > 0 {
		return []queue.Outcome{queue.Wait(wait, nil)}
	}

	for {
		past.MigratedTo, err = c.post(ctx, past.MigratedTo, merge(notices))
		if refusal, ok := errors.AsType[*telegram.Refusal](err); !ok || !refusal.BadMessage() || len(notices) == 1 {
			break
		}
		notices = notices[:len(notices)/2] // until the bad notice is left out, or alone
	}
	if err == nil {
		c.remember(ctx, 1, past.MigratedTo)
	}
	return slices.Repeat([]queue.Outcome{outcomeOfPost(err)}, len(notices))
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
