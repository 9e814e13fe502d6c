package store_test

import (
	"context"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
)

func selectOne(t *testing.T, db *store.DB) (tries int) {
	t.Helper()
	one, err := store.Repeatable(t.Context(), db, func(ctx context.Context) (one int, err error) {
		tries++
		err = db.QueryRow(ctx, `SELECT 1`).Scan(&one)
		return one, err
	})
	if err != nil || one != 1 {
		t.Fatalf("got %d, %v", one, err)
	}
	return tries
}

func TestRepeatableWorkOnAnIdleConnectionIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	l := newLink(t, pgtest.Empty(t))
	db := open(t, store.Options{URL: l.url + "&pool_ping_timeout=1m"})
	db.SetIdleBeforePing(0)
	selectOne(t, db)
	before := l.sends.Load()
	if tries := selectOne(t, db); tries != 1 || l.sends.Load()-before != 1 {
		t.Errorf("%d tries and %d round trips", tries, l.sends.Load()-before)
	}
}

func TestRepeatableWorkOutlivesAConnectionThatDiedWhileIdle(t *testing.T) {
	t.Parallel()
	pg := pgtest.Empty(t)
	l := newLink(t, pg)
	for name, die := range map[string]func(){
		"silent": l.mute,
		"ended": func() {
			pg.Exec(t, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'ended'`)
		},
	} {
		db := open(t, store.Options{URL: l.url + "&application_name=" + name})
		must(t, db.Ping(t.Context()))
		db.SetIdleBeforePing(0)
		die()
		if tries := selectOne(t, db); tries != 2 {
			t.Errorf("%s: %d tries", name, tries)
		}
	}
}
