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
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/queue"
)

func TestAnOrderArrivesTakesADepositAndIsMarkedPaidOnce(t *testing.T) {
	s := newShop(t)
	placed := time.Now().Add(-time.Hour).Truncate(time.Second)
	id := s.checkout(standin.WooOrder{ID: 77, Total: "700000.00", Item: "Áo & khăn", FirstName: "Mai", LastName: "Nguyễn", Phone: "090 000-0001", Created: placed})
	order := s.here(id)
	if order.Reference != "woo-77" || order.Amount != 700_000 || order.Title != "#77: Áo & khăn" || !order.PlacedAt.Equal(placed) ||
		order.Customer != (ledger.Customer{Name: "Mai Nguyễn", Phone: "0900000001"}) || order.Version != 1 {
		t.Fatalf("got %+v", order)
	}

	s.pay(id, 300_000)
	s.settle()
	s.expect(id, ledger.OrderPartial, "on-hold", 0)
	s.pay(id, 400_000)
	s.settle()
	s.sweep()
	s.expect(id, ledger.OrderPaid, "processing", 1)
	s.expectNotes(id, order.Code+": received 300.000đ; 400.000đ is still owed.")

	// Staff may hold a paid order back, and that is theirs to undo.
	s.woo.SetStatus(id, "on-hold")
	s.settle()
	s.expect(id, ledger.OrderPaid, "on-hold", 1)
	s.expectTold()
}

func TestOnlyAnOrderThatAwaitsATransferComes(t *testing.T) {
	s := newShop(t)
	for _, o := range []standin.WooOrder{
		{Method: "cod", Status: "processing"}, {Method: "momo", Status: "pending"}, {Status: "checkout-draft"},
		{Status: "completed"}, {Status: "cancelled"}, {Total: "0"}, {Currency: "USD", Total: "12.00"}, {Total: "1000.50"},
	} {
		s.woo.Checkout(o)
	}
	sloppy := s.checkout(standin.WooOrder{Phone: "gọi sau 5h", Email: "mai@", FirstName: strings.Repeat("ệ", 300), Item: strings.Repeat("x", 300)})
	s.sweep()
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders`); n != 1 || s.here(sloppy).Amount != 350_000 {
		t.Errorf("%d orders came", n)
	}
	s.expectTold(`the currency is "USD"`, "is fractional")

	s.woo.SetTotal(sloppy-1, 1001)
	s.settle()
	s.expect(sloppy-1, ledger.OrderPending, "on-hold", 0)
}

func TestALostReplyRepeatsNeitherTheNoteNorTheMark(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.woo.LoseReply(http.MethodPost)
	s.pay(id, 100_000)
	s.settle()
	s.woo.LoseReply(http.MethodPost)
	s.pay(id, 250_000)
	s.settle()
	s.expect(id, ledger.OrderPaid, "processing", 1)
	s.expectNotes(id, "250.000đ is still owed.")
	if left := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE lane = 'woo'`); left != 0 {
		t.Errorf("%d tasks are left", left)
	}
}

func TestARaisedTotalIsReadBeforeTheOrderIsMarkedPaid(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.woo.SetTotal(id, 380_000)
	s.woo.TakeDue()
	s.pay(id, 350_000)
	s.settle()
	s.sweep()
	s.expect(id, ledger.OrderPartial, "on-hold", 0)
	s.expectTold("350.000đ received of 380.000đ\nThe customer has paid its earlier total")

	s.woo.SetTotal(id, 340_000)
	s.settle()
	s.expect(id, ledger.OrderOverpaid, "processing", 1)
	s.expectNotes(id, "30.000đ is still owed.", "10.000đ too much.")
}

