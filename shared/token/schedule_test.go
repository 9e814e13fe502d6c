package token_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/token"
)

// longRun is so many seeds that they reach every rare case, and crash at every step.
const longRun = 1500

var seeds = flag.Int("seeds", 60, "how many fault schedules to play")

// TestRandomFaultSchedules runs real Keepers against Postgres and the stand-in,
// one step at a time, in an order and with faults that a seed chooses. A failure
// prints its schedule; -run 'RandomFaultSchedules/seed=17$' -seeds 1500 plays it again.
func TestRandomFaultSchedules(t *testing.T) {
	t.Parallel()
	play(t, *seeds, func(s *schedule) {
		for range 70 {
			s.move()
		}
		s.heal()
		s.judge()
	}, (*tally).check)
}

// Here only the store fails, for hours on end, and each run ends before the next hour.
func TestRandomFaultsOfTheStoreNeverCostTheChain(t *testing.T) {
	t.Parallel()
	play(t, max(1, *seeds/75), func(s *schedule) {
		for hour := range 60 {
			if hour == 0 || hour > 20 && s.rng.IntN(12) == 0 { // the first outage lasts until the last call
				s.drawStoreOutage()
			}
			s.advance(time.Hour)
			s.start("refresh", refresh)
			s.start("refresh", refresh)
			for len(s.running) > 0 {
				p, f := s.running[s.rng.IntN(len(s.running))], works
				if p.at.kind == storeRead || p.at.kind == storeWrite {
					f = s.drawForStore(p.at.kind)
				}
				if p.at.kind == tokenStep && len(s.storeFails) > 0 {
					s.seen.add("rotated at the last call")
				}
				s.step(p, f)
			}
			if access, err := token.NewPatient(s.options()).Read(s.t.Context(), oa); err != nil || access.Token != s.zalo.Live(oa).Access {
				s.t.Fatalf("the database has no live token: %v", err)
			}
		}
	}, func(c *tally, t *testing.T) {
		c.wantReached(t, "rotated at the last call", "token ended by a rotation")
	})
}

// play runs a story for each seed, and if none was left out, checks what they reached.
func play(t *testing.T, schedules int, story func(*schedule), check func(*tally, *testing.T)) {
	stages := min(schedules, runtime.GOMAXPROCS(0))
	free := make(chan *stage, stages)
	for range stages {
		free <- newStage(t)
	}
	seen := &tally{counts: map[string]int{}}
	var wg sync.WaitGroup
	for seed := range uint64(schedules) {
		stage := <-free
		wg.Go(func() {
			defer func() { free <- stage }()
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
				story(newSchedule(t, stage, rand.New(rand.NewPCG(seed, 0)), seen))
				seen.add("schedules")
			})
		})
	}
	wg.Wait()
	if seen.counts["schedules"] == schedules {
		check(seen, t)
	}
}

func (s *schedule) move() {
	switch n := s.rng.IntN(110); {
	case n >= 100:
		s.moveAroundTheStore()
	case n < 55 && len(s.running) > 0:
		p := s.running[s.rng.IntN(len(s.running))]
		for burst := 1 + s.rng.IntN(10); burst > 0 && !p.ended; burst-- {
			kind := p.at.kind
			f := s.draw(kind)
			if strings.Contains(p.at.what, "SET confirmed") && s.rng.IntN(3) == 0 { // too rare a step to leave to the draw
				f = crashes
			}
			s.step(p, f)
			if kind == tokenStep && s.rng.IntN(6) == 0 {
				s.note("database outage, at the worst moment")
				s.outage, burst = true, 9
			}
		}
	case n < 70 && len(s.running) < 4:
		s.start("refresh", refresh)
	case n < 70:
	case n < 74:
		s.start("retry", func(ctx context.Context, k *token.Keeper) { _ = k.Retry(ctx, oa) })
	case n < 76:
		for range 1 + s.rng.IntN(2) {
			s.startConsent()
		}
	case n < 77 && s.rng.IntN(2) == 0:
		s.note("outside rotation")
		s.zalo.Mint(oa)
		s.holder = nil
	case n < 78 && !s.outage, n < 88 && s.outage:
		s.outage = !s.outage
		s.note("database outage: %t", s.outage)
	case n < 82 && len(s.late) > 0:
		s.resolveLate(0)
	default:
		seconds := []time.Duration{70, 70, 70, 70, 250, 250, 250, 700, 700, 700, 700, 6 * 3600, 6 * 3600, 6 * 3600, 26 * 3600}
		s.advance(seconds[s.rng.IntN(len(seconds))] * time.Second)
	}
}

