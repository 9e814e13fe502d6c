package woocommerce_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/woocommerce"
)

// shop is the product, in English, beside a WooCommerce whose webhooks are set
// up. Nothing runs by itself: a test sends, drains and sweeps.
type shop struct {
	*rig.Rig
	t        *testing.T
	app      *app.App
	woo      *standin.Woo
	payments int64
}

func newShop(t *testing.T, changes ...func(*rig.Rig)) *shop {
	t.Helper()
	t.Parallel()
	s := &shop{Rig: rig.New(t, pgtest.New(t)), t: t}
	s.woo = s.AddWoo()
	server := httptest.NewUnstartedServer(nil)
	s.URL = "http://" + server.Listener.Addr().String()
	s.Settings["TINGTING_PUBLIC_URL"], s.Settings["TINGTING_LANGUAGE"] = s.URL, "en"
	without(s.Rig, "FORWARD_", "SEPAY_API_TOKEN", "CASSO_API_KEY")
	for _, change := range changes {
		change(s.Rig)
	}
	s.app = s.App(t, app.Host{})
	server.Config.Handler = s.app.Handler()
	server.Start()
	t.Cleanup(server.Close)
	_, err := s.app.Woo().SetUp(t.Context())
	s.must(err)
	return s
}

func without(r *rig.Rig, prefixes ...string) {
	for name := range r.Settings {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, "TINGTING_"+prefix) }) {
			delete(r.Settings, name)
		}
	}
}

func noTelegram(r *rig.Rig) { without(r, "TELEGRAM_") }

// down asks for a long wait, so that a drain does not stay for the retries.
var down = standin.Mishap{Status: http.StatusServiceUnavailable, RetryAfter: 3600}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// drain works all but the notices, which Telegram would pace, and which told reads from the queue.
func (s *shop) drain() {
	s.t.Helper()
	s.replay()
	s.PG.Exec(s.t, `INSERT INTO tingting.task_lanes (kind, closed_until) VALUES ('telegram.send', now() + interval '1 day')
		ON CONFLICT (kind) DO UPDATE SET closed_until = excluded.closed_until`)
	_, err := s.app.Drainer.Drain(s.t.Context())
	s.must(err)
}

// replay stores the webhooks that a slow database has left in the spool.
func (s *shop) replay() {
	s.t.Helper()
	_, err := s.app.ReplaySpool(s.t.Context())
	s.must(err)
}

// skipWaits is the passing of every pause and backoff of the shop's tasks.
func (s *shop) skipWaits() {
	s.PG.Exec(s.t, `UPDATE tingting.task_lanes SET closed_until = now() WHERE kind = $1`, woocommerce.Lane)
	s.PG.Exec(s.t, `UPDATE tingting.task_queue SET run_at = now() WHERE status = 'pending' AND lane = $1`, woocommerce.Lane)
}

func (s *shop) sweep() {
	s.t.Helper()
	s.must(s.app.Sweep(s.t.Context()))
	s.drain()
}

// settle lets both sides work until neither has more to say. An echo loop would not end.
func (s *shop) settle() {
	s.t.Helper()
	for range 4 {
		s.drain()
		due := s.woo.TakeDue()
		if len(due) == 0 {
			return
		}
		if failed := s.woo.Send(s.t.Context(), due...); failed > 0 {
			s.t.Fatalf("%d webhooks failed", failed)
		}
	}
	s.t.Fatal("the two sides go on answering each other")
}

// checkout places an order that has reached us.
func (s *shop) checkout(order standin.WooOrder) int64 {
	s.t.Helper()
	id := s.woo.Checkout(order)
	s.settle()
	return id
}

// here returns our order, or the zero order if there is none.
func (s *shop) here(id int64) ledger.Order {
	s.t.Helper()
	found, err := s.app.Ledger.OrdersByReference(s.t.Context(), woocommerce.Reference(id))
	s.must(err)
	return append(found, ledger.Order{})[0]
}

// pay delivers a transfer that names the order, and drains nothing.
func (s *shop) pay(id, amount int64) {
	s.t.Helper()
	s.payments++
	s.Pay(s.t, standin.Payment{ID: s.payments, Amount: amount, Memo: s.here(id).Code})
	s.replay()
}

func (s *shop) expect(id int64, here ledger.OrderStatus, there string, updates int) {
	s.t.Helper()
	if ours, theirs := s.here(id), s.woo.Order(id); ours.Status != here || theirs.Status != there || theirs.Updates != updates {
		s.t.Fatalf("order %d is %q here and %q there after %d updates; want %q, %q, %d", id, ours.Status, theirs.Status, theirs.Updates, here, there, updates)
	}
}

// expectNotes checks an order's notes in the shop, each by its end.
func (s *shop) expectNotes(id int64, ends ...string) {
	s.t.Helper()
	if notes := s.woo.Order(id).Notes; !slices.EqualFunc(notes, ends, strings.HasSuffix) {
		s.t.Errorf("the notes are %q, want %q", notes, ends)
	}
}

// expectTold checks every notice about WooCommerce so far, each by a part of it.
func (s *shop) expectTold(parts ...string) {
	s.t.Helper()
	told := s.PG.Strings(s.t, `SELECT payload ->> 'text' FROM tingting.task_queue WHERE payload ->> 'text' LIKE '%WooCommerce%' ORDER BY id`)
	if !slices.EqualFunc(told, parts, strings.Contains) {
		s.t.Errorf("the team was told %q, want %q", told, parts)
	}
}

// problems returns the text of the alerts about WooCommerce, by key.
func (s *shop) problems() map[string]string {
	s.t.Helper()
	status, err := s.app.Alerts.Status(s.t.Context())
	s.must(err)
	problems := map[string]string{}
	for _, p := range status.Problems {
		if key, ours := strings.CutPrefix(p.Key, "woocommerce:"); ours {
			problems[key] = p.Text
		}
	}
	return problems
}

func (s *shop) get(path string) outbound.Reply {
	s.t.Helper()
	return s.CallWith(s.t, "", http.MethodGet, path, "")
}

// drainUntil runs a drainer until a count in SQL is above zero.
func (s *shop) drainUntil(what, count string) {
	s.t.Helper()
	ctx, stop := context.WithCancel(s.t.Context())
	var drainer sync.WaitGroup
	defer drainer.Wait()
	defer stop()
	drainer.Go(func() { s.app.Drainer.Serve(ctx) })
	pgtest.Eventually(s.t, what, func() bool { return s.PG.Int(s.t, count) > 0 })
}
