package store_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
)

func TestHurriedCallersStopWaitingForASilentDatabaseAndOthersDoNot(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url + "&pool_max_conns=100"}) // each wait leaves a connection hanging
	db.SetWake(150*time.Millisecond, time.Hour)
	tries := func() int64 { return db.Stat().AcquireCount() + db.Stat().CanceledAcquireCount() }
	l.muteUpTo.Store(math.MaxInt64)
	// Short waits add up, as those of a page's polls do.
	pgtest.Eventually(t, "hurried callers rest", func() bool {
		before := tries()
		ctx, cancel := context.WithTimeout(store.Hurried(t.Context()), 60*time.Millisecond)
		defer cancel()
		if err := db.Ping(ctx); !store.Unavailable(err) {
			t.Fatalf("got %v", err)
		}
		return tries() == before
	})
	l.muteUpTo.Store(0)
	before := tries()
	for name, use := range uses(db) {
		if err := use(store.Hurried(t.Context())); !store.Unavailable(err) || tries() != before {
			t.Errorf("%s during the rest: %v, and %d tries", name, err, tries()-before)
		}
	}
	must(t, db.Ping(t.Context()))
}

func TestAHurriedStatementTakesItsTimeAndOneRoundTrip(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	db.SetWake(100*time.Millisecond, time.Millisecond)
	// A slow machine may take that long to hand over a connection.
	pgtest.Eventually(t, "a statement outlasts the wait for a connection", func() bool {
		must(t, db.Ping(t.Context()))
		before := l.sends.Load()
		_, err := db.Exec(store.Hurried(t.Context()), `SELECT pg_sleep(0.2)`)
		if sent := l.sends.Load() - before; err == nil && sent != 1 {
			t.Errorf("sent %d times", sent)
		}
		return err == nil
	})
}

func TestAPoolersFatalXX000IsAnOutageAndAStatementsIsNot(t *testing.T) {
	t.Parallel()
	// Supavisor sends no unlocalised severity.
	pooler := &pgconn.PgError{Severity: "FATAL", Code: "XX000", Message: "(ECHECKOUTTIMEOUT) unable to check out connection from the pool"}
	_, statement := pgtest.Empty(t).DB.Exec(t.Context(), `DO $$ BEGIN RAISE internal_error; END $$`)
	if !store.Unavailable(pooler) || statement == nil || store.Unavailable(statement) {
		t.Errorf("the pooler's is an outage: %v; the statement's is %v", store.Unavailable(pooler), statement)
	}
}
