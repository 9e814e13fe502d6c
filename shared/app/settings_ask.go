package app

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/service/zalobot"
)

const askingLimit = 4 * time.Second

var telegramChats = []string{"TINGTING_TELEGRAM_CHAT_ID", "TINGTING_TELEGRAM_ALERT_CHAT_ID"}

// askBots returns the first of these settings that its service refuses. Nothing could report a
// wrong one afterwards, since reports go that way. A service that is silent refuses nothing.
func askBots(ctx context.Context, s *config.Settings, names []string) *config.Fault {
	ctx, cancel := context.WithTimeout(ctx, askingLimit)
	defer cancel()
	const telegramToken, zaloToken = "TINGTING_TELEGRAM_BOT_TOKEN", "TINGTING_ZALO_BOT_TOKEN"
	if bot, err := zalobot.New(s.ZaloBotURL, s.Text(zaloToken)); err == nil && slices.Contains(names, zaloToken) {
		if _, err := bot.GetMe(ctx); zalobot.CodeOf(err) == http.StatusUnauthorized || zalobot.CodeOf(err) == http.StatusNotFound {
			return config.Refused(zaloToken, "bị Zalo từ chối. Hãy chép lại từ Zalo Bot Manager", "is refused by Zalo; copy it again from Zalo Bot Manager")
		}
	}
	bot, err := telegram.New(s.TelegramURL, s.Text(telegramToken))
	if err != nil {
		return nil
	}
	if slices.Contains(names, telegramToken) {
		_, err := bot.GetMe(ctx)
		if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.BadToken() {
			return config.Refused(telegramToken, "bị Telegram từ chối. Hãy chép lại từ @BotFather (lệnh /token)", "is refused by Telegram; copy it again from @BotFather (/token)")
		}
	}
	for _, name := range telegramChats {
		if chat, err := telegram.ParseChat(s.Text(name)); err == nil && slices.Contains(names, name) {
			_, err := bot.GetChat(ctx, chat)
			if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.Blocked() && !refusal.BadToken() && refusal.MigratedTo == 0 {
				return config.Refused(name, "không phải nhóm mà bot đang ở trong. Hãy kiểm tra mã nhóm, hoặc thêm bot vào nhóm trước",
					"is not a chat that the bot is in; check the id, or add the bot there first")
			}
		}
	}
	return nil
}
