package woocommerce_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// behindLine puts a line between the product and its database.
func behindLine(t *testing.T, wire **line.Line) func(*rig.Rig) {
	return func(r *rig.Rig) {
		*wire = line.Start(t, r.PG.URL, time.Now)
		r.Settings["TINGTING_DATABASE_URL"] = (*wire).URL + "&pool_max_conns=1"
	}
}

func TestThePollFindsWhatLostWebhooksWouldHaveSaid(t *testing.T) {
	s := newShop(t)
	trashed, deleted := s.checkout(standin.WooOrder{}), s.checkout(standin.WooOrder{})
	s.woo.Trash(trashed)
	s.woo.Delete(deleted)
	for range 110 {
		s.woo.Checkout(standin.WooOrder{})
	}
	s.woo.TakeDue()
	before := s.woo.Requests()
	s.sweep()
	s.expect(trashed, ledger.OrderCancelled, "trash", 0)
	if n, calls := s.PG.Int(t, `SELECT count(*) FROM tingting.orders`), s.woo.Requests()-before; n != 112 || calls > 15 {
		t.Errorf("%d orders after %d calls", n, calls)
	}

	// No list shows the deleted one; it is found when it is read again a day later.
	s.expect(deleted, ledger.OrderPending, "", 0)
	s.PG.Exec(t, `UPDATE tingting.woo_orders SET read_at = now() - interval '25 hours' WHERE id = $1`, deleted)
	s.sweep()
	s.expect(deleted, ledger.OrderCancelled, "", 0)
}

func TestTheFirstPollLeavesOldOrdersAlone(t *testing.T) {
	s := newShop(t, noTelegram)
	s.PG.Exec(t, `DELETE FROM tingting.woo_poll`)
	s.woo.Advance(-30 * time.Hour)
	old := s.woo.Checkout(standin.WooOrder{})
	s.woo.Advance(10 * time.Hour)
	recent := s.woo.Checkout(standin.WooOrder{})
	s.woo.Advance(20 * time.Hour)
	s.sweep()
	s.expect(old, "", "on-hold", 0)
	s.expect(recent, ledger.OrderPending, "on-hold", 0)
}

func TestAnAbandonedOrderThatIsSavedAgainStartsNoRule(t *testing.T) {
	s := newShop(t)
	s.woo.Checkout(standin.WooOrder{ID: 1, Created: time.Now().AddDate(-1, 0, 0)})
	s.checkout(standin.WooOrder{ID: 2})
	feed := rig.Decode[struct {
		Events []struct {
			Origin string
			Data   ledger.Order
		}
	}](t, s.Call(t, http.MethodGet, "/v1/events?type=order.created", ""), http.StatusOK)
	origins := map[string]string{}
	for _, event := range feed.Events {
		origins[event.Data.Reference] = event.Origin
	}
	if origins["woo-1"] != "import" || origins["woo-2"] != "live" {
		t.Errorf("got %v", origins)
	}
}

func TestAnIdlePollCostsThreeCallsAndQueuesNothing(t *testing.T) {
	s := newShop(t)
	s.checkout(standin.WooOrder{})
	s.woo.Advance(time.Hour)
	s.sweep()
	s.woo.Advance(time.Hour)
	before := s.woo.Requests()
	polled, err := s.app.Woo().Poll(t.Context())
	if calls := s.woo.Requests() - before; err != nil || polled.Failure != nil || polled.Queued != 0 || calls != 3 {
		t.Errorf("%+v, %v after %d calls", polled, err, calls)
	}
}

func TestABatchCostsTheSameRoundTripsHoweverManyOrdersItHas(t *testing.T) {
	var wire *line.Line
	s := newShop(t, noTelegram, behindLine(t, &wire))
	handler := s.app.Woo().Handler()
	trips := func(orders int) (poll, batch int) {
		var tasks []queue.Task
		for range orders {
			tasks = append(tasks, queue.Task{Payload: fmt.Appendf(nil, `{"order":%d}`, s.woo.Checkout(standin.WooOrder{}))})
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		// The connection is pinged after each idle second, which a busy machine may cause.
		count := func(work func()) int {
			began := time.Now()
			s.must(s.app.DB.Ping(ctx))
			wire.Trips()
			work()
			return len(wire.Trips()) - int(time.Since(began)/time.Second)
		}
		poll = count(func() {
			_, err := s.app.Woo().Poll(ctx)
			s.must(err)
		})
		return poll, count(func() {
			if outcomes := handler.Work(ctx, tasks); slices.ContainsFunc(outcomes, func(o queue.Outcome) bool { return o != queue.Done() }) {
				t.Fatalf("got %v", outcomes)
			}
		})
	}
	for _, orders := range []int{1, handler.Batch} {
		if poll, batch := trips(orders); poll > 2 || batch > 5 {
			t.Errorf("%d orders: %d round trips to poll, %d to make them", orders, poll, batch)
		}
	}
}

func TestAlertsNoticeADisabledWebhookAndAFailingPoll(t *testing.T) {
	s := newShop(t)
	expect := func(key, text string) {
		t.Helper()
		problems := s.problems()
		if !strings.Contains(problems[key], text) || len(problems) != min(len(key), 1) {
			t.Fatalf("the problems are %q, want %q in %q", problems, text, key)
		}
	}
	expect("", "")

	s.woo.SetWebhookStatus("order.updated", "disabled")
	s.sweep()
	expect("webhooks", "order.updated is disabled")
	missed := s.woo.Checkout(standin.WooOrder{})
	s.woo.TakeDue()
	_, err := s.app.Woo().SetUp(t.Context())
	s.must(err)
	s.drain()
	expect("", "")
	s.expect(missed, ledger.OrderPending, "on-hold", 0)

	s.woo.FailAlways(down)
	s.sweep()
	expect("", "")
	s.sweep()
	expect("poll", "HTTP 503")
	s.woo.Recover()
	s.sweep()
	expect("", "")
}

func TestWithoutTelegramAnAlertTellsOfAnOrder(t *testing.T) {
	s := newShop(t, noTelegram)
	id := s.checkout(standin.WooOrder{ID: 55})
	s.woo.SetStatus(id, "processing")
	s.settle()
	if text := s.problems()["orders"]; !strings.Contains(text, "#55: WooCommerce has it as paid") {
		t.Errorf("got %q", text)
	}
	s.expectTold()
}

func TestAWebhookThatTheSnippetCannotFindIsReportedAndMended(t *testing.T) {
	s := newShop(t)
	s.woo.EditWebhooks("order.updated", func(w *standin.WooWebhook) { w.Name = "Thanh toán" })
	s.sweep()
	if said := s.problems()["webhooks"]; !strings.Contains(said, "order.updated is renamed") {
		t.Errorf("the alert is %q", said)
	}
	_, err := s.app.Woo().SetUp(t.Context())
	if s.must(err); len(s.problems()) > 0 {
		t.Errorf("after the repair: %v", s.problems())
	}
}
