package app

import (
	"github.com/tingting/tingting/shared/automation/destination"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/queue"
)

// kindsOff returns each kind of task that has no destination, with the setting that it lacks.
func (a *App) kindsOff() map[string]string { return destination.KindsOff(a.Settings) }

// destinations returns the handlers of the tasks that are sent somewhere.
func (a *App) destinations() ([]queue.Handler, error) {
	return destination.Handlers(a.Settings, a.DB, a.Log)
}

func (a *App) chat(setting, id string) (*telegram.Chat, error) {
	return telegram.OpenChat(a.Settings, setting, id, a.DB, a.Log)
}
