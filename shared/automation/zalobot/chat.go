// Package zalobot posts the team's notices, and the action zalo_bot, to chats on
// Zalo. A bot has few messages a month, so what waits goes as one message, and each
// is counted. A notice goes at least once: Zalo has no id by which to drop a repeat.
package zalobot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/zalobot"
)

var (
	errUnreachable = cause.New("zalo_bot_unreachable", "Zalo Bot đang bận hoặc không trả lời", "Zalo Bot takes nothing for now")
	errToken       = cause.New("zalo_bot_token", "Zalo không nhận token của bot; hãy dán lại ở Cài đặt › Các bước bắt đầu › Zalo Bot", "Zalo refuses the bot's token")
	errChat        = cause.New("zalo_bot_chat", "bot không nhắn được vào cuộc trò chuyện này; hãy thêm lại bot vào nhóm, hoặc chọn nhóm khác",
		"the bot cannot post to this chat; add it there again, or choose another")
	errQuota = cause.New("zalo_bot_quota", "Zalo báo bot đã hết hạn mức tin nhắn, có thể đến hết tháng; hãy dùng thêm Telegram hoặc nâng gói của bot",
		"Zalo says that the bot's quota is used up, which may last the month")
	errSaving = cause.New("zalo_bot_saving", "đang chờ gộp tin, tối đa 15 phút, để hạn mức của bot đủ dùng đến hết tháng",
		"it waits up to 15 minutes for other messages, so that the bot's quota lasts the month")
	errBadMessage = cause.New("zalo_bot_bad_message", "Zalo Bot không nhận tin này", "Zalo Bot refuses this message")
)

const (
	// kindNotice is one of Tingting's notices to the team, and the name of their lane.
	kindNotice = "zalo_bot.notice"

	// mergeLimit is about as many of the shortest notices as one message holds.
	mergeLimit = 100
	separator  = "\n\n"
	// longestText leaves room for the warning about the quota.
	longestText = zalobot.MaxText - 150
)

type notice struct {
	Text string `json:"text"`
}

// Notice drafts a message to the team's chat.
func Notice(text string) queue.Draft { return queue.NewSend(kindNotice, notice{plain.Text(text)}) }

// Bot is the shop's bot. Its state is in the database, so any number of processes may hold one.
type Bot struct {
	Settings *config.Settings
	DB       *store.DB
	Log      *slog.Logger
}

// Lacks returns the setting without which the bot is off, or "".
func (b Bot) Lacks() string {
	if b.Settings.ZaloBotToken == "" {
		return "TINGTING_ZALO_BOT_TOKEN"
	}
	return ""
}

// Client also speaks for a token that still awaits its chat.
func (b Bot) Client() (*zalobot.Client, error) {
	client, err := zalobot.New(b.Settings.ZaloBotURL, b.Settings.Text("TINGTING_ZALO_BOT_TOKEN"))
	if err != nil {
		return nil, errToken.With(fmt.Errorf("TINGTING_ZALO_BOT_TOKEN %w", err))
	}
	return client, nil
}

func (b Bot) language() i18n.Language { return i18n.Language(b.Settings.Language) }

// Handlers work kindNotice.
func (b Bot) Handlers() []queue.Handler {
	if setting := b.Lacks(); setting != "" {
		return queue.Off(setting, kindNotice)
	}
	return []queue.Handler{{Kind: kindNotice, Batch: mergeLimit, Workers: 1, Work: b.notify}}
}

func (b Bot) notify(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	var texts []string
	for _, task := range tasks {
		var n notice
		if json.Unmarshal(task.Payload, &n) != nil {
			break
		}
		texts = append(texts, n.Text)
	}
	if len(texts) == 0 {
		return []queue.Outcome{queue.Fail(errors.New("the payload is not a message"))}
	}
	return b.postMerged(ctx, kindNotice, b.Settings.ZaloBotChatID, texts)
}

// postMerged gets at most one message accepted, so that a crash repeats only one. It returns an outcome for each text in it.
func (b Bot) postMerged(ctx context.Context, lane, chat string, waiting []string) []queue.Outcome {
	client, err := b.Client()
	if err != nil {
		return []queue.Outcome{queue.Blocked(err)}
	}
	used, err := b.usage(lane).From(ctx, b.DB)
	if err != nil {
		return []queue.Outcome{queue.Wait(time.Second, err)}
	}
	texts := oneMessage(waiting)
	if wait := used.Wait(); wait > 0 && !used.PutOff && len(texts) == len(waiting) && len(texts) < mergeLimit {
		if wait > shortestGap {
			return []queue.Outcome{b.putOff(ctx, lane, wait)}
		}
		return []queue.Outcome{queue.Wait(wait, nil)}
	}
	for {
		err := client.Send(ctx, chat, strings.Join(texts, separator)+used.warning(b.language()))
		if err == nil {
			b.count(ctx, lane)
			return slices.Repeat([]queue.Outcome{queue.Done()}, len(texts))
		}
		if zalobot.CodeOf(err) != http.StatusBadRequest || len(texts) == 1 {
			return slices.Repeat([]queue.Outcome{outcomeOf(err)}, len(texts))
		}
		texts = texts[:len(texts)/2] // until the bad one is left out, or alone
	}
}

// oneMessage returns as many of the first texts as fit a message. It cuts one that is too long by itself.
func oneMessage(waiting []string) (texts []string) {
	length := -len(separator)
	for _, text := range waiting {
		text = plain.CutUnits(text, longestText)
		if length += len(separator) + plain.Units(text); length > longestText {
			break
		}
		texts = append(texts, text)
	}
	return texts
}

// Post sends a message now, past the queue, and counts it.
func (b Bot) Post(ctx context.Context, chat, text string) error {
	client, err := b.Client()
	if err != nil {
		return err
	}
	if err := client.Send(ctx, chat, plain.CutUnits(text, zalobot.MaxText)); err != nil {
		return Explain(err)
	}
	b.count(ctx, "")
	return nil
}

// Send is Post to the team's chat, as an alert.Channel.
func (b Bot) Send(ctx context.Context, subject, text string) error {
	return b.Post(ctx, b.Settings.ZaloBotChatID, subject+separator+text)
}

// Explain gives an error of the client its cause. Zalo's 403 is its own fault.
func Explain(err error) error {
	switch zalobot.CodeOf(err) {
	case http.StatusUnauthorized, http.StatusNotFound:
		return errToken.With(err)
	case http.StatusGone, http.StatusUnprocessableEntity:
		return errChat.With(err)
	case http.StatusTooManyRequests:
		return errQuota.With(err)
	case http.StatusBadRequest:
		return errBadMessage.With(err)
	}
	return errUnreachable.With(err)
}

func outcomeOf(err error) queue.Outcome {
	switch err = Explain(err); {
	case errors.Is(err, errBadMessage):
		return queue.Fail(err)
	case errors.Is(err, errUnreachable):
		return queue.Unreachable(err)
	}
	return queue.Blocked(err)
}
