package app

import (
	"context"
	"net"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/config"
)

// Host is what differs between AWS and one process. The zero Host is one process.
type Host struct {
	// A wake is a hint: it must return soon, and its failure is only logged.
	WakeDrainer, WakeSpool, WakeRefresh, WakeAlert func(context.Context)
	// WakeAfterSave has ResumeAfterSave called. One process needs none: it sees the change itself.
	WakeAfterSave func(context.Context)
	// Resolver looks up the hosts of saved addresses. The default is the system's.
	Resolver outbound.Resolver
	// Store holds the spool, the escrow, the published Zalo tokens, the saved settings and the backups. The default is the data folder.
	Store    blob.Store
	Channels []alert.Channel // beside Telegram
	OnLambda bool            // where the database sleeps, and a request has a size limit
	Sandbox  bool            // pages say so

	startedAt                            time.Time
	spoolWakes, refreshWakes, alertWakes chan struct{}
}

// StoreOf returns the host's Store, or else the settings' data folder.
func (h Host) StoreOf(s *config.Settings) blob.Store {
	if h.Store == nil {
		return blob.Folder{Dir: s.DataDir}
	}
	return h.Store
}

// fillHost makes each wake that the host lacks a signal within this process.
func (a *App) fillHost() {
	h := &a.host
	h.startedAt = time.Now()
	h.Store = h.StoreOf(a.Settings)
	if h.Resolver == nil {
		h.Resolver = net.DefaultResolver
	}
	if h.WakeDrainer == nil {
		h.WakeDrainer = func(context.Context) {
			if drainer := a.Latest().Drainer; drainer != nil {
				drainer.Wake()
			}
		}
	}
	h.spoolWakes, h.refreshWakes, h.alertWakes = signal(&h.WakeSpool), signal(&h.WakeRefresh), signal(&h.WakeAlert)
}

// signal fills a wake that is nil, and returns the channel on which it arrives.
func signal(wake *func(context.Context)) chan struct{} {
	wakes := make(chan struct{}, 1)
	if *wake == nil {
		*wake = func(context.Context) {
			select {
			case wakes <- struct{}{}:
			default:
			}
		}
	}
	return wakes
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