func (s *schedule) moveAroundTheStore() {
	switch n := s.rng.IntN(100); {
	case n < 45:
		s.startReader()
	case n < 55:
		s.holder = nil
		minted := s.zalo.Mint(oa)
		s.startChain("import", func(ctx context.Context, k *token.Keeper) { _, _ = k.Import(ctx, oa, minted.Refresh) })
	case n < 58:
		s.start("export", func(ctx context.Context, k *token.Keeper) { _, _ = k.Export(ctx, oa) })
	case n < 60:
		s.forgot = true
		s.start("forget", func(ctx context.Context, k *token.Keeper) { _ = k.Forget(ctx, oa) })
	case n < 75 || len(s.storeFails) > 0:
		s.drawStoreOutage()
	}
}

// drawStoreOutage ends one, or begins one of writes or of everything.
func (s *schedule) drawStoreOutage() {
	if len(s.storeFails) > 0 {
		s.storeFails = nil
	} else {
		s.storeFails = []stepKind{storeWrite, storeRead}[:1+s.rng.IntN(2)]
	}
	s.note("kinds of store call that fail: %d", len(s.storeFails))
}

func (s *schedule) drawForStore(kind stepKind) fate {
	switch {
	case slices.Contains(s.storeFails, kind):
		return neverLeaves
	case s.rng.IntN(100) < 6:
		return []fate{neverLeaves, losesReply}[s.rng.IntN(2)]
	}
	return works
}

func refresh(ctx context.Context, k *token.Keeper) { _, _ = k.Refresh(ctx) }

func (s *schedule) startConsent() {
	s.startChain("consent", func(ctx context.Context, k *token.Keeper) {
		link, _ := k.ConsentLink()
		_, _ = k.CompleteConsent(ctx, callbackOf(s.zalo.Consent(link, oa)))
	})
}

func (s *schedule) startChain(job string, work func(context.Context, *token.Keeper)) {
	s.start(job, work)
	consents := slices.DeleteFunc(slices.Clone(s.running), func(p *process) bool { return p.job != "consent" && p.job != "import" })
	if len(consents) > 1 {
		s.seen.add("two consents at once")
		for _, p := range consents {
			p.crossed = true
		}
	}
}

// cannotBeTold is true of a pair from crossed consents that no probe reached in
// the 25 hours of its access token. Nothing then shows which of them is live.
func (s *schedule) cannotBeTold(holder *process) bool {
	access := s.zalo.Live(oa).Access
	return holder.crossed && !s.probed[access] && s.now-s.bornAt[access] >= 25*time.Hour
}

// draw picks what becomes of a step.
func (s *schedule) draw(kind stepKind) fate {
	n := s.rng.IntN(100)
	switch {
	case n < 2, kind == databaseStep && n < 3, kind == tokenStep && n < 6:
		return crashes
	case kind == databaseStep && s.outage:
		return neverLeaves
	case kind == tokenStep && n < 55:
		return []fate{neverLeaves, isLost, losesReply, landsLate, landsLate, isRefused, landsBehind502}[s.rng.IntN(7)]
	case kind == probeStep && n < 20:
		return []fate{neverLeaves, isLost, isRefused}[s.rng.IntN(3)]
	case kind == storeRead, kind == storeWrite:
		return s.drawForStore(kind)
	case kind == databaseStep && n < 6:
		return []fate{neverLeaves, losesReply}[s.rng.IntN(2)]
	}
	return works
}

