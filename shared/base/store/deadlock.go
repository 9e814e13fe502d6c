package store

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// Deadlocked reports whether Postgres rolled a transaction back to let another go on.
func Deadlocked(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "40P01"
}

// AgainIfDeadlocked is for work that changes many rows beside the drainer, and that no task would retry.
func AgainIfDeadlocked(work func() error) error {
	const mostTries = 4
	for try := 1; ; try++ {
		if err := work(); !Deadlocked(err) || try == mostTries {
			return err
		}
	}
}
