package app

import (
	"net/http"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/web/bot"
)

var errNoBot = fault.NotFound("no_bot", "Telegram is off: TINGTING_TELEGRAM_BOT_TOKEN is not set")

func drainBot(a *App) error {
	a.notices.Buttons = bot.Buttons(a.language(), a.consoleURL())
	return nil
}

// botWebhook is the handler of /webhooks/telegram.
func botWebhook(a *App) (http.Handler, error) {
	if a.Settings.TelegramBotToken == "" {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { inbound.Error(w, r, a.Log, errNoBot) }), nil
	}
	if err := a.build(checked("TELEGRAM_"), withLedger, withStaff); err != nil {
		return nil, err
	}
	webhook, err := a.BotWebhook()
	if err != nil {
		return nil, err
	}
	return bot.New(bot.Options{
		Language: a.language(), Log: a.Log, Webhook: webhook, Books: a.Ledger, Staff: a.Staff,
		ConsoleURL: a.consoleURL(), Wake: a.host.WakeDrainer,
	}), nil
}

// BotWebhook is what sets the bot's webhook up, and checks it.
func (a *App) BotWebhook() (*bot.Webhook, error) {
	s := a.Settings
	if s.TelegramBotToken == "" {
		return nil, errNoBot
	}
	webhook, err := a.chatlessWebhook(s.TelegramBotToken)
	if err != nil {
		return nil, err
	}
	for setting, id := range map[string]string{"TELEGRAM_CHAT_ID": s.TelegramChatID, "TELEGRAM_ALERT_CHAT_ID": s.TelegramAlertChatID} {
		chat, err := telegram.ParseChat(id)
		if err != nil {
			return nil, blame(setting, err)
		}
		if !slices.Contains(webhook.Chats, chat) {
			webhook.Chats = append(webhook.Chats, chat)
		}
	}
	return webhook, nil
}

func (a *App) chatlessWebhook(token string) (*bot.Webhook, error) {
	key, err := a.key()
	if err != nil {
		return nil, err
	}
	webhook := &bot.Webhook{DB: a.DB, Signer: key.Signer("telegram webhook", 32), PublicURL: a.Settings.PublicURL, Language: a.language()}
	if webhook.Client, err = telegram.New(a.Settings.TelegramURL, token); err != nil {
		return nil, blame("TELEGRAM_BOT_TOKEN", err)
	}
	return webhook, nil
}
