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
	db := open(t, store.Options{URL: l.url})
	l.muteUpTo.Store(math.MaxInt64)
	// Short waits add up, as those of a page's polls do.
	for range 3 {
		ctx, cancel := context.WithTimeout(store.Hurried(t.Context()), 1100*time.Millisecond)
		if err := db.Ping(ctx); !store.Unavailable(err) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
	l.muteUpTo.Store(0)
	before := l.accepted.Load()
	for name, use := range uses(db) {
		if err := use(store.Hurried(t.Context())); !store.Unavailable(err) || l.accepted.Load() != before {
			t.Errorf("%s during the rest: %v, and %d new connections", name, err, l.accepted.Load()-before)
		}
	}
	must(t, db.Ping(t.Context()))
}

func TestAHurriedStatementTakesItsTimeAndOneRoundTrip(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url})
	must(t, db.Ping(t.Context()))
	before := l.sends.Load()
	_, err := db.Exec(store.Hurried(t.Context()), `SELECT pg_sleep(3.2)`)
	if sent := l.sends.Load() - before; err != nil || sent != 1 {
		t.Errorf("sent %d times: %v", sent, err)
	}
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