// heal ends all faults, lets every process finish, and gives the hourly runs
// time to settle any doubt.
func (s *schedule) heal() {
	s.note("healing")
	s.outage, s.storeFails = false, nil
	s.finishAll()
	for _, wait := range []time.Duration{2 * time.Minute, every} {
		s.advance(wait)
		s.start("refresh", refresh)
		s.finishAll()
	}
}

type alertLog []string

func (l *alertLog) Send(_ context.Context, subject, text string) error {
	*l = append(*l, subject+"\n"+text)
	return nil
}

func (s *schedule) judge() {
	published := s.published()
	ctx, opts := s.t.Context(), s.options()
	keeper := token.NewPatient(opts)
	var alerts alertLog
	_, err := alert.New(alert.Options{
		DB: s.stage.db, Tokens: keeper, Channels: []alert.Channel{&alerts}, Log: opts.Log,
	}).Run(ctx, time.Time{})
	wantFault(s.t, err, "")
	var stored token.Handover
	s.serves = "" // so that this export is not counted as the story's
	s.start("export", func(ctx context.Context, k *token.Keeper) { stored, err = k.Export(ctx, oa) })
	s.finishAll()
	if s.forgot && fault.Code(err) == "unknown_oa" || stored.Was == token.Exported {
		return // a person has ended the chain
	}
	wantFault(s.t, err, "")

	live := stored.RefreshToken == s.zalo.Live(oa).Refresh
	told := strings.Join(alerts, "\n")
	switch {
	case !live && s.holder != nil && !s.holder.crashed && !s.cannotBeTold(s.holder) && !s.forgot:
		s.t.Errorf("%s received the live pair and did not crash, but the pair is not stored", s.holder.name)
	case live && stored.Was == token.Lost:
		s.t.Error("a live chain is called lost")
	case !live && stored.Was == token.Active:
		s.t.Error("a dead chain is called active")
	case stored.Was == token.Active && published != stored.AccessToken:
		s.t.Error("the live token is not published")
	case stored.Was == token.InDoubt:
		s.t.Error("the doubt never ended")
	case stored.Was != token.Active && (!strings.Contains(told, oa) || !strings.Contains(told, "tingting zalo connect")):
		s.t.Errorf("the chain is %s, and the alerts are %q", stored.Was, told)
	case stored.Was == token.Active && told != "":
		s.t.Errorf("a healthy chain raised %q", told)
	case len(s.inStore("escrow/")) > 0:
		s.t.Error("the escrow was not emptied")
	}
	s.seen.add("ends " + string(stored.Was))
}

// tally counts what the schedules did, to show that they reach what they claim to.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

func (c *tally) wantReached(t *testing.T, cases ...string) {
	often := 1
	if *seeds >= longRun {
		often = 5
	}
	for _, what := range cases {
		t.Logf("%5d %s", c.counts[what], what)
		if c.counts[what] < often {
			t.Errorf("the schedules hardly reach %q", what)
		}
	}
}

func (c *tally) check(t *testing.T) {
	c.wantReached(t, "ends active", "ends held", "ends lost", "pair kept past its lease", "consent got a pair", "late request got a pair",
		"two consents at once", "two publishers cross", "token ended by a rotation", "token ended by a loss")
	if *seeds < longRun {
		return
	}
	c.wantReached(t, "pair in escrow", "sent again after no answer", "retry got a pair",
		"token ended by a new chain", "token ended by export", "token ended by forget")
	for _, what := range slices.Sorted(maps.Keys(c.counts)) {
		if step, ok := strings.CutPrefix(what, "step "); ok && c.counts["crash "+step] == 0 {
			t.Errorf("no schedule crashes at %s", step)
		}
	}
}
