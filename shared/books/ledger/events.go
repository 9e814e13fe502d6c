package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

// The types of event, besides "order." and a status, and the shop's own.
const (
	OrderCreated           = "order.created"
	OrderUpdated           = "order.updated"
	OrderSettled           = "order.settled"
	OrderDue               = "order.due"
	TransactionReceived    = "transaction.received"
	TransactionNeedsReview = "transaction.needs_review"
	TransactionUpdated     = "transaction.updated"
	// CustomPrefix starts the type of each of the shop's own events.
	CustomPrefix = "custom."
)

// EventTypes returns every type but the shop's own.
func EventTypes() []string {
	types := []string{OrderCreated, OrderUpdated, OrderSettled, OrderDue, TransactionReceived, TransactionNeedsReview, TransactionUpdated}
	for _, status := range OrderStatuses {
		types = append(types, "order."+string(status))
	}
	return types
}

// IsEventType reports whether an event can have this type.
func IsEventType(name string) bool {
	return slices.Contains(EventTypes(), name) || strings.HasPrefix(name, CustomPrefix) && name != CustomPrefix
}

// Origin says what brought an event about.
type Origin string

const (
	Live     Origin = "live"
	Backfill Origin = "backfill"
	Import   Origin = "import"
)

// KeepEvents is how long events, and the idempotency keys of the shop's own, are kept.
const KeepEvents = 30 * 24 * time.Hour

// KindDispatch is the task that hands new events to their consumers. Its payload is the ids of their rows.
const KindDispatch = "events.dispatch"

// Event is something that happened in the books.
type Event struct {
	ID        string          `json:"id"`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Origin    Origin          `json:"origin"`
	Data      json.RawMessage `json:"data"`

	// Order and Transaction are Data, and what belongs with it in the same commit. Either may be nil.
	Order       *Order       `json:"-"`
	Transaction *Transaction `json:"-"`
	// RunRules is true for a live event, and for a backfill or import that asked for it.
	RunRules bool `json:"-"`
	// Again marks the first event of a transaction that the matching has decided
	// anew, or of an order that is paid in full for a second time.
	Again bool `json:"-"`

	cursor int64
}

// storedEvents is a row of tingting.events.
type storedEvents struct {
	eventRow
	Prefix   string    `json:"prefix"`
	Position int64     `json:"position"`
	At       time.Time `json:"at"`
}

const selectEvents = `
	SELECT to_json(x) FROM (SELECT tingting.event_id(e) AS prefix, position, at, types, origin, run_rules, again, cause_id, data FROM tingting.events e `

// typesPerRow is more than a row can have. A cursor is a row's position times this, plus the type's place in the row.
const typesPerRow = 10

// open turns a row into its events, with what follows from today's settings added.
func (l *Ledger) open(row storedEvents) ([]Event, error) {
	shared := Event{Timestamp: row.At.UTC(), Origin: row.Origin, Data: row.Data, RunRules: row.RunRules}
	var err error
	switch subject, _, _ := strings.Cut(row.Types[len(row.Types)-1], "."); subject {
	case "order":
		var order Order
		err = json.Unmarshal(row.Data, &order)
		order = l.Show(order)
		shared.Order, shared.Data = &order, json.RawMessage(encode(order))
		if i := slices.IndexFunc(order.Transactions, func(t Transaction) bool { return t.ID == row.CauseID }); i >= 0 {
			shared.Transaction = &order.Transactions[i]
		}
	case "transaction":
		err = json.Unmarshal(row.Data, &shared.Transaction)
	}
	cause := sync.OnceValue(func() json.RawMessage { return json.RawMessage(encode(shared.Transaction)) })
	events := slices.Repeat([]Event{shared}, len(row.Types))
	for i, name := range row.Types {
		events[i].ID, events[i].Type, events[i].cursor = row.Prefix+strconv.Itoa(i), name, row.Position*typesPerRow+int64(i)
		if shared.Order != nil && strings.HasPrefix(name, "transaction.") {
			events[i].Data = cause()
		}
	}
	events[0].Again = row.Again
	return events, err
}

