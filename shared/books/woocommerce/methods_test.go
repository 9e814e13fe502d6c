package woocommerce_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
)

func collecting(methods string) func(*rig.Rig) {
	return func(r *rig.Rig) { r.Settings["TINGTING_WOO_METHODS"] = methods }
}

// collect starts the product again with other methods. Webhooks still reach the first, which only queues them.
func (s *shop) collect(methods string) {
	collecting(methods)(s.Rig)
	s.app = s.App(s.t, app.Host{})
}

func TestAHostThatRefusesPUTStillHasItsOrdersMarkedAndItsWebhooksMended(t *testing.T) {
	s := newShop(t)
	s.woo.SetHost(standin.WooHost{Refuses: http.MethodPut})
	s.woo.SetWebhookStatus("order.updated", "disabled")
	_, err := s.app.Woo().SetUp(t.Context())
	s.must(err)
	id := s.checkout(standin.WooOrder{})
	s.pay(id, 350_000)
	s.settle()
	s.expect(id, ledger.OrderPaid, "processing", 1)
}

func TestPayingACashOnDeliveryOrderLeavesItsStatusAlone(t *testing.T) {
	s := newShop(t, collecting("bacs, COD"))
	for _, status := range []string{"processing", "on-hold", "shipping"} {
		id := s.checkout(standin.WooOrder{Method: "cod", Status: "processing"})
		s.woo.SetStatus(id, status)
		s.pay(id, 100_000)
		s.settle()
		s.pay(id, 250_000)
		s.settle()
		s.expect(id, ledger.OrderPaid, status, 0)
		s.woo.SetStatus(id, "completed")
		s.settle()
		s.expectNotes(id, "250.000đ is still owed.", "Collect nothing on delivery.")
	}
	s.expectTold()

	delivered := s.checkout(standin.WooOrder{Method: "cod", Status: "processing"})
	s.woo.SetStatus(delivered, "completed")
	s.settle()
	s.expectTold("When the courier pays")
	s.pay(delivered, 350_000)
	s.settle()
	s.expect(delivered, ledger.OrderPaid, "completed", 0)
}

func TestTickingAMethodFetchesItsRecentOrdersAndUntickingCancelsNone(t *testing.T) {
	s := newShop(t)
	waiting := s.checkout(standin.WooOrder{Method: "sepay"})
	s.woo.Advance(time.Hour)
	s.sweep()
	s.expect(waiting, "", "on-hold", 0)

	s.collect("sepay")
	s.sweep()
	s.expect(waiting, ledger.OrderPending, "on-hold", 0)
	s.expect(s.checkout(standin.WooOrder{}), "", "on-hold", 0)

	s.collect("bacs")
	s.woo.SetTotal(waiting, 400_000)
	s.settle()
	s.pay(waiting, 400_000)
	s.settle()
	s.expect(waiting, ledger.OrderPaid, "processing", 1)
}
