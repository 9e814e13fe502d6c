package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

// selectEvents gives a snapshotRow for each snapshot of the events that the clauses pick from tingting.events.
func selectEvents(clauses string) string {
	return `
		SELECT (SELECT json_build_object('holds', holds, 'actor', actor, 'person', person, 'at', at, 'data', data, 'id', id, 'events', picked.events)
		        FROM tingting.snapshots WHERE id = picked.snapshot_id)
		FROM (SELECT snapshot_id, json_agg(e ORDER BY number) AS events, min(position) AS position
		      FROM (SELECT * FROM tingting.events ` + clauses + `) e GROUP BY snapshot_id) picked
		ORDER BY position, snapshot_id`
}

// open turns rows into their events, with what follows from today's settings added.
func (l *Ledger) open(rows ...snapshotRow) ([]Event, error) {
	events := []Event{}
	for _, row := range rows {
		shared := Event{Timestamp: row.At.UTC(), By: row.Actor}
		var err error
		switch row.Holds {
		case holdsOrder:
			var order Order
			err = json.Unmarshal(row.Data, &order)
			shared.Order = new(l.Show(order))
		case holdsCustomer:
			var c customerSnapshot
			err = json.Unmarshal(row.Data, &c)
			shared.Customer, shared.Payment, shared.DueOn, shared.Transaction = new(l.ShowPayer(c.Payer)), c.Payment, c.DueOn, c.Transaction
		case holdsTransaction:
			err = json.Unmarshal(row.Data, &shared.Transaction)
		default:
			shared.custom = row.Data
		}
		if err != nil {
			return nil, fmt.Errorf("read the snapshot %d: %w", row.ID, err)
		}
		for _, stored := range row.Events {
			e := shared
			// With the time in it, no restored database repeats an id.
			e.ID, e.Type = fmt.Sprintf("evt_%x_%d_%d", row.At.UnixMicro(), row.ID, stored.Number), stored.Type
			if stored.LastingID != "" { // but for this one, which a receiver must know for a repeat
				e.ID = "evt_" + strings.ReplaceAll(stored.LastingID, "-", "")
			}
			e.Origin, e.RunRules, e.Correction = stored.Origin, stored.RunRules, stored.Correction
			if e.Order != nil {
				e.Transaction = e.Order.transaction(stored.TransactionID)
			}
			events = append(events, e)
		}
	}
	return events, nil
}

func (o *Order) transaction(id int64) *Transaction {
	if i := slices.IndexFunc(o.Transactions, func(t Transaction) bool { return t.ID == id }); i >= 0 {
		return &o.Transactions[i]
	}
	return nil
}

// EventFilter picks events from the feed.
type EventFilter struct {
	After int64    // the cursor; zero for the oldest that is kept
	Types []string // empty for all
	Limit int
}

// Events returns events, oldest first, and the After that continues from them.
// Following it never skips an event, however commits overlap.
func (l *Ledger) Events(ctx context.Context, f EventFilter) (events []Event, next int64, err error) {
	if i := slices.IndexFunc(f.Types, func(name string) bool { return !IsEventType(name) }); i >= 0 {
		return nil, 0, fault.Invalid("invalid_type", "there is no event type %q; they are %s and custom.NAME", plain.Cut(f.Types[i], 40), strings.Join(EventTypes(), ", "))
	}
	var rows []snapshotRow
	next, batch := f.After, &pgx.Batch{}
	batch.Queue(`SELECT tingting.publish_events()`)
	store.QueueJSON(batch, func(row snapshotRow) { rows, next = append(rows, row), row.Events[len(row.Events)-1].Position },
		selectEvents(`WHERE position > $1::bigint AND (coalesce(cardinality($2::text[]), 0) = 0 OR type = ANY ($2)) ORDER BY position LIMIT $3`),
		f.After, f.Types, f.Limit)
	if err := l.db.SendBatch(ctx, batch).Close(); err != nil {
		return nil, 0, err
	}
	events, err = l.open(rows...)
	return events, next, err
}

// EventsOf returns the events of the snapshots that dispatch tasks name, oldest first.
func (l *Ledger) EventsOf(ctx context.Context, snapshots ...int64) ([]Event, error) {
	rows, err := store.ReadJSON[snapshotRow](ctx, l.db, selectEvents(`WHERE snapshot_id = ANY ($1::bigint[])`), snapshots)
	if err != nil {
		return nil, err
	}
	return l.open(rows...)
}

var eventID = regexp.MustCompile(`^evt_(?:[0-9a-f]+_([0-9]{1,18})_[0-9]+|([0-9a-f]{32}))$`)

// EventsByID returns those of the events that are still kept.
func (l *Ledger) EventsByID(ctx context.Context, ids ...string) (map[string]Event, error) {
	var snapshots []int64
	var lasting []string
	for _, id := range ids {
		if parts := eventID.FindStringSubmatch(id); parts != nil && parts[2] != "" {
			lasting = append(lasting, parts[2])
		} else if parts != nil {
			snapshot, _ := strconv.ParseInt(parts[1], 10, 64) // the pattern allows only digits
			snapshots = append(snapshots, snapshot)
		}
	}
	if snapshots == nil && lasting == nil {
		return nil, nil
	}
	rows, err := store.ReadJSON[snapshotRow](ctx, l.db,
		selectEvents(`WHERE snapshot_id = ANY ($1::bigint[]) OR lasting_id = ANY ($2::text[]::uuid[])`), snapshots, lasting)
	if err != nil {
		return nil, err
	}
	events, err := l.open(rows...)
	byID := map[string]Event{}
	for _, e := range events {
		byID[e.ID] = e
	}
	return byID, err
}

// Event returns one event.
func (l *Ledger) Event(ctx context.Context, id string) (Event, error) {
	found, err := l.EventsByID(ctx, id)
	if e, kept := found[id]; kept || err != nil {
		return e, err
	}
	return Event{}, fault.NotFound("unknown_event", "there is no event %q; events are kept for 30 days", plain.Cut(plain.Line(id), 60))
}

// LatestData returns the data of a recent event of the shop's own, or {} if there is none.
func (l *Ledger) LatestData(ctx context.Context, eventType string) (data json.RawMessage, err error) {
	err = l.db.QueryRow(ctx, `
		SELECT coalesce((SELECT data FROM tingting.snapshots WHERE id = (
			SELECT max(snapshot_id) FROM (SELECT * FROM tingting.events ORDER BY snapshot_id DESC LIMIT 5000) recent WHERE type = $1)), '{}')`,
		eventType).Scan(&data)
	return data, err
}

// QueueChores adds the ledger's hourly work to a pipeline: old events go, and no due time is left unannounced.
func QueueChores(batch *pgx.Batch) {
	batch.Queue(`SELECT tingting.publish_events()`)
	// A position is a time, in tenths of a microsecond.
	batch.Queue(`
		WITH old AS (SELECT ARRAY(SELECT snapshot_id FROM tingting.events WHERE position < $1::bigint ORDER BY position LIMIT 200000) AS ids),
		     pruned AS (DELETE FROM tingting.events WHERE snapshot_id = ANY ((SELECT ids FROM old)::bigint[]))
		DELETE FROM tingting.snapshots WHERE id = ANY ((SELECT ids FROM old)::bigint[])`, time.Now().Add(-KeepEvents).UnixMicro()*10)
	batch.Queue(`SELECT tingting.add_task('` + kindDue + `', '{}') WHERE EXISTS (SELECT ` + hasComeDue + `)`)
}
