package queue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// Draft is a task of our own making. Unless it has a key or an answer, it is
// deleted when it completes.
type Draft struct {
	kind, lane, key string
	payload         json.RawMessage
	at              time.Time
	send            bool
	err             error
}

// NewDraft drafts a task that is due at once, in the lane that has its kind's name.
func NewDraft[T any](kind string, payload T) Draft {
	encoded, err := json.Marshal(payload)
	return Draft{kind: kind, payload: encoded, err: err}
}

// NewSend is NewDraft for a task that goes to a destination. A person may cancel it.
func NewSend[T any](kind string, payload T) Draft {
	d := NewDraft(kind, payload)
	d.send = true
	return d
}

// In puts the task in a lane, which needs no setting up.
func (d Draft) In(lane string) Draft {
	d.lane = lane
	return d
}

// At makes the task wait. On Lambda, a wait of over an hour ends at the first wake after its time.
func (d Draft) At(at time.Time) Draft {
	d.at = at
	return d
}

// Once makes Add skip the draft if one with this key was added within KeepCompleted.
func (d Draft) Once(key string) Draft {
	d.key = ourPrefix + key
	return d
}

// ourPrefix starts the keys that outsiders cannot use.
const ourPrefix = "tingting:"

// Added reports whether Add would skip a draft that has this key.
func Added(ctx context.Context, q store.Querier, key string) (added bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM tingting.task_queue WHERE idempotency_key = $1)`, ourPrefix+key).Scan(&added)
	return added, err
}

// Add queues drafts in order. Give it the transaction whose change they
// announce, and wake the drainer after the commit.
func Add(ctx context.Context, q store.Querier, drafts ...Draft) error {
	columns, err := draftColumns(drafts)
	if err != nil || len(drafts) == 0 {
		return err
	}
	_, err = q.Exec(ctx, insertDrafts, columns...)
	return err
}

// AddTo is Add as one statement of the caller's pipeline.
func AddTo(batch *pgx.Batch, drafts ...Draft) error {
	columns, err := draftColumns(drafts)
	if err != nil || len(drafts) == 0 {
		return err
	}
	batch.Queue(insertDrafts, columns...)
	return nil
}

const insertDrafts = `
	INSERT INTO tingting.task_queue (kind, lane, payload, idempotency_key, run_at, is_send)
	SELECT kind, lane, payload, nullif(key, ''), greatest(at, now()), send
	FROM ROWS FROM (unnest($1::text[]), unnest($2::text[]), jsonb_array_elements($3::jsonb), unnest($4::text[]),
	                unnest($5::timestamptz[]), unnest($6::boolean[])) AS d (kind, lane, payload, key, at, send)
	ON CONFLICT (idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING`

func draftColumns(drafts []Draft) ([]any, error) {
	var kinds, lanes, keys []string
	var payloads [][]byte
	var times []time.Time
	var sends []bool
	for _, d := range drafts {
		if d.err != nil {
			return nil, fmt.Errorf("encode a %s task: %w", d.kind, d.err)
		}
		kinds, lanes = append(kinds, d.kind), append(lanes, cmp.Or(d.lane, d.kind))
		payloads, keys = append(payloads, d.payload), append(keys, d.key)
		times, sends = append(times, d.at), append(sends, d.send)
	}
	return []any{kinds, lanes, "[" + string(bytes.Join(payloads, []byte(","))) + "]", keys, times, sends}, nil
}
