package ledger

import (
	"context"
	"encoding/json"

	"github.com/tingting/tingting/shared/base/store"
)

// CustomEvent is an event of the shop's own.
type CustomEvent struct {
	Type string          `json:"type"`
	Data json.RawMessage `json:"data"`
	Key  string          `json:"idempotency_key"` // optional
}

// Emit checks and stores an event by the same rules as the SQL function
// tingting.emit. For a repeat it returns the first event, and false.
func (l *Ledger) Emit(ctx context.Context, custom CustomEvent) (_ Event, created bool, err error) {
	if len(custom.Data) == 0 {
		custom.Data = json.RawMessage("{}")
	}
	type submitted struct {
		snapshotRow
		Created bool `json:"created"`
	}
	rows, err := store.ReadJSON[submitted](ctx, l.db, `
		SELECT to_json(x) FROM (
			SELECT created, (snapshot).id, (snapshot).at, (snapshot).holds, (snapshot).data
			FROM tingting.submit_event($1, $2::text::jsonb, nullif($3, ''))) x`, custom.Type, string(custom.Data), custom.Key)
	if err != nil {
		return Event{}, false, store.Refusal(err, "invalid_data")
	}
	l.wake(ctx)
	rows[0].Events = []eventRow{{Type: custom.Type, Origin: Live, RunRules: true}}
	events, err := l.open(rows[0].snapshotRow)
	return events[0], rows[0].Created, err
}
