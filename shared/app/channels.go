package app

import (
	"maps"
	"net/http"

	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/web/webhook"
)

// team is the chats that get the built-in notices.
func (a *App) team() notice.Team {
	return notice.Team{Telegram: a.Settings.TelegramBotToken != "", ZaloBot: a.Settings.ZaloBotToken != ""}
}

// kindsOff returns each kind of task that a shop may queue but that has no destination, with the setting that it lacks.
func (a *App) kindsOff() map[string]string {
	off := map[string]string{telegram.KindSend: telegram.Lacks(a.Settings), endpoint.KindSend: endpoint.ForwardLacks(a.Settings)}
	maps.DeleteFunc(off, func(_, lacks string) bool { return lacks == "" })
	return off
}

func (a *App) chat(setting, id string) (*telegram.Chat, error) {
	return telegram.OpenChat(a.Settings, setting, id, a.DB, a.Log)
}

func (a *App) zaloBot() zalobot.Bot { return zalobot.Bot{Settings: a.Settings, DB: a.DB, Log: a.Log} }

// drainZaloBot checks no setting: a fault in one holds only the bot's lane.
func drainZaloBot(a *App) error {
	a.handlers = append(a.handlers, a.zaloBot().Handlers()...)
	return nil
}

func (a *App) zaloBotFinder() (zalobot.Finder, error) {
	key, err := a.key()
	return zalobot.Finder{Bot: a.zaloBot(), Signer: key.Signer("zalo bot", 32)}, err
}

func zaloBotWebhook(a *App) (http.Handler, error) {
	finder, err := a.zaloBotFinder()
	return webhook.ZaloBot{Finder: finder}, err
}

func (a *App) hookInbox() hook.Inbox {
	return hook.Inbox{DB: a.DB, Spool: a.Spool, Wake: a.host.WakeDrainer}
}

func hooksWebhook(a *App) (http.Handler, error) {
	return webhook.Hooks(a.Log, a.Settings.Hooks, a.hookInbox()), nil
}

func hooksReader(a *App) (intake.Reader, error) { return a.hookInbox().Replay, nil }
