package token_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/token"
)

// A stage is a database and an address for Zalo, used by one schedule after
// another. The database's now() is shadowed by one that can be put forward.
type stage struct {
	db   *store.DB
	url  string
	zalo atomic.Pointer[standin.Zalo]
}

func newStage(t *testing.T) *stage {
	pg := pgtest.New(t)
	pg.Exec(t, `
		CREATE SCHEMA stage;
		CREATE TABLE stage.clock AS SELECT interval '0' AS ahead;
		CREATE FUNCTION stage.now() RETURNS timestamptz STABLE LANGUAGE plpgsql
		AS 'BEGIN RETURN pg_catalog.now() + (SELECT ahead FROM stage.clock); END'`)
	db, err := store.Open(pg.URL + "&search_path=stage,pg_catalog&default_query_exec_mode=cache_statement")
	wantFault(t, err, "")
	t.Cleanup(db.Close)
	st := &stage{db: db}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		networkFates[fate(r.Header.Get(fateHeader))](w, r, st.zalo.Load())
	}))
	t.Cleanup(server.Close)
	st.url = server.URL
	return st
}

// A schedule is one story. Only one of its processes runs at any moment: each
// stops before every statement, store call and request, and is told its fate.
type schedule struct {
	t     *testing.T
	stage *stage
	rng   *rand.Rand
	seen  *tally
	zalo  *standin.Zalo
	key   seal.Key

	story      []string
	now        time.Duration
	outage     bool
	storeFails []stepKind
	entries    map[string]string // of the store
	running    []*process
	started    int
	yield      chan struct{} // a process has stopped or ended

	late       []lateRequest
	unanswered map[string]bool          // refresh tokens that left and got no answer
	spent      map[string]bool          // refresh tokens that gave a pair
	bornAt     map[string]time.Duration // of each access token that was received
	probed     map[string]bool          // access tokens that getoa judged before they expired
	holder     *process                 // who received Zalo's live pair, if anyone

	serves  string            // the access token that the database gives
	ended   map[string]string // those that it gave before, and what ended each
	overran bool
	forgot  bool
}

func newSchedule(t *testing.T, st *stage, rng *rand.Rand, seen *tally) *schedule {
	s := &schedule{
		t: t, stage: st, rng: rng, seen: seen, zalo: standin.NewZalo("app", "app-secret"), key: seal.NewKey(),
		entries: map[string]string{}, ended: map[string]string{}, yield: make(chan struct{}),
		unanswered: map[string]bool{}, spent: map[string]bool{}, probed: map[string]bool{}, bornAt: map[string]time.Duration{},
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + strings.Join(s.story, "\n"))
		}
	})
	st.zalo.Store(s.zalo)
	s.exec(`
		DELETE FROM tingting.zalo_oa_token; DELETE FROM tingting.zalo_token_events;
		DELETE FROM tingting.zalo_new_pair; DELETE FROM tingting.alerts; UPDATE stage.clock SET ahead = '0'`)
	s.start("import", func(ctx context.Context, k *token.Keeper) { _, _ = k.Import(ctx, oa, s.zalo.Mint(oa).Refresh) })
	s.finishAll()
	s.advance(every)
	return s
}

// options are those of a Keeper that meets no faults.
func (s *schedule) options() token.Options {
	return token.Options{
		DB: s.stage.db, Key: s.key, Zalo: clientAt(s.stage.url), Store: steppedStore{s: s},
		Every: every, Settle: settle, CallbackURL: "http://127.0.0.1/zalo/callback",
		RetryPause: time.Nanosecond, Log: slog.New(slog.DiscardHandler), Now: func() time.Time { return time.Now().Add(s.now) },
	}
}

func (s *schedule) exec(sql string, args ...any) {
	_, err := s.stage.db.Exec(s.t.Context(), sql, args...)
	wantFault(s.t, err, "")
}

func (s *schedule) note(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf("%10s  ", s.now)+fmt.Sprintf(format, args...))
}

func (s *schedule) start(job string, work func(context.Context, *token.Keeper)) {
	s.started++
	ctx, cancel := context.WithCancel(s.t.Context())
	p := &process{s: s, job: job, name: fmt.Sprint(job, "#", s.started), startedAt: s.now, kill: cancel, resume: make(chan fate)}
	opts := s.options()
	p.network = opts.Zalo.HTTP.Transport
	opts.DB, opts.Store, opts.Zalo.HTTP.Transport = p, steppedStore{s: s, p: p}, p
	opts.StoreFirst = s.started%2 == 0
	s.running = append(s.running, p)
	go func() {
		defer cancel()
		work(ctx, token.NewPatient(opts))
		p.ended = true
		s.yield <- struct{}{}
	}()
	s.await()
}

// step lets a process meet a fate and run on to its next stop.
func (s *schedule) step(p *process, f fate) {
	s.note("%s: %.70s: %s", p.name, p.at.what, f)
	s.seen.add("step " + p.at.what)
	if f == crashes {
		s.seen.add("crash " + p.at.what)
	}
	at := p.at
	p.wrote = false
	p.resume <- f
	s.await()
	if p.wrote {
		s.noteEnding(p, at.what)
	}
	if p.wrote || at.kind == storeWrite {
		s.checkPublished()
	}
}

func (s *schedule) await() {
	<-s.yield
	s.running = slices.DeleteFunc(s.running, func(p *process) bool { return p.ended })
}

func (s *schedule) finishAll() {
	for len(s.running) > 0 {
		s.step(s.running[s.rng.IntN(len(s.running))], works)
	}
}

// advance puts both clocks forward. First, each request that would be on its way
// for longer than the settling time lands or vanishes: that is the one thing the
// product assumes of the network. Everything else may take as long as it likes.
func (s *schedule) advance(d time.Duration) {
	overdue := func(sentAt time.Duration) bool { return s.now+d-sentAt >= settle-time.Minute }
	for _, p := range slices.Clone(s.running) {
		if p.at.kind == tokenStep && overdue(p.sentAt) {
			s.step(p, s.draw(tokenStep))
		}
	}
	for i := len(s.late) - 1; i >= 0; i-- {
		if overdue(s.late[i].sentAt) {
			s.resolveLate(i)
		}
	}
	s.now += d
	s.noteOverrun()
	s.zalo.Advance(d)
	s.exec(`UPDATE stage.clock SET ahead = $1`, s.now)
	s.note("time passes")
}
