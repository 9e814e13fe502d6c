// Package app wires the packages into the functions, so that Lambda and
// `tingting serve` run the same code. A function builds only the parts that it
// uses, so a fault in one feature's settings stops no other. Building does no I/O.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// App is one shop's back office. A field is nil unless a Part has built it.
type App struct {
	Settings *config.Settings
	Log      *slog.Logger
	DB       *store.DB
	books
	webhooks
	drain
	tokens
	pages
	routes
	Alerts *alert.Watcher
	tenure

	host Host
}

// Part checks the settings of one thing, and builds it with all that it needs.
// Building it again does nothing.
type Part func(*App) error

// New returns an App with every part, or an error that names the setting at
// fault. It has the environment's settings; Current adds the saved ones.
func New(settings *config.Settings, log *slog.Logger, host Host) (*App, error) {
	return Open(settings, log, host, checked(), everyFunction)
}

func everyFunction(a *App) error {
	return a.build(WithWebhooks, WithDrainer, WithTokens, WithAlerts, WithAPI)
}

// Open returns an App with only these parts.
func Open(settings *config.Settings, log *slog.Logger, host Host, parts ...Part) (*App, error) {
	a := &App{Settings: settings, Log: log, host: host}
	a.tenure = newTenure(&succession{first: a, parts: parts}, saved.Contents{})
	a.fillHost()
	if settings.DatabaseURL == "" {
		return nil, errors.New("TINGTING_DATABASE_URL is not set")
	}
	var err error
	if a.DB, err = connectDatabase(settings); err != nil {
		return nil, err
	}
	if err := a.build(parts...); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) build(parts ...Part) error {
	for _, part := range parts {
		if err := part(a); err != nil {
			return err
		}
	}
	return nil
}

// checked is a Part that only checks the settings whose names start with these prefixes.
func checked(prefixes ...string) Part {
	return func(a *App) error { return a.Settings.Check(prefixes...) }
}

// Close closes the connections to the database.
func (a *App) Close() { a.DB.Close() }

// WakeDrainer is for a caller that has made tasks due.
func (a *App) WakeDrainer(ctx context.Context) { a.host.WakeDrainer(ctx) }

func (a *App) language() i18n.Language { return i18n.Language(a.Settings.Language) }

// key is zero if none is set.
func (a *App) key() (seal.Key, error) { return a.Settings.RootKey() }

// consoleURL is where messages may link to, or "" if there is no console to reach.
func (a *App) consoleURL() string {
	if a.Settings.AdminPassword == "" || a.Settings.PublicURL == "" {
		return ""
	}
	return a.Settings.PublicURL + "/console"
}

func blame(setting string, err error) error { return fmt.Errorf("TINGTING_%s: %w", setting, err) }
