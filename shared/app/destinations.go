package app

import (
	"maps"

	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/telegram"
)

// kindsOff returns each kind of task that a shop may queue but that has no destination, with the setting that it lacks.
func (a *App) kindsOff() map[string]string {
	off := map[string]string{telegram.KindSend: telegram.Lacks(a.Settings), endpoint.KindSend: endpoint.ForwardLacks(a.Settings)}
	maps.DeleteFunc(off, func(_, lacks string) bool { return lacks == "" })
	return off
}

func (a *App) chat(setting, id string) (*telegram.Chat, error) {
	return telegram.OpenChat(a.Settings, setting, id, a.DB, a.Log)
}
