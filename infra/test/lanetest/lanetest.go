// Package lanetest runs a destination's handlers on a real queue.
package lanetest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

var quiet = slog.New(slog.DiscardHandler)

// Lanes is a database and the handlers that work its tasks.
type Lanes struct {
	*pgtest.Database
	Handlers []queue.Handler
}

// New makes a database, and a destination's handlers from its settings.
func New(t *testing.T, s *config.Settings, open func(*config.Settings, *store.DB, *slog.Logger) ([]queue.Handler, error)) Lanes {
	t.Helper()
	pg := pgtest.New(t)
	handlers, err := open(s, pg.DB, quiet)
	if err != nil {
		t.Fatal(err)
	}
	return Lanes{pg, handlers}
}

// Add queues drafts.
func (l Lanes) Add(t *testing.T, drafts ...queue.Draft) {
	t.Helper()
	if err := queue.Add(t.Context(), l.DB, drafts...); err != nil {
		t.Fatal(err)
	}
}

// Serve returns the URL of a server that lasts as long as the test.
func Serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// Drain is one run of a drainer that has just started.
func (l Lanes) Drain(t *testing.T) (next time.Time) {
	t.Helper()
	next, err := queue.NewDrainer(l.DB, quiet, queue.Options{}, l.Handlers...).Drain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return next
}

// DrainUntil runs a drainer that stays, until done.
func (l Lanes) DrainUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var drainer sync.WaitGroup
	defer drainer.Wait()
	defer stop()
	drainer.Go(func() { queue.NewDrainer(l.DB, quiet, queue.Options{}, l.Handlers...).Serve(ctx) })
	pgtest.Eventually(t, what, done)
}

// Expect checks how many tasks meet a condition in SQL.
func (l Lanes) Expect(t *testing.T, where string, want int64) {
	t.Helper()
	if got := l.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE `+where); got != want {
		t.Errorf("%d tasks have %s, want %d", got, where, want)
	}
}

// StoredErrors returns the errors of all tasks, one to a line.
func (l Lanes) StoredErrors(t *testing.T) string {
	t.Helper()
	return strings.Join(l.Strings(t, `SELECT e ->> 'message' FROM tingting.task_queue, jsonb_array_elements(errors) e`), "\n")
}

// SkipAhead is the passing of every pause and backoff.
func (l Lanes) SkipAhead(t *testing.T) {
	t.Helper()
	l.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
	l.Exec(t, `UPDATE tingting.task_queue SET run_at = now() WHERE status = 'pending'`)
}
