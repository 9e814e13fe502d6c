package app

import (
	"context"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/store"
	"github.com/tingting/tingting/shared/token"
)

// Host is what differs between AWS and one process. The zero Host is one process.
type Host struct {
	// A wake is a hint: it must return soon, and its failure is only logged.
	WakeDrainer, WakeAlert func(context.Context)
	Escrow                 token.Escrow
	Channels               []alert.Channel // beside Telegram
	Sandbox                bool            // pages say so

	alertWakes chan struct{}
}

// fillHost makes each wake that the host lacks a signal within this process.
func (a *App) fillHost() {
	a.host.alertWakes = make(chan struct{}, 1)
	if a.host.WakeDrainer == nil {
		a.host.WakeDrainer = func(context.Context) {
			if a.Drainer != nil {
				a.Drainer.Wake()
			}
		}
	}
	if a.host.WakeAlert == nil {
		a.host.WakeAlert = func(context.Context) {
			select {
			case a.host.alertWakes <- struct{}{}:
			default:
			}
		}
	}
}

// AlertIfWoken answers a wake in a process that ends without ever serving.
func (a *App) AlertIfWoken(ctx context.Context) error {
	select {
	case <-a.host.alertWakes:
		return a.Alert(ctx)
	default:
		return nil
	}
}

func openDatabase(s *config.Settings) (*store.DB, error) {
	db, err := store.Open(s.DatabaseURL)
	if err != nil {
		return nil, blame("DATABASE_URL", err)
	}
	return db, nil
}
