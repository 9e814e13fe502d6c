// Package rig sets up a whole shop for a test: a database, every stand-in, and
// the product, in the test's own process or as the built command.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

// Rig is one shop. Change Settings before starting the product.
type Rig struct {
	*standin.World
	PG  *pgtest.Database
	Dir string // where commands run
	URL string // of the product that was started last
	// Stop ends what Start started last.
	Stop func()
	// Log gathers what every App and server of this rig logs.
	Log *Buffer
}

// New returns a shop with every feature on, and nothing running yet.
func New(t testing.TB, pg *pgtest.Database) *Rig {
	r := &Rig{World: standin.NewWorld(), PG: pg, Dir: t.TempDir(), Log: &Buffer{}}
	r.Settings["TINGTING_DATABASE_URL"], r.Settings["TINGTING_DATA_DIR"] = pg.URL, r.Dir
	r.Settings["TINGTING_LISTEN"] = "127.0.0.1:0"
	t.Cleanup(func() {
		r.Close()
		if log := r.Log.String(); t.Failed() {
			t.Logf("the end of the product's log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	return r
}

// App builds the product in this process, without starting anything.
func (r *Rig) App(t testing.TB, host app.Host) *app.App {
	t.Helper()
	settings, err := config.From(r.Settings)
	must(t, err)
	a, err := app.New(settings, app.NewLog(r.Log, settings, slog.LevelInfo), host)
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

// Start runs what `tingting serve` runs, in this process and so under the race detector.
func (r *Rig) Start(t testing.TB) *app.App {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r.URL = "http://" + listener.Addr().String()
	r.Settings["TINGTING_PUBLIC_URL"] = r.URL
	a := r.App(t, app.Host{})
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- a.Serve(ctx, listener, a.Handler()) }()
	r.Stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections() // Shutdown waits for one that was opened and never used
		stop()
		must(t, <-served)
	})
	t.Cleanup(r.Stop)
	r.Call(t, http.MethodGet, "/healthz", "")
	return a
}

// Call makes a request with the shop's API key.
func (r *Rig) Call(t testing.TB, method, path, body string) outbound.Reply {
	t.Helper()
	return r.CallWith(t, r.Settings["TINGTING_API_KEY"], method, path, body)
}

// CallWith makes a request with a bearer key.
func (r *Rig) CallWith(t testing.TB, key, method, path, body string) outbound.Reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, r.URL+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	reply, err := outbound.Do(http.DefaultClient, request, 64<<20)
	must(t, err)
	return reply
}

// Decode reads a reply that must have the given status.
func Decode[T any](t testing.TB, reply outbound.Reply, status int) (value T) {
	t.Helper()
	if reply.Status != status {
		t.Fatalf("got HTTP %d, want %d: %s", reply.Status, status, reply.Body)
	}
	must(t, json.Unmarshal(reply.Body, &value))
	return value
}

// NewOrder creates an order from its JSON.
func (r *Rig) NewOrder(t testing.TB, body string) ledger.Order {
	t.Helper()
	return Decode[ledger.Order](t, r.Call(t, http.MethodPost, "/v1/orders", body), http.StatusCreated)
}

// Order reads an order.
func (r *Rig) Order(t testing.TB, code string) ledger.Order {
	t.Helper()
	return Decode[ledger.Order](t, r.Call(t, http.MethodGet, "/v1/orders/"+code, ""), http.StatusOK)
}

// Pay delivers a payment by SePay's webhook, which must be accepted.
func (r *Rig) Pay(t testing.TB, payment standin.Payment) {
	t.Helper()
	answer, err := r.SePay.Deliver(t.Context(), r.URL+"/webhooks/sepay", payment)
	if err != nil || !answer.Accepted() {
		t.Errorf("payment %d: %+v, %v", payment.ID, answer, err)
	}
}

// Settle waits until no task is left to do within the hour, and no webhook that a slow commit has sent to the spool.
func (r *Rig) Settle(t testing.TB) {
	t.Helper()
	pgtest.Eventually(t, "the queue is empty", func() bool {
		spooled, _ := filepath.Glob(filepath.Join(r.Dir, "spool", "*"))
		if slices.ContainsFunc(spooled, func(name string) bool { return !strings.HasSuffix(name, ".refused") }) {
			return false
		}
		return r.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL AND run_at < now() + interval '1 hour'`) == 0
	})
}

// Buffer is a bytes.Buffer that may be read while it is written.
type Buffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
