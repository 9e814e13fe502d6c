package bench

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	rounds = 3
	// near is a database in the same region.
	near = 2 * time.Millisecond
)

// rest lets connections grow idle, as they are in a real shop. A pool checks such a connection before it uses it.
func rest() { time.Sleep(1100 * time.Millisecond) }

func percentile[T cmp.Ordered](values []T, p float64) T {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(p/100*float64(len(values))))-1]
}

// median also prints the spread.
func median[T cmp.Ordered](t *testing.T, name string, values []T) T {
	say(t, "%s: median %v of %d, from %v to %v", name, percentile(values, 50), len(values), slices.Min(values), slices.Max(values))
	return percentile(values, 50)
}

func sample[T any](n int, one func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = one()
	}
	return values
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// spread shares some calls among callers, each of which makes one at a time.
func spread[T any](callers int, items []T, call func(T) error) error {
	var group errgroup.Group
	for first := range callers {
		group.Go(func() error {
			for i := first; i < len(items); i += callers {
				if err := call(items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// receive gives up after a time that only a fault can take.
func receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(3 * time.Minute):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}
