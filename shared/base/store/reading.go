package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Reading is a query that can go alone, or share a round trip with others.
type Reading[T any] struct {
	sql  string
	args []any
	read func(pgx.Rows) (T, error)
}

// Rows is a Reading of each row into a T, column by column.
func Rows[T any](sql string, args ...any) Reading[[]T] {
	return Reading[[]T]{sql, args, func(rows pgx.Rows) ([]T, error) { return pgx.CollectRows(rows, pgx.RowToStructByPos[T]) }}
}

// Values is a Reading of one column. A column of JSON is decoded into a T.
func Values[T any](sql string, args ...any) Reading[[]T] {
	return Reading[[]T]{sql, args, func(rows pgx.Rows) ([]T, error) { return pgx.CollectRows(rows, pgx.RowTo[T]) }}
}

// Row is a Reading of one row.
func Row[T any](scan pgx.RowToFunc[T], sql string, args ...any) Reading[T] {
	return Reading[T]{sql, args, func(rows pgx.Rows) (T, error) { return pgx.CollectOneRow(rows, scan) }}
}

// From makes the reading now.
func (r Reading[T]) From(ctx context.Context, q Querier) (T, error) {
	rows, err := q.Query(ctx, r.sql, r.args...)
	if err != nil {
		var zero T
		return zero, err
	}
	return r.read(rows)
}

// In adds the reading to a batch, which sets into when it runs.
func (r Reading[T]) In(batch *pgx.Batch, into *T) {
	batch.Queue(r.sql, r.args...).Query(func(rows pgx.Rows) (err error) {
		*into, err = r.read(rows)
		return err
	})
}
