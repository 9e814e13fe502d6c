package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
)

// withHistory builds both shops at once, as buffers are counted and not timed. The features are then timed alone.
func (b *bench) withHistory(t *testing.T) {
	var small, large walk
	var other sync.WaitGroup
	defer other.Wait()
	growth := wanted(t, "worst_growth_10x")
	if growth {
		other.Go(func() {
			t.Run("small", func(t *testing.T) { small = b.shopWithHistory(t, 20_000).walk(t) })
		})
	}
	s := b.shopWithHistory(t, 200_000)
	if *explain != "" {
		other.Wait() // both write to one log
	}
	if growth {
		large = s.walk(t)
		if other.Wait(); len(small.readings) != len(large.readings) {
			t.FailNow()
		}
		large.expectComplete(t)
		report(t, "worst_growth_10x", compare(t, small.readings, large.readings))
	}
	if wanted(t, "slowest_read_ratio") {
		s.slowestRead(t)
	}
	if wanted(t, "features") {
		s.features(t)
	}
}

// reading is the buffers that one step read, by table or index.
type reading struct {
	step    string
	aside   bool
	buffers map[string]int64
}

func (r reading) total() (sum int64) {
	for _, n := range r.buffers {
		sum += n
	}
	return sum
}

// pair is one step in both shops.
type pair struct{ small, large reading }

func (p pair) growth() float64 { return float64(p.large.total()) / float64(max(p.small.total(), 1)) }

func (p pair) String() string {
	grew := func(name string) int64 { return p.large.buffers[name] - p.small.buffers[name] }
	most := slices.MaxFunc(slices.Sorted(maps.Keys(p.large.buffers)), func(a, b string) int { return cmp.Compare(grew(a), grew(b)) })
	return fmt.Sprintf("%6.2f %7d %7d  %.100s  [%s %+d]", p.growth(), p.small.total(), p.large.total(), p.large.step, most, grew(most))
}

// compare names the worst steps, and returns the growth of the worst.
func compare(t *testing.T, small, large []reading) float64 {
	var counted, aside []pair
	for i := range large {
		if p := (pair{small[i], large[i]}); p.large.aside {
			aside = append(aside, p)
		} else {
			counted = append(counted, p)
		}
	}
	top := func(title string, pairs []pair, n int, by func(pair) float64) pair {
		slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(by(b), by(a)) })
		say(t, "%s:", title)
		for _, p := range pairs[:min(n, len(pairs))] {
			say(t, "%v", p)
		}
		return pairs[0]
	}
	say(t, "%d steps. A line has the growth, the buffers with 20,000 and 200,000 orders, the step, and where it grew most.", len(large))
	top("The most buffers", counted, 10, func(p pair) float64 { return float64(p.large.total()) })
	top("Exports and totals, which are no part of the figure", aside, 3, pair.growth)
	return top("The most growth", counted, 20, pair.growth).growth()
}
