package ledger

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

const (
	rowsPerStatement = 2000
	// bytesPerTrip bounds the memory of a large import: the driver holds a batch three times over.
	bytesPerTrip = 2 << 20
)

// A writer gathers a commit's statements. Its first error ends the writing.
type writer struct {
	db    store.Pipeline
	batch *pgx.Batch
	// inParts lets it send before the end, for which db must be a transaction.
	inParts bool
	queued  int // bytes
	err     error
}

// queueRows works out the stored form of a few rows at a time, so that a large import never holds all of it.
func queueRows[Row, Stored any](ctx context.Context, w *writer, sql string, rows []Row, stored func(Row) Stored) {
	size := rowsPerStatement
	if w.inParts {
		size /= 4 // or one statement of orders would be twice bytesPerTrip
	}
	for part := range slices.Chunk(rows, size) {
		values := make([]Stored, len(part))
		for i, row := range part {
			values[i] = stored(row)
		}
		w.queue(ctx, sql, encode(values))
	}
}

func asItIs[Row any](row Row) Row { return row }

func (w *writer) queue(ctx context.Context, sql, rows string) {
	w.batch.Queue(sql, rows)
	if w.queued += len(rows); w.inParts && w.queued >= bytesPerTrip {
		w.err = w.send(ctx)
	}
}

func (w *writer) send(ctx context.Context) error {
	batch := w.batch
	w.batch, w.queued = &pgx.Batch{}, 0
	if w.err != nil {
		return w.err
	}
	return w.db.SendBatch(ctx, batch).Close()
}

// encode is for the ledger's own types, which always encode.
func encode[T any](value T) string {
	var text strings.Builder // one copy fewer than Marshal's, of megabytes in an import
	if err := json.NewEncoder(&text).Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
