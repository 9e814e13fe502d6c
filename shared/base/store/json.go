package store

// Rows travel as JSON where they hold others, as an order holds its transactions:
// one statement then reads all of it, in one snapshot.

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"
)

// Pipeline is a DB or one of its transactions, for several statements in one round trip.
type Pipeline interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

// QueueJSON adds a query of one JSON column to a batch, and hands each row to take.
func QueueJSON[T any](batch *pgx.Batch, take func(T), sql string, args ...any) {
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var row T
			if err := json.Unmarshal(rows.RawValues()[0], &row); err != nil {
				return err
			}
			take(row)
		}
		return rows.Err()
	})
}

// ReadJSON runs such a query alone.
func ReadJSON[T any](ctx context.Context, db Pipeline, sql string, args ...any) ([]T, error) {
	found, batch := []T{}, &pgx.Batch{}
	QueueJSON(batch, func(row T) { found = append(found, row) }, sql, args...)
	err := db.SendBatch(ctx, batch).Close()
	return found, err
}
