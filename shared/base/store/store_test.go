package store_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, opts store.Options) *store.DB {
	t.Helper()
	db, err := store.OpenWith(opts)
	must(t, err)
	db.BePatient()
	t.Cleanup(db.Close)
	return db
}

// link stands between a pool and Postgres.
type link struct {
	url      string
	refusals atomic.Int64 // how many more connections it closes at once
	accepted atomic.Int64
	muteUpTo atomic.Int64 // connections up to this number get no more answers
	sends    atomic.Int64
}

func newLink(t *testing.T, pg *pgtest.Database) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	address, err := url.Parse(pg.URL)
	must(t, err)
	server := address.Host
	address.Host = listener.Addr().String()
	l := &link{url: address.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client, server)
		}
	}()
	return l
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (l *link) carry(client net.Conn, address string) {
	defer client.Close()
	if l.refusals.Add(-1) >= 0 {
		return
	}
	number := l.accepted.Add(1)
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
		l.sends.Add(1)
		if number <= l.muteUpTo.Load() {
			return len(p), nil
		}
		return server.Write(p)
	}), client)
}

func (l *link) mute() { l.muteUpTo.Store(l.accepted.Load()) }

func uses(db *store.DB) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"Exec":     func(ctx context.Context) error { _, err := db.Exec(ctx, `SELECT $1::int`, 1); return err },
		"QueryRow": func(ctx context.Context) error { return db.QueryRow(ctx, `SELECT $1::int + 1`, 1).Scan(new(int)) },
		"Ping":     db.Ping,
		"SendBatch": func(ctx context.Context) error {
			batch := &pgx.Batch{}
			batch.Queue(`SELECT $1::int + 2`, 1)
			batch.Queue(`SELECT $1::text`, "a")
			return db.SendBatch(ctx, batch).Close()
		},
	}
}

func TestEveryUseWaitsForADatabaseThatIsWaking(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	all := uses(db)
	all["Tx"] = func(ctx context.Context) error { return db.Tx(ctx, func(pgx.Tx) error { return nil }) }
	for name, use := range all {
		db.Reset()
		l.refusals.Store(2)
		if err := use(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestADatabaseThatStaysDownIsSoonTriedOnlyOnceAndUsedWhenItIsBack(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	db.SetWake(200*time.Millisecond, time.Hour)
	l.refusals.Store(1000)
	if err := db.Ping(t.Context()); !store.Unavailable(err) {
		t.Fatal(err)
	}
	for name, use := range uses(db) {
		before := l.refusals.Load()
		if err := use(t.Context()); !store.Unavailable(err) || before-l.refusals.Load() != 1 {
			t.Errorf("%s tried %d times: %v", name, before-l.refusals.Load(), err)
		}
	}
	l.refusals.Store(0)
	must(t, db.Ping(t.Context()))
}

func TestAStatementsFirstUseIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	for name, use := range uses(db) {
		must(t, db.Ping(t.Context()))
		before := l.sends.Load()
		must(t, use(t.Context()))
		if n := l.sends.Load() - before; n != 1 {
			t.Errorf("%s sent %d times", name, n)
		}
	}
}

func TestASilentDatabaseFailsAStatementThatHasNoDeadline(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	db.SetLongestSilence(300 * time.Millisecond) // which a slow machine may take for a sound answer too
	var tx pgx.Tx
	pgtest.Eventually(t, "a transaction begins", func() bool {
		var err error
		tx, err = db.Begin(t.Context())
		return err == nil
	})
	l.mute()
	if _, err := tx.Exec(t.Context(), `SELECT 1`); !store.Unavailable(err) || !strings.Contains(err.Error(), "stopped answering") {
		t.Errorf("got %v", err)
	}
	_ = tx.Rollback(t.Context()) // its connection is gone
	pgtest.Eventually(t, "a new connection works", func() bool { return db.Ping(t.Context()) == nil })
}

func TestConnectionsThatDiedWhileIdleCostOnePing(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	const idle = time.Second
	db.SetIdleBeforePing(idle)
	var open []pgx.Tx
	for range 4 {
		tx, err := db.Begin(t.Context())
		must(t, err)
		open = append(open, tx)
	}
	for _, tx := range open {
		must(t, tx.Commit(t.Context()))
	}
	time.Sleep(idle)
	l.mute()
	before := db.Stat().AcquireCount()
	must(t, db.Ping(t.Context()))
	if tried := db.Stat().AcquireCount() - before; tried != 2 {
		t.Errorf("%d connections were tried, want a dead one and a new one", tried)
	}
}

func TestSessionsFromAReadOnlySpellDoNotOutliveIt(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	name := pg.Strings(t, `SELECT current_database()`)[0]
	admin, err := pg.DB.Acquire(t.Context())
	must(t, err)
	defer admin.Release()
	setReadOnly := func(on bool) {
		_, err := admin.Exec(t.Context(), fmt.Sprintf(`ALTER DATABASE %s SET default_transaction_read_only = %t`, name, on))
		must(t, err)
	}
	db := open(t, store.Options{URL: pg.URL})
	setReadOnly(true)
	if _, err := db.Exec(t.Context(), `CREATE TABLE t ()`); !store.Unavailable(err) {
		t.Fatalf("got %v", err)
	}
	if room, err := store.MeasureRoom(store.PlanNamed("neon-free")).From(t.Context(), db); err != nil || !strings.Contains(room.Refusal, "read-only") {
		t.Errorf("%+v, %v", room, err)
	}
	setReadOnly(false)
	_, err = db.Exec(t.Context(), `CREATE TABLE t ()`)
	must(t, err)
}

func TestOnlyAnOutageIsUnavailable(t *testing.T) {
	t.Parallel()
	pg := pgtest.Empty(t)
	for condition, want := range map[string]bool{
		"disk_full": true, "too_many_connections": true, "admin_shutdown": true, "read_only_sql_transaction": true,
		"unique_violation": false, "syntax_error": false, "undefined_table": false, "deadlock_detected": false,
	} {
		_, err := pg.DB.Exec(t.Context(), `DO $$ BEGIN RAISE `+condition+`; END $$`)
		if err == nil || store.Unavailable(fmt.Errorf("wrapped: %w", err)) != want {
			t.Errorf("%s: %v", condition, err)
		}
	}
	noRows := pg.DB.QueryRow(t.Context(), `SELECT 1 WHERE false`).Scan(new(int))
	if !errors.Is(noRows, pgx.ErrNoRows) {
		t.Errorf("got %v", noRows)
	}
	for _, err := range []error{nil, noRows, errors.New("a bug"), &url.Error{Err: context.DeadlineExceeded}} {
		if store.Unavailable(err) {
			t.Errorf("%v is blamed on the database", err)
		}
	}
}
