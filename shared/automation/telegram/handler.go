package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/cause"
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

var (
	errUnreachable = cause.New("telegram_unreachable", "Telegram đang bận hoặc không trả lời; Tingting sẽ tự thử lại", "Telegram takes nothing for now")
	errBlocked     = cause.New("telegram_blocked", "bot không nhắn được vào cuộc trò chuyện này; hãy thêm bot vào nhóm, hoặc gửi /start cho bot",
		"the bot cannot post to this chat; add it there, or send it /start")
	errToken = cause.New("telegram_token", "Telegram không nhận token của bot; hãy lấy token hiện tại từ @BotFather (/token), rồi dán ở Cài đặt › Các bước bắt đầu › Nhóm Telegram",
		"Telegram refuses the bot's token; ask @BotFather for the current one (/token), and paste it under Settings › Getting started › The team's chat")
	errBadMessage = cause.New("telegram_bad_message", "Telegram không nhận tin này", "Telegram refuses this message")
)

// Lacks returns the setting without which Telegram is off, or "".
func Lacks(s *config.Settings) string {
	if s.TelegramBotToken == "" {
		return "TINGTING_TELEGRAM_BOT_TOKEN"
	}
	return ""
}

// Handlers work the kinds that go to Telegram. Notices that have piled up in a lane go out as one message.
func Handlers(s *config.Settings, db *store.DB, log *slog.Logger) ([]queue.Handler, error) {
	if setting := Lacks(s); setting != "" {
		return queue.Off(setting, KindSend, kindNotice, kindReply, kindEdit), nil
	}
	team, err := OpenChat(s, "TELEGRAM_CHAT_ID", s.TelegramChatID, db, log)
	if err != nil {
		return nil, err
	}
	return []queue.Handler{
		{Kind: KindSend, Batch: mergeLimit, Workers: 1, Work: team.notify},
		{Kind: kindNotice, Batch: mergeLimit, Workers: 1, Work: team.notify},
		{Kind: kindReply, Batch: 1, Workers: 1, Work: team.reply},
		{Kind: kindEdit, Batch: 1, Workers: 1, Work: team.edit},
	}, nil
}

// notify works the tasks up to the first that cannot be read.
func (c *Chat) notify(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	var notices []Message
	for _, task := range tasks {
		var notice Message
		if json.Unmarshal(task.Payload, &notice) != nil {
			break
		}
		notices = append(notices, notice)
	}
	if len(notices) == 0 {
		return []queue.Outcome{queue.Fail(errors.New("the payload is not a message"))}
	}
	return c.postMerged(ctx, notices)
}

// postMerged gets at most one message accepted, so that each is recorded before the
// next is sent and a crash repeats only one. It returns an outcome for each notice in it.
func (c *Chat) postMerged(ctx context.Context, waiting []Message) []queue.Outcome {
	notices := oneMessage(waiting)
	full := len(notices) < len(waiting) || len(notices) == mergeLimit
	outcome := c.paced(ctx, full, func(past *history) error {
		if err := c.dropButtonsOfSettled(ctx, notices); err != nil {
			return err
		}
		for {
			message, marks := merge(notices, past.TapsArrive)
			posted, err := c.post(ctx, past, message, nil)
			if err == nil {
				c.keep(ctx, posted, marks)
			}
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
		return queue.Unreachable(errUnreachable.With(err))
	case refusal.Code == http.StatusTooManyRequests:
		return queue.Wait(cmp.Or(refusal.RetryAfter, unstatedWait), errUnreachable.With(err))
	case refusal.Blocked():
		return queue.Blocked(whyBlocked(err).With(err))
	case refusal.BadMessage():
		return queue.Fail(errBadMessage.With(err))
	default:
		return queue.Unreachable(errUnreachable.With(err)).NotBefore(refusal.RetryAfter)
	}
}

func whyBlocked(err error) *cause.Cause {
	if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.BadToken() {
		return errToken
	}
	return errBlocked
}
