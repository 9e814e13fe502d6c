package ledger

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// Rows travel as JSON, because an order holds its transactions and they hold
// their allocations: one statement then reads all of it, in one snapshot.

// queueRows adds a query of one JSON column to a batch, and hands each row to take.
func queueRows[T any](batch *pgx.Batch, take func(T), sql string, args ...any) {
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

// readRows runs such a query alone.
func readRows[T any](ctx context.Context, db pipeline, sql string, args ...any) ([]T, error) {
	found, batch := []T{}, &pgx.Batch{}
	queueRows(batch, func(row T) { found = append(found, row) }, sql, args...)
	err := db.SendBatch(ctx, batch).Close()
	return found, err
}

// encode is for the ledger's own types, which always encode.
func encode[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
