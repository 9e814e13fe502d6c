package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

type hurriedKey struct{}

// Hurried is for callers that arrive in numbers, and of which each holds
// something scarce while it waits: on Lambda, one of as few as ten slots. They
// wait for a connection no longer than a database takes to wake. Once a pool
// has waited that long in all, they fail at once for some seconds.
func Hurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, hurriedKey{}, true)
}

// silence is what hurried callers have learnt of a database that does not answer.
type silence struct {
	mu        sync.Mutex
	waited    time.Duration // since the last answer or rest
	restUntil time.Time
}

func (s *silence) resting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.restUntil)
}

func (s *silence) lasted(wait time.Duration, t timing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waited += wait; s.waited >= t.wake {
		// The random part keeps processes that met a silence together from all trying again together.
		// Round keeps only the wall clock, which runs while Lambda freezes a process.
		s.waited, s.restUntil = 0, time.Now().Round(0).Add(t.rest+rand.N(t.rest))
	}
}

func (s *silence) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waited = 0
}

// connectInTime sees that the pool has a connection for a hurried caller, whose
// statement may then take its time.
func (db *DB) connectInTime(ctx context.Context) error {
	if ctx.Value(hurriedKey{}) == nil {
		return nil
	}
	if db.silence.resting() {
		return errSilent
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, db.timing.wake)
	defer cancel()
	conn, err := db.Pool.Acquire(ctx)
	switch {
	case err == nil:
		db.silence.end()
		conn.Release()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		db.silence.lasted(time.Since(began), db.timing)
		return errSilent
	}
	return err
}
