package app

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/queue"
)

// Handler serves every route, as API Gateway does for the two functions.
func (a *App) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/webhooks/", a.Webhooks())
	mux.Handle("/", a.API())
	return mux
}

// Serve runs every function in this process until ctx ends, and then lets
// what is in flight finish.
func (a *App) Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	// A restart is how a mended token or chat arrives.
	if err := queue.Resume(ctx, a.DB); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	running.Go(func() { a.Drainer.Serve(ctx) })
	running.Go(func() {
		a.every(ctx, "sweep", time.Hour, nil, func(ctx context.Context) error {
			defer a.Drainer.Wake()
			return a.Sweep(ctx)
		})
	})
	// A server's database does not sleep, so a lost chain or a failed task can be noticed sooner than on Lambda.
	refreshes := min(max(time.Duration(a.Settings.RefreshEvery)/4, time.Second), 15*time.Minute)
	running.Go(func() { a.every(ctx, "refresh", refreshes, nil, a.Refresh) })
	running.Go(func() { a.every(ctx, "alert", 15*time.Minute, a.host.alertWakes, a.Alert) })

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

// requestTimeout keeps a database that hangs from collecting requests for ever.
const requestTimeout = time.Minute

func withDeadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// every runs a function now, then after each period and on each wake.
func (a *App) every(ctx context.Context, name string, period time.Duration, wakes <-chan struct{}, run func(context.Context) error) {
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(ctx, 5*time.Minute)
		if err := run(bounded); err != nil && ctx.Err() == nil {
			a.Log.ErrorContext(ctx, "run failed", "function", name, "error", err)
		}
		cancel()
		select {
		case <-time.After(period):
		case <-wakes:
		case <-ctx.Done():
		}
	}
}
