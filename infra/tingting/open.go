package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/infra/tingting/setup"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
)

const dotenvPath = ".env"

// loadSettings also returns the stack's wakes and escrow, if the shop is on AWS.
func loadSettings(ctx context.Context) (*config.Settings, app.Host, error) {
	dotenv, err := config.ReadDotenv(dotenvPath)
	if err != nil {
		return nil, app.Host{}, err
	}
	for _, line := range config.Misnamed(dotenv) {
		fmt.Fprintf(os.Stderr, "tingting: %s: %s\n", dotenvPath, line)
	}
	deployed, err := findDeployment(ctx, config.Given(dotenv))
	if err != nil {
		return nil, app.Host{}, err
	}
	settings, err := config.Load(dotenv, deployed.secret)
	if err != nil || deployed.stack == nil {
		return settings, app.Host{}, err
	}
	settings.PublicURL = cmp.Or(settings.PublicURL, deployed.address)
	return settings, deployed.stack.Host(app.NewLog(os.Stderr, settings, slog.LevelWarn)), nil
}

// withApp runs a command against the shop's database. The command says what it did in its own words, so only trouble is logged.
func withApp(ctx context.Context, run func(*app.App) error) error {
	settings, host, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	return withSettings(ctx, settings, host, slog.LevelWarn, run)
}

// findSettings is loadSettings, also in a folder where the release archive has only just been unpacked.
func findSettings(ctx context.Context) (*config.Settings, app.Host, error) {
	if err := setup.FindShop(ctx, dotenvPath, os.Stderr); err != nil {
		return nil, app.Host{}, err
	}
	return loadSettings(ctx)
}

// withAppAsItIs is withApp, but migrates nothing. A database that is given takes the place of the shop's.
func withAppAsItIs(ctx context.Context, database string, run func(*app.App) error) error {
	settings, host, err := findSettings(ctx)
	if err != nil {
		return err
	}
	if database != "" {
		settings.DatabaseURL = database
	}
	return withDatabase(ctx, settings, host, slog.LevelWarn, nil, run)
}

// withDrainer is withApp for a command that works the queue. Without the saved
// settings it would drop notices, and fail tasks for want of a destination.
func withDrainer(ctx context.Context, run func(*app.App) error) error {
	return withApp(ctx, func(a *app.App) error {
		a, err := a.Current(ctx)
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		return run(a)
	})
}

// drainNow does what follows a change of the books, since no drainer may be running and the sweep is an hour away.
func drainNow(ctx context.Context, a *app.App) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	_, err := a.Drain(ctx)
	return err
}

// migration is what a command does to the embedded Postgres's schema before it starts.
type migration func(context.Context, *store.DB) (int, error)

// withSettings gives a new embedded Postgres its schema. It upgrades none: there is no way back, and an earlier release may be serving it.
func withSettings(ctx context.Context, settings *config.Settings, host app.Host, level slog.Level, run func(*app.App) error) error {
	return withDatabase(ctx, settings, host, level, migrations.ApplyIfNew, run)
}

// withDatabase takes a migration that may be nil.
func withDatabase(ctx context.Context, settings *config.Settings, host app.Host, level slog.Level, migrate migration, run func(*app.App) error) (err error) {
	defer func() { err = explain(err, settings) }()
	embedded := settings.DatabaseURL == ""
	if embedded {
		server, openErr := embeddedpg.Open(ctx, filepath.Join(settings.DataDir, "postgres"), embeddedpg.Options{})
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		settings.DatabaseURL = server.URL
		defer server.KeepAlive(ctx, app.NewLog(os.Stderr, settings, level))()
	}
	a, err := app.New(settings, app.NewLog(os.Stderr, settings, level), host)
	if err != nil {
		return err
	}
	defer a.Close()
	if embedded && migrate != nil {
		if _, err := migrate(ctx, a.DB); err != nil {
			return err
		}
	}
	a, _ = a.Current(ctx) // the log has said if the saved settings cannot be read, and most commands can do without
	settings = a.Settings
	return run(a)
}

// notInSchema are Postgres's codes for a schema, table, column, function or type that does not exist.
var notInSchema = []string{"3F000", "42P01", "42703", "42883", "42704"}

// explain makes an error fit for the terminal.
func explain(err error, settings *config.Settings) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains(notInSchema, e.Code) {
		err = fmt.Errorf("the schema is missing or old: restart `tingting serve`, deploy, or run `tingting migrate`\n%w", err)
	}
	return errors.New(plain.Mask(err.Error(), settings.Secrets()...))
}
