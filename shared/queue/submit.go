package queue

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/fault"
	"github.com/tingting/tingting/shared/store"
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
func Submit(ctx context.Context, q store.Querier, s Submission) (Receipt, error) {
	if len(s.Payload) == 0 {
		s.Payload = json.RawMessage("null")
	}
	receipt, err := store.One[Receipt](ctx, q, `SELECT * FROM tingting.submit_task($1, $2::text::jsonb, nullif($3, ''), $4)`,
		s.Kind, string(s.Payload), s.Key, s.RunAt)
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return receipt, err
	case refusal.Code == "23505":
		return receipt, fault.Conflict(refusal.ConstraintName, "%s", refusal.Message)
	case refusal.Code == "22023":
		return receipt, fault.Invalid(refusal.ConstraintName, "%s", refusal.Message)
	case strings.HasPrefix(refusal.Code, "22"), refusal.Code == "54001": // NUL, half a surrogate pair, endless nesting
		return receipt, fault.Invalid("invalid_payload", "the task cannot be stored: %s", strings.TrimSpace(refusal.Message+". "+refusal.Detail))
	}
	return receipt, err
}
