package deliver_test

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
	"github.com/tingting/tingting/shared/queue"
)

var quiet = slog.New(slog.DiscardHandler)

// lane is a database and the handler of one kind.
type lane struct {
	*pgtest.Database
	handler queue.Handler
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// drain is one run of a drainer that has just started.
func (l lane) drain(t *testing.T) (next time.Time) {
	t.Helper()
	next, err := queue.NewDrainer(l.DB, quiet, queue.Options{}, l.handler).Drain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return next
}

// drainUntil runs a drainer that stays, until done.
func (l lane) drainUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var drainer sync.WaitGroup
	defer drainer.Wait()
	defer stop()
	drainer.Go(func() { queue.NewDrainer(l.DB, quiet, queue.Options{}, l.handler).Serve(ctx) })
	pgtest.Eventually(t, what, done)
}

func (l lane) expect(t *testing.T, where string, want int64) {
	t.Helper()
	if got := l.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE `+where); got != want {
		t.Errorf("%d tasks have %s, want %d", got, where, want)
	}
}

func (l lane) storedErrors(t *testing.T) string {
	t.Helper()
	return strings.Join(l.Strings(t, `SELECT e ->> 'message' FROM tingting.task_queue, jsonb_array_elements(errors) e`), "\n")
}

// skipAhead is the passing of every pause and backoff.
func (l lane) skipAhead(t *testing.T) {
	t.Helper()
	l.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
	l.Exec(t, `UPDATE tingting.task_queue SET run_at = now() WHERE status = 'pending'`)
}
