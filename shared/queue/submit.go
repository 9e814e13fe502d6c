package queue

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/store"
)

// Submission is a task from outside.
type Submission struct {
	Kind    string
	Payload json.RawMessage
	Key     string    // optional
	RunAt   time.Time // optional
}

// Receipt answers a Submission.
type Receipt struct {
	ID      int64  `json:"id"`
	Status  string `json:"status"`
	Created bool   `json:"-"` // false for a repeat
}

// Submit checks and queues a task by the same rules as the SQL function
// tingting.enqueue. A key that comes again with another payload is a conflict.
func Submit(ctx context.Context, db store.Pipeline, s Submission) (receipt Receipt, _ error) {
	if len(s.Payload) == 0 {
		s.Payload = json.RawMessage("null")
	}
	batch := &pgx.Batch{}
	batch.Queue(restored.Notice)
	store.Row(pgx.RowToStructByPos[Receipt], `SELECT * FROM tingting.submit_task($1, $2::text::jsonb, nullif($3, ''), $4)`,
		s.Kind, string(s.Payload), s.Key, s.RunAt).In(batch, &receipt)
	err := db.SendBatch(ctx, batch).Close()
	return receipt, store.Refusal(err, "invalid_payload")
}
