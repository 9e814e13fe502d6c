package ledger_test

import (
	"cmp"
	cryptorand "crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// mirror follows the feed in small pages while others write, and keeps what it says.
type mirror struct {
	*bookstest.Shop
	stop    func()
	after   int64
	ids     []string
	objects map[string]string // the JSON of each order and transaction
}

func follow(s *bookstest.Shop) *mirror {
	m := &mirror{Shop: s, objects: map[string]string{}}
	var stopped atomic.Bool
	var reading sync.WaitGroup
	reading.Go(func() {
		for !stopped.Load() {
			if !m.read() {
				time.Sleep(5 * time.Millisecond)
			}
		}
	})
	m.stop = func() { stopped.Store(true); reading.Wait() }
	return m
}

func (m *mirror) read() (more bool) {
	events, next, err := m.Events(m.T.Context(), ledger.EventFilter{After: m.after, Limit: 7})
	m.Check(err)
	for _, e := range events {
		switch m.ids = append(m.ids, e.ID); e.Type {
		case ledger.OrderCreated, ledger.OrderUpdated:
			m.objects[e.Order.Code] = string(e.Data())
		case ledger.TransactionUpdated:
			m.objects[fmt.Sprint(e.Transaction.ID)] = string(e.Data())
		}
	}
	m.after = next
	return len(events) > 0
}

// check reads to the end, and compares the mirror with the books.
func (m *mirror) check() {
	m.T.Helper()
	m.stop()
	for m.read() {
	}
	stored := m.PG.Strings(m.T, `
		SELECT 'evt_' || coalesce(replace(lasting_id::text, '-', ''), format('%s_%s_%s', to_hex((extract(epoch FROM at) * 1e6)::bigint), id, number))
		FROM tingting.events JOIN tingting.snapshots ON id = snapshot_id`)
	m.Want("the events that were read", slices.Sorted(slices.Values(m.ids)), slices.Sorted(slices.Values(stored))...)
	same := func(key string, object []byte) {
		if m.objects[key] != string(object) {
			m.T.Errorf("the mirror has %s\n and the books %s", m.objects[key], object)
		}
	}
	orders, _, err := find.Orders(m.T.Context(), m.Ledger, find.OrderFilter{Limit: 1000})
	m.Check(err)
	for _, order := range orders {
		object, _ := json.Marshal(order)
		same(order.Code, object)
	}
	money, _, err := find.Transactions(m.T.Context(), m.Ledger, find.Filter{}, find.Page{Limit: 1000})
	m.Check(err)
	for _, t := range money {
		object, _ := json.Marshal(t)
		same(fmt.Sprint(t.ID), object)
	}
}

func TestAnEventOfALongTransactionIsNotSkippedAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	slow, err := s.PG.DB.Begin(ctx)
	s.Check(err)
	var id string
	s.Check(slow.QueryRow(ctx, `SELECT tingting.emit('custom.booked', '{"room": 7}', 'booking:1')`).Scan(&id))

	s.Bill("DH1", 500)
	first, next, err := s.Events(ctx, ledger.EventFilter{Limit: 10})
	s.Check(err)
	if _, same, _ := s.Events(ctx, ledger.EventFilter{After: next, Limit: 10}); len(first) != 1 || same != next {
		t.Errorf("got %+v, and the cursor moved from %d to %d", first, next, same)
	}

	s.Check(slow.Commit(ctx))
	late, _, err := s.Events(ctx, ledger.EventFilter{After: next, Limit: 10})
	if err != nil || len(late) != 1 || late[0].ID != id || string(late[0].Data()) != `{"room": 7}` {
		t.Errorf("got %+v, %v; want %s", late, err, id)
	}
}

