package store

import (
	"context"
	"sync/atomic"
	"time"
)

type skipPingKey struct{}

// skipPing hears that an idle connection goes unchecked, and how long a ping would have had.
type skipPing func(limit time.Duration)

// Repeatable is for brief work that is safe to do twice. It saves the ping that checks an idle
// connection, since the work is that check: if it fails, or outlasts a ping's limit, it runs again on a new one.
func Repeatable[T any](ctx context.Context, db *DB, work func(context.Context) (T, error)) (T, error) {
	first, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var unchecked atomic.Bool
	result, err := work(context.WithValue(first, skipPingKey{}, skipPing(func(limit time.Duration) {
		unchecked.Store(true)
		time.AfterFunc(limit, giveUp)
	})))
	if err == nil || !unchecked.Load() {
		return result, err
	}
	db.Reset()
	return work(ctx)
}
