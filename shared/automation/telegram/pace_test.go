package telegram

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// The pace is a matter of minutes, so it is tested on a made-up clock.
func TestNoStreamOfNoticesPassesTheLimitOrWaitsLong(t *testing.T) {
	t.Parallel()
	const perMessage = 30
	random := rand.New(rand.NewPCG(5, 6))
	for _, perSecond := range []float64{0.05, 0.3, 1, 5, 50} {
		var arrivals, sends []time.Duration
		for at := time.Duration(0); at < 10*time.Minute; at += time.Duration(random.ExpFloat64() / perSecond * float64(time.Second)) {
			arrivals = append(arrivals, at)
		}
		var now, longest time.Duration
		for len(arrivals) > 0 {
			now = max(now, arrivals[0])
			waiting, _ := slices.BinarySearch(arrivals, now+1)
			var h history
			for _, at := range slices.Backward(sends) {
				if now-at < window {
					h.Ages = append(h.Ages, now-at)
				}
			}
			if wait := h.wait(waiting > perMessage); wait > 0 {
				now += wait
				continue
			}
			longest = max(longest, now-arrivals[0])
			sends, arrivals = append(sends, now), arrivals[min(waiting, perMessage):]
			if n := len(sends); n >= 20 && now-sends[n-20] <= time.Minute {
				t.Fatalf("at %v a second, 20 messages went within a minute", perSecond)
			}
		}
		if perSecond <= 5 && longest > 10*time.Second {
			t.Errorf("at %v a second, a notice waited %v", perSecond, longest)
		}
	}
}

func TestANoticeWaitsOnlyInABusyMinute(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sent int
		ago  time.Duration
		full bool
		want time.Duration
	}{
		{0, 0, false, 0},
		{4, 0, false, 0},
		{5, 0, false, time.Second},
		{18, time.Second, false, 4 * time.Second},
		{18, 5 * time.Second, false, 0},
		{18, 0, true, 0},
		{19, 21 * time.Second, true, 40 * time.Second},
	} {
		if got := (history{Ages: slices.Repeat([]time.Duration{c.ago}, c.sent)}).wait(c.full); got != c.want {
			t.Errorf("%+v: waits %v", c, got)
		}
	}
}