func TestWhatStaffChangeHereStaysUntilTheShopChangesIt(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{Phone: "0900000001"})
	_, err := s.app.Ledger.ChangeOrder(t.Context(), ledger.ByConsole, s.here(id).Code, 0,
		ledger.Change{Amount: new(int64(340_000)), Customer: ledger.CustomerChange{Phone: new("0900000002")}})
	s.must(err)
	s.pay(id, 340_000)
	s.settle()
	s.expect(id, ledger.OrderPaid, "processing", 1)
	s.expectNotes(id, "received 340.000đ, in full.")
	if got := s.here(id).Customer.Phone; got != "0900000002" {
		t.Errorf("the correction became %s", got)
	}
	s.woo.Edit(id, func(o *standin.WooOrder) { o.Phone = "0900000003" })
	s.settle()
	if got := s.here(id); got.Customer.Phone != "0900000003" || got.Amount != 340_000 {
		t.Errorf("got %+v", got)
	}
}

func TestAnOrderEndsAndComesBackWithTheShops(t *testing.T) {
	s := newShop(t)
	status := func(to string) func(int64) { return func(id int64) { s.woo.SetStatus(id, to) } }
	method := func(to string) func(int64) {
		return func(id int64) { s.woo.Edit(id, func(o *standin.WooOrder) { o.Method = to }) }
	}
	for _, c := range []struct{ end, restore func(int64) }{
		{status("cancelled"), status("on-hold")}, {status("refunded"), status("pending")}, {s.woo.Trash, s.woo.Restore}, {method("cod"), method("bacs")},
		{func(id int64) { s.woo.SetTotal(id, 0) }, status("on-hold")},
	} {
		id := s.checkout(standin.WooOrder{})
		code := s.here(id).Code
		c.end(id)
		s.settle()
		s.expect(id, ledger.OrderCancelled, s.woo.Order(id).Status, 0)
		s.woo.SetTotal(id, 400_000)
		c.restore(id)
		s.settle()
		if got := s.here(id); got.Code != code || got.Owed != 400_000 {
			t.Errorf("it came back as %+v", got)
		}
	}
	s.expectTold()
}

func TestClearingOutASaleDoesNotCancelIt(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.pay(id, 350_000)
	s.settle()
	s.woo.Trash(id)
	s.settle()
	s.woo.Delete(id)
	s.must(queue.Add(t.Context(), s.app.DB, woocommerce.Sync(id)...))
	s.settle()
	s.expect(id, ledger.OrderPaid, "", 0)
	s.expectTold()
}

func TestAnOrderCancelledThereIsNeverReopenedAndTheTeamIsToldOnce(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.woo.SetStatus(id, "cancelled")
	late := s.woo.TakeDue()
	s.pay(id, 350_000)
	s.settle()
	s.woo.Send(t.Context(), slices.Repeat(late, 2)...)
	s.sweep()
	s.expect(id, ledger.OrderCancelled, "cancelled", 0)
	s.expectTold("350.000đ received of 350.000đ\nIt is cancelled in WooCommerce")
	s.expectNotes(id, "for an order that is cancelled.")

	s.woo.SetStatus(id, "on-hold")
	s.settle()
	s.expect(id, ledger.OrderPaid, "processing", 1)
}

func TestKeepingACancelledOrdersMoneyEndsItsTrouble(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.pay(id, 100_000)
	s.woo.SetStatus(id, "cancelled")
	s.settle()
	troubled := func() int64 { return s.PG.Int(t, `SELECT count(*) FROM tingting.woo_orders WHERE trouble <> ''`) }
	before := troubled()
	_, err := s.app.Ledger.KeepMoney(t.Context(), ledger.ByConsole, s.here(id).Code, 0)
	s.must(err)
	if s.settle(); before != 1 || troubled() != 0 {
		t.Errorf("%d orders waited for a person, and now %d do", before, troubled())
	}
}

func TestACancellationJustBeforeTheMarkIsSeen(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.pay(id, 350_000)
	s.woo.AfterNextRequest(func() { s.woo.SetStatus(id, "cancelled") })
	s.settle()
	s.expect(id, ledger.OrderCancelled, "cancelled", 0)
}

