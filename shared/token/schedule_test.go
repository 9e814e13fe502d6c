package token_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/token"
)

// TestRandomFaultSchedules runs real Keepers against Postgres and the stand-in,
// one step at a time, in an order and with faults that a seed chooses. A failure
// prints its schedule; -run 'RandomFault/seed=17$' plays it again.
func TestRandomFaultSchedules(t *testing.T) {
	t.Parallel()
	const schedules, stages = 2000, 4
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
				s := newSchedule(t, stage, rand.New(rand.NewPCG(seed, 0)), seen)
				for range 60 {
					s.move()
				}
				s.heal()
				s.judge()
			})
		})
	}
	wg.Wait()
	if seen.counts["schedules"] == schedules {
		seen.check(t)
	}
}

func (s *schedule) move() {
	switch n := s.rng.IntN(100); {
	case n < 55 && len(s.running) > 0:
		p := s.running[s.rng.IntN(len(s.running))]
		for burst := 1 + s.rng.IntN(5); burst > 0 && !p.ended; burst-- {
			kind := p.at.kind
			s.step(p, s.draw(kind))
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

func refresh(ctx context.Context, k *token.Keeper) { _, _ = k.Refresh(ctx) }

func (s *schedule) startConsent() {
	s.start("consent", func(ctx context.Context, k *token.Keeper) {
		link, _ := k.ConsentLink()
		_, _ = k.CompleteConsent(ctx, callbackOf(s.zalo.Consent(link, oa)))
	})
	consents := slices.DeleteFunc(slices.Clone(s.running), func(p *process) bool { return p.job != "consent" })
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
	case n < 3, kind == tokenStep && n < 6:
		return crashes
	case kind == databaseStep && s.outage:
		return neverLeaves
	case kind == tokenStep && n < 55:
		return []fate{neverLeaves, isLost, losesReply, landsLate, landsLate, isRefused, landsBehind502}[s.rng.IntN(7)]
	case kind == probeStep && n < 20:
		return []fate{neverLeaves, isLost, isRefused}[s.rng.IntN(3)]
	case kind == escrowStep && n < 25, kind == databaseStep && n < 7:
		return []fate{neverLeaves, losesReply}[s.rng.IntN(2)]
	}
	return works
}

// heal ends all faults, lets every process finish, and gives the hourly runs
// time to settle any doubt.
func (s *schedule) heal() {
	s.note("healing")
	s.outage = false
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
	ctx, opts := s.t.Context(), s.options()
	keeper := token.New(opts)
	var alerts alertLog
	_, err := alert.New(alert.Options{
		DB: s.stage.db, Tokens: keeper, Channels: []alert.Channel{&alerts}, Log: opts.Log,
	}).Run(ctx)
	wantFault(s.t, err, "")
	stored, err := keeper.Export(ctx, oa)
	wantFault(s.t, err, "")

	live := stored.RefreshToken == s.zalo.Live(oa).Refresh
	told := strings.Join(alerts, "\n")
	switch {
	case !live && s.holder != nil && !s.holder.crashed && !s.cannotBeTold(s.holder):
		s.t.Errorf("%s received the live pair and did not crash, but the pair is not stored", s.holder.name)
	case live && stored.Was == token.Lost:
		s.t.Error("a live chain is called lost")
	case !live && stored.Was == token.Active:
		s.t.Error("a dead chain is called active")
	case stored.Was == token.InDoubt:
		s.t.Error("the doubt never ended")
	case stored.Was != token.Active && (!strings.Contains(told, oa) || !strings.Contains(told, "tingting zalo connect")):
		s.t.Errorf("the chain is %s, and the alerts are %q", stored.Was, told)
	case stored.Was == token.Active && told != "":
		s.t.Errorf("a healthy chain raised %q", told)
	case len(s.escrow) > 0:
		s.t.Error("the escrow was not emptied")
	}
	s.seen.add("ends " + string(stored.Was))
	s.seen.add("schedules")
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

func (c *tally) check(t *testing.T) {
	for _, what := range []string{
		"ends active", "ends held", "ends lost", "pair in escrow", "pair kept past its lease",
		"sent again after no answer", "retry got a pair", "consent got a pair", "late request got a pair", "two consents at once",
	} {
		t.Logf("%5d %s", c.counts[what], what)
		if c.counts[what] < 5 {
			t.Errorf("the schedules hardly reach %q", what)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(c.counts)) {
		if step, ok := strings.CutPrefix(what, "step "); ok && c.counts["crash "+step] == 0 {
			t.Errorf("no schedule crashes at %s", step)
		}
	}
}
