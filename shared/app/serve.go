package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/intake"
)

// Handler serves every route, as API Gateway does for the two functions.
func (a *App) Handler() http.Handler {
	return a.Following(func(a *App) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("/webhooks/", a.Webhooks())
		mux.Handle("/", a.API())
		return mux
	})
}

// Serve runs every function in this process until ctx ends, and then lets
// what is in flight finish. While the database is away it spools webhooks, and
// the jobs wait until each of first has succeeded.
func (a *App) Serve(ctx context.Context, listener net.Listener, handler http.Handler, first ...func(context.Context) error) error {
	// A restart is how a mended environment arrives.
	first = append(first, a.AdoptPassword, func(ctx context.Context) error { return run.ResumeAll(ctx, a.DB) })
	err := a.prepare(ctx, first)
	if err != nil && !a.worthWaiting(ctx, err) {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	defer a.watchSettings(ctx)()
	a.resealSettings(ctx)

	running.Go(func() { a.every(ctx, "spool", time.Hour, a.host.spoolWakes, (*App).serveSpool) })
	running.Go(func() {
		for err != nil {
			a.Log.ErrorContext(ctx, "waiting for the database; webhooks are spooled", "error", err)
			if clock.Sleep(ctx, 2*time.Second) != nil {
				return
			}
			err = a.prepare(ctx, first)
		}
		a.host.WakeSpool(ctx)
		a.serveJobs(ctx)
	})

	server := &http.Server{
		Handler: withDeadline(handler), ErrorLog: slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	a.Log.InfoContext(ctx, "listening", "address", listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		return server.Shutdown(grace)
	}
}

// resealSettings needs no deployment to succeed first: this process has started with the new key.
func (a *App) resealSettings(ctx context.Context) {
	file, err := a.SettingsFile()
	if err == nil {
		err = file.Reseal(ctx)
	}
	if err != nil {
		a.Log.ErrorContext(ctx, "the saved settings are not sealed with the new key", "error", err)
	}
}

// requestTimeout keeps a database that hangs from collecting requests for ever.
const requestTimeout = time.Minute

func withDeadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// prepare bounds the first contact, but not a long migration.
func (a *App) prepare(ctx context.Context, steps []func(context.Context) error) error {
	contact, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := a.DB.Ping(contact); err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// worthWaiting is false for a wrong password, database or right, which only a person can correct.
func (a *App) worthWaiting(ctx context.Context, err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"28", "3D", "42"}, refusal.Code[:2]) {
		return false
	}
	return ctx.Err() == nil && (store.Deadlocked(err) || intake.DatabaseAway(ctx, a.DB, err))
}
