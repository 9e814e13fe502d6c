package queue

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/tingting/tingting/shared/base/store"
)

// Claim takes up to limit due tasks of a kind, from the lane of the same name,
// for the time of lease. Unlike a Drainer, it does not take the lane.
func Claim(ctx context.Context, db *store.DB, kind string, limit int, lease time.Duration) ([]Task, error) {
	rows, err := db.Query(ctx, `SELECT `+taskColumns+` FROM tingting.claim_tasks($1, $1, $2, $3, $4)`, kind, limit, rand.Int64(), lease)
	if err != nil {
		return nil, err
	}
	return readTasks(rows)
}