func TestAnOrderThatStaffMarkedPaidThereBooksNoMoney(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.woo.SetStatus(id, "processing")
	s.settle()
	s.woo.SetStatus(id, "completed")
	s.settle()
	s.expect(id, ledger.OrderPending, "completed", 0)
	s.expectTold("WooCommerce has it as paid")

	s.pay(id, 350_000)
	s.settle()
	s.expect(id, ledger.OrderPaid, "completed", 0)
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.woo_orders WHERE trouble <> '' OR open`); n != 0 {
		t.Error("the order still waits for a person")
	}
}

func TestWhatWeMayNotChangeThereIsLeftToTheTeam(t *testing.T) {
	s := newShop(t)
	cancelled, custom := s.checkout(standin.WooOrder{}), s.checkout(standin.WooOrder{})
	_, err := s.app.Ledger.CancelOrder(t.Context(), ledger.ByConsole, s.here(cancelled).Code, 0)
	s.must(err)
	s.settle()
	s.woo.SetTotal(cancelled, 1000)
	s.woo.SetStatus(custom, "packing")
	s.pay(custom, 350_000)
	s.settle()
	s.expect(cancelled, ledger.OrderCancelled, "on-hold", 0)
	s.expect(custom, ledger.OrderPaid, "packing", 0)
	s.expectTold("It is cancelled in Tingting", "could not be marked paid")
	s.expectNotes(custom, "received 350.000đ, in full.")
}

func TestAnIDThatIsUsedAgainDoesNotInheritThePayment(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.pay(id, 350_000)
	s.settle()
	s.woo.Checkout(standin.WooOrder{ID: id})
	if reply := s.get(s.woo.PayLink(id)); reply.Status != http.StatusConflict {
		t.Errorf("the new buyer got HTTP %d", reply.Status)
	}
	s.settle()
	s.expect(id, ledger.OrderPaid, "on-hold", 0)
	s.expectTold("already belongs to another order")

	s.woo.SetStatus(id, "cancelled")
	s.settle()
	s.expect(id, ledger.OrderPaid, "cancelled", 0)
}

func TestAKeyThatCannotWriteKeepsThePaymentUntilItCan(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	s.woo.SetHost(standin.WooHost{ReadOnlyKey: true})
	s.pay(id, 350_000)
	s.drainUntil("the lane is blocked", `SELECT count(*) FROM tingting.task_lanes WHERE problem LIKE '%Read/Write%'`)
	s.woo.SetHost(standin.WooHost{})
	s.skipWaits()
	s.settle()
	s.expect(id, ledger.OrderPaid, "processing", 1)
}

func TestAShopThatStopsAnsweringCostsOneAttemptAndLosesNothing(t *testing.T) {
	s := newShop(t)
	ids := []int64{s.checkout(standin.WooOrder{}), s.checkout(standin.WooOrder{}), s.woo.Checkout(standin.WooOrder{})}
	var tasks []queue.Task
	for _, id := range ids {
		tasks = append(tasks, queue.Task{Payload: fmt.Appendf(nil, `{"order":%d}`, id)})
	}
	s.pay(ids[0], 350_000)
	s.pay(ids[1], 350_000)
	s.must(s.app.Ledger.MatchPending(t.Context()))

	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	s.woo.AfterNextRequest(func() { s.woo.FailAlways(standin.Mishap{Reset: true}) })
	outcomes := s.app.Woo().Handler().Work(ctx, tasks)
	if unstarted := (queue.Outcome{}); outcomes[0] == unstarted || outcomes[0] == queue.Done() || outcomes[1] != unstarted || outcomes[2] != queue.Done() {
		t.Errorf("got %v", outcomes)
	}
	s.expect(ids[2], ledger.OrderPending, "on-hold", 0)

	s.woo.Recover()
	s.settle()
	s.expect(ids[0], ledger.OrderPaid, "processing", 1)
	s.expect(ids[1], ledger.OrderPaid, "processing", 1)
	s.expectTold()
}
