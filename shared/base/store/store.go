// Package store is the connection to Postgres. It keeps no session state, so
// it works behind a pooler in transaction mode.
package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is a pool of connections, opened on first use. Its methods wait a moment
// for a database that is waking.
type DB struct {
	*pgxpool.Pool
	timing  timing
	outage  outage
	silence silence
}

// timing is how a DB tells a database that is waking or idle from one that is gone.
type timing struct {
	// wake is how long a database may refuse connections and still be taken to
	// be waking. Past that it is down, and each caller tries only once.
	wake time.Duration
	// rest is the least time for which hurried callers leave a silent database alone.
	rest           time.Duration
	idleBeforePing time.Duration
	longestSilence time.Duration // of a server that owes an answer
}

var standardTiming = timing{wake: 3 * time.Second, rest: 8 * time.Second, idleBeforePing: time.Second, longestSilence: 30 * time.Second}

// Querier is a DB or one of its transactions.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Tx runs work in one transaction, and commits if it returns nil. The level is
// stated because every lock here relies on a statement seeing what was
// committed while it waited.
func (db *DB) Tx(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, work)
}

// All runs a query and reads each row into a T, column by column.
func All[T any](ctx context.Context, q Querier, sql string, args ...any) ([]T, error) {
	return Rows[T](sql, args...).From(ctx, q)
}

// One is All for a single row. With none it returns pgx.ErrNoRows.
func One[T any](ctx context.Context, q Querier, sql string, args ...any) (T, error) {
	return Row(pgx.RowToStructByPos[T], sql, args...).From(ctx, q)
}

// Page cuts rows that were read with LIMIT limit+1 down to limit. If that left
// one out, it also returns the id of the last row kept, as the next cursor.
func Page[T any](rows []T, limit int, id func(T) int64) (page []T, next int64) {
	if len(rows) <= limit {
		return rows, 0
	}
	return rows[:limit], id(rows[limit-1])
}