func TestTheShopsOwnEventIsCheckedAndStoredOnce(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	emit := func(kind, data, key string) (ledger.Event, bool, error) {
		return s.Emit(t.Context(), ledger.CustomEvent{Type: kind, Data: json.RawMessage(data), Key: key})
	}
	first, created, _ := emit("custom.low", `{"a":1,"b":2}`, "k")
	if again, repeated, err := emit("custom.low", `{"b": 2, "a": 1}`, "k"); err != nil || !created || repeated || again.ID != first.ID {
		t.Errorf("got %+v, then %+v, %v", first, again, err)
	}
	for _, c := range [][4]string{
		{"custom.low", `{"a":2}`, "k", "idempotency_key_reused"},
		{"order.paid", `{}`, "", "invalid_type"},
		{"custom.", `{}`, "", "invalid_type"},
		{"custom.low", `[1]`, "", "invalid_data"},
		{"custom.low", `{"a":"\u0000"}`, "", "invalid_data"},
		{"custom.low", `{"a":"` + strings.Repeat("x", 70_000) + `"}`, "", "invalid_data"},
		{"custom.low", `{}`, strings.Repeat("k", 201), "invalid_idempotency_key"},
	} {
		_, _, err := emit(c[0], c[1], c[2])
		wantFault(t, c[3], err)
	}
	s.Want("events", s.Feed(), "custom.low")
}

func TestEmitNeedsOnlyItsOwnGrant(t *testing.T) {
	t.Parallel()
	root := pgtest.New(t).Superuser(t)
	role := "shop_" + strings.ToLower(cryptorand.Text())
	as := func(statements string) error {
		return root.DB.Tx(t.Context(), func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), `CREATE ROLE `+role+`; GRANT USAGE ON SCHEMA tingting TO `+role+`; `+statements)
			return cmp.Or(err, errors.New("done, and rolled back"))
		})
	}
	grant, become := `GRANT EXECUTE ON FUNCTION tingting.emit TO `+role+`; `, `SET LOCAL ROLE `+role+`; `
	for statements, want := range map[string]string{
		become + `SELECT tingting.emit('custom.a', '{}')`:         "permission denied",
		grant + become + `SELECT tingting.emit('custom.a', '{}')`: "done",
		grant + become + `SELECT * FROM tingting.events`:          "permission denied",
	} {
		if err := as(statements); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", statements, err)
		}
	}
}

func TestAFilteredFeedPagesThroughOnlyItsTypes(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	for i := range 3 {
		s.Enter(s.Bill(fmt.Sprint("DH", i), 500).Code, ledger.Cash, 500)
	}
	var got []string
	for after := int64(0); ; {
		events, next, err := s.Events(t.Context(), ledger.EventFilter{After: after, Types: []string{"order.paid", ledger.OrderSettled}, Limit: 1})
		if s.Check(err); len(events) == 0 {
			break
		}
		got, after = append(got, events[0].Type+" "+events[0].Order.PayURL[len("https://shop.example/pay/"):]), next
	}
	s.Want("events", got, "order.paid DH0", "order.settled DH0", "order.paid DH1", "order.settled DH1", "order.paid DH2", "order.settled DH2")
}

func TestEventsGoAfterThirtyDays(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	s.PG.Exec(t, `UPDATE tingting.events SET position = position - (32 - snapshot_id) * 86400e7 + 3600e7`)
	batch := &pgx.Batch{}
	ledger.QueueChores(batch)
	s.Check(s.PG.DB.SendBatch(t.Context(), batch).Close())
	s.Want("kept", s.PG.Strings(t, `SELECT data ->> 'code' FROM tingting.events FULL JOIN tingting.snapshots ON id = snapshot_id`), "DH2")
}

func TestOrderDueComesOnceForEachDueTime(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	tomorrow := time.Now().Add(bank.Day).Format(time.RFC3339)
	for i, due := range []string{tomorrow, tomorrow, "2020-01-01", ""} {
		s.NewOrder(ledger.NewOrder{Reference: fmt.Sprint(i), Code: fmt.Sprint("DH", i), Amount: 500, DueAt: due})
	}
	_, err := s.ChangeOrder(t.Context(), lan, "DH1", 0, ledger.Change{DueAt: ledger.DueAt(time.Now().Add(3 * bank.Day))})
	s.Check(err)
	for _, want := range [][]string{{"DH0"}, {"DH0", "DH1"}, {"DH0", "DH1"}} {
		s.PG.Exec(t, `UPDATE tingting.orders SET due_at = due_at - interval '2 days'`)
		s.PG.Exec(t, `UPDATE tingting.task_queue SET run_at = run_at - interval '2 days'`)
		s.Drain()
		s.Want("due", s.PG.Strings(t, `SELECT data ->> 'code' FROM tingting.events JOIN tingting.snapshots ON id = snapshot_id WHERE type = 'order.due' ORDER BY id`), want...)
	}
}
