package app

import (
	"github.com/tingting/tingting/shared/deliver"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/telegram"
)

// kindsOff returns each kind of task that has no destination, with the setting that it lacks.
func (a *App) kindsOff() map[string]string {
	off := map[string]string{}
	if a.Settings.TelegramBotToken == "" {
		off[queue.KindTelegram] = "TINGTING_TELEGRAM_BOT_TOKEN"
	}
	if a.Settings.ForwardURL == "" {
		off[queue.KindWebhook] = "TINGTING_FORWARD_URL"
	}
	return off
}

// destinations returns the handlers of the tasks that leave the building.
func (a *App) destinations() (handlers []queue.Handler, err error) {
	s := a.Settings
	for kind, setting := range a.kindsOff() {
		handlers = append(handlers, deliver.Off(kind, setting))
	}
	if s.TelegramBotToken != "" {
		chat, err := a.chat("TELEGRAM_CHAT_ID", s.TelegramChatID)
		if err != nil {
			return nil, err
		}
		handlers = append(handlers, chat.Handler())
	}
	if s.ForwardURL != "" {
		forwarder, err := deliver.NewForwarder(s.ForwardURL, s.ForwardSecret)
		if err != nil {
			return nil, blame("FORWARD_SECRET", err)
		}
		handlers = append(handlers, forwarder.Handler())
	}
	return handlers, nil
}

func (a *App) chat(setting, id string) (*deliver.Chat, error) {
	client, err := telegram.New(a.Settings.TelegramURL, a.Settings.TelegramBotToken)
	if err != nil {
		return nil, blame("TELEGRAM_BOT_TOKEN", err)
	}
	chat, err := telegram.ParseChat(id)
	if err != nil {
		return nil, blame(setting, err)
	}
	return deliver.NewChat(a.DB, client, chat, a.Log), nil
}
