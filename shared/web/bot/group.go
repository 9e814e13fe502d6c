package bot

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/telegram"
)

// The owner names the team's chat by a link that adds the bot to it, and has
// Telegram send "/start CODE" there. The console saves the chat; the bot only reports it.

// codeLife is how long such a link works, at least. It works for twice as long at most.
const codeLife = time.Hour

// GroupCode returns the code for that link.
func (w *Webhook) GroupCode() string { return "g" + w.Signer.Sign(w.groupClaim(time.Now())) }

func (w *Webhook) groupClaim(at time.Time) string {
	return "group " + w.Client.BotID + " " + strconv.FormatInt(at.Truncate(codeLife).Unix(), 10)
}

func (w *Webhook) isGroupCode(code string) bool {
	signature, now := strings.TrimPrefix(code, "g"), time.Now()
	return w.Signer.Verify(w.groupClaim(now), signature) || w.Signer.Verify(w.groupClaim(now.Add(-codeLife)), signature)
}

func (w *Webhook) startedSubject() string { return "start " + w.Client.BotID + " " }

// Group is a chat that could be the team's.
type Group struct {
	telegram.Chat
	Invited bool // by the owner's link; anybody can add a bot to a chat
}

// Groups returns the chats in which the bot was lately started, or added.
func (w *Webhook) Groups(ctx context.Context) (groups []Group, err error) {
	recent, err := w.Client.RecentChats(ctx)
	if refusal, ok := errors.AsType[*telegram.Refusal](err); !ok || refusal.Code != http.StatusConflict {
		for _, info := range recent {
			groups = append(groups, Group{info.Chat, w.isGroupCode(info.Started)})
		}
		return groups, err
	}
	// The bot has a webhook, so Telegram has sent its messages there.
	seen, err := evidence.Read().From(ctx, w.DB)
	for _, subject := range slices.Sorted(maps.Keys(seen)) {
		id, ours := strings.CutPrefix(subject, w.startedSubject())
		if chat, unreadable := telegram.ParseChat(id); ours && unreadable == nil && time.Since(seen[subject]) < codeLife {
			groups = append(groups, Group{chat, true})
		}
	}
	return groups, err
}

func (b *Bot) startsGroup(m *telegram.Received, botName string) bool {
	name, code := m.Command(botName)
	return name == "start" && b.Webhook.isGroupCode(code)
}

func (b *Bot) offerGroup(ctx context.Context, m *telegram.Received) (telegram.Answer, error) {
	if err := evidence.Note(ctx, b.Webhook.DB, b.Webhook.startedSubject()+m.Where().String()); err != nil {
		return telegram.Answer{}, err
	}
	return m.Answer(b.Say("Tingting đã thấy nhóm này. Hãy quay lại trang quản lý để xác nhận.", "Tingting sees this chat. Go back to the console to confirm it.")), nil
}