func (l *Ledger) openAll(rows []storedEvents) (events []Event, err error) {
	for _, row := range rows {
		opened, err := l.open(row)
		if err != nil {
			return nil, fmt.Errorf("read the event %s0: %w", row.Prefix, err)
		}
		events = append(events, opened...)
	}
	return events, nil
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
	var rows []storedEvents
	batch := &pgx.Batch{}
	batch.Queue(`SELECT tingting.publish_events()`)
	store.QueueJSON(batch, func(row storedEvents) { rows = append(rows, row) }, selectEvents+`
		WHERE position >= $1::bigint AND (coalesce(cardinality($2::text[]), 0) = 0 OR types && $2) ORDER BY position LIMIT $3) x`,
		f.After/typesPerRow, f.Types, f.Limit+1)
	if err := l.db.SendBatch(ctx, batch).Close(); err != nil {
		return nil, 0, err
	}
	events, err = l.openAll(rows)
	events = slices.DeleteFunc(events, func(e Event) bool {
		return e.cursor <= f.After || len(f.Types) > 0 && !slices.Contains(f.Types, e.Type)
	})
	if len(events) == 0 {
		return []Event{}, f.After, err
	}
	events = events[:min(len(events), f.Limit)]
	return events, events[len(events)-1].cursor, err
}

var eventID = regexp.MustCompile(`^evt_[0-9a-f]+_([0-9]{1,18})_[0-9]$`)

// Event returns one event.
func (l *Ledger) Event(ctx context.Context, id string) (Event, error) {
	row := int64(math.MinInt64)
	if parts := eventID.FindStringSubmatch(id); parts != nil {
		row, _ = strconv.ParseInt(parts[1], 10, 64) // the pattern allows only digits
	}
	batch := &pgx.Batch{}
	opened := l.QueueEvents(batch, row)
	if err := l.db.SendBatch(ctx, batch).Close(); err != nil {
		return Event{}, err
	}
	events, err := opened()
	if err != nil {
		return Event{}, err
	}
	if i := slices.IndexFunc(events, func(e Event) bool { return e.ID == id }); i >= 0 {
		return events[i], nil
	}
	return Event{}, fault.NotFound("unknown_event", "there is no event %q; events are kept for 30 days", plain.Cut(plain.Line(id), 60))
}

// QueueEvents adds to a pipeline the reading of the rows that dispatch tasks
// name. After it has run, the function returns their events, oldest first.
func (l *Ledger) QueueEvents(batch *pgx.Batch, ids ...int64) func() ([]Event, error) {
	var rows []storedEvents
	store.QueueJSON(batch, func(row storedEvents) { rows = append(rows, row) }, selectEvents+`WHERE id = ANY ($1::bigint[]) ORDER BY id) x`, ids)
	return func() ([]Event, error) {
		events, err := l.openAll(rows)
		linkOrders(events)
		return events, err
	}
}

// linkOrders gives a transaction's events its first order, as the same commit left it.
func linkOrders(events []Event) {
	following := map[string]*Order{}
	for i, e := range slices.Backward(events) {
		if e.Order != nil {
			following[e.Order.Code] = e.Order
		} else if e.Transaction != nil && e.Transaction.OrderCode != nil {
			events[i].Order = following[*e.Transaction.OrderCode]
		}
	}
}

// QueueChores adds the ledger's hourly work to a pipeline: old events go, and no due time is left unannounced.
func QueueChores(batch *pgx.Batch) {
	batch.Queue(`SELECT tingting.publish_events()`)
	batch.Queue(`
		DELETE FROM tingting.events WHERE id = ANY (ARRAY(
			SELECT id FROM tingting.events WHERE position < $1::bigint ORDER BY position LIMIT 50000))`, time.Now().Add(-KeepEvents).UnixMicro())
	batch.Queue(`INSERT INTO tingting.task_queue (kind, payload) SELECT '` + KindDue + `', '{}' WHERE EXISTS (SELECT ` + hasComeDue + `)`)
}
