package report

import (
	"context"
	"time"
)

// Awaiting counts the transactions that wait for a person now.
func (r *Reports) Awaiting(ctx context.Context) (a Awaiting, err error) {
	err = r.db.QueryRow(ctx, `SELECT `+awaiting, time.Now().Add(time.Minute)).Scan(&a) // our clock may be behind the database's
	return a, err
}
