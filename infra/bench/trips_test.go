package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
)

// trips counts the round trips of some work, which begins after an idle second.
func (s *shop) trips(t *testing.T, name string, work func()) (n int) {
	rest()
	s.db.explained(t, name, func() {
		s.line.Trips()
		work()
		n = len(s.line.Trips())
	})
	say(t, "%s: %d round trips", name, n)
	return n
}

func (b *bench) webhookTrips(t *testing.T) {
	s := b.newShop(t, near)
	payments, webhook := s.unpaid(t, 2), s.httpFunction(t, "webhook")
	deliver := func(p standin.Payment) func() { return func() { must(t, webhook.pay(p)) } }
	s.trips(t, "a webhook on a new process", deliver(payments[0]))
	worst := max(s.trips(t, "a new webhook", deliver(payments[1])), s.trips(t, "a repeated webhook", deliver(payments[1])))
	s.db.expect(t, 2, "tingting.transactions")
	report(t, "trips_webhook", float64(worst))
}

func (b *bench) readTrips(t *testing.T) {
	s := b.newShop(t, near)
	order, api := s.create(t, s.newOrder()), s.httpFunction(t, "api")
	api.call(t, "GET /v1/orders/"+order.Code, "")
	worst := max(
		s.trips(t, "a pay page's poll", func() { api.call(t, "GET "+strings.TrimPrefix(order.PayURL, api.url)+"/state", "") }),
		s.trips(t, "creating an order", func() { api.call(t, "POST /v1/orders", encode(t, s.newOrder())) }))
	s.db.expect(t, 2, "tingting.orders")
	report(t, "trips_read", float64(worst))
}

func (b *bench) tokenTrips(t *testing.T) {
	s := b.newShop(t, near)
	s.connectZalo(t)
	api := s.httpFunction(t, "api")
	read := func(path string) func() {
		return func() { api.call(t, "GET /v1/zalo/"+oaID+path, "") }
	}
	trips := s.trips(t, "a token read on a new process", read("/token")) + s.trips(t, "a token read", read("/token")) +
		s.trips(t, "a call through the proxy", read("/proxy"+standin.ZaloGetOAPath))
	if report(t, "trips_token", float64(trips)); trips > 0 {
		t.Error("a token read reached the database")
	}
}

// warmDrainer is a drain function that has worked a payment before.
func (s *shop) warmDrainer(t *testing.T) *function {
	drainer := s.function(t, "drain-queue")
	s.record(t, s.unpaid(t, 1)...)
	drainer.invoke("{}")
	return drainer
}

func (b *bench) noticeTrips(t *testing.T) {
	const n = 5
	s := b.newShop(t, near)
	drainer := s.warmDrainer(t)
	told := make(chan int, 1)
	s.Telegram.OnMessage(func(standin.TelegramMessage) { told <- len(s.line.Trips()) })
	counts := sample(n, func() int {
		s.record(t, s.unpaid(t, 1)...)
		s.db.passTelegramsMinute(t)
		s.trips(t, "the drain, from the notice to its end", func() { drainer.invoke("{}") })
		return receive(t, "the notice", told)
	})
	s.expectPaid(t, n+1)
	report(t, "trips_notice", float64(median(t, "until the notice", counts)))
}

func (b *bench) backlogTrips(t *testing.T) {
	s := b.newShop(t, near)
	drainer := s.warmDrainer(t)
	for i, payment := range s.unpaid(t, 900) {
		if s.record(t, payment); i%9 == 0 {
			s.record(t, s.transfer("chuyen tien", payment.Amount))
		}
	}
	invokes := 0
	trips := s.trips(t, "draining 1,000 payments", func() {
		for ; s.db.hasWork(t) && invokes < 20; invokes++ {
			s.db.passTelegramsMinute(t)
			drainer.invoke("{}")
		}
	})
	say(t, "%d invokes, %d Telegram messages, %d events", invokes, len(s.Telegram.Messages()), len(s.Shop.Events()))
	s.db.expect(t, 0, dueTasks)
	s.db.expect(t, 100, "tingting.transactions WHERE status = 'unmatched'")
	s.expectPaid(t, 901)
	report(t, "trips_1000_payments", float64(trips))
}

func (b *bench) idleTrips(t *testing.T) {
	s := b.newShop(t, near)
	s.connectZalo(t)
	refresh, drainer, alert := s.function(t, "refresh"), s.warmDrainer(t), s.function(t, "alert")
	hour := func() int {
		s.db.Pass(t, time.Hour)
		s.db.Exec(t, "UPDATE tingting.backups SET made_at = now() WHERE made_at IS NOT NULL") // or a run just after midnight makes a second day's
		return s.trips(t, "refresh", func() { refresh.invoke("{}") }) +
			s.trips(t, "the sweep", func() { drainer.invoke(`{"sweep":true}`) }) +
			s.trips(t, "the look for a backup", func() { drainer.invoke(`{"backup":true}`) }) +
			s.trips(t, "alert", func() { alert.invoke("{}") })
	}
	hour() // connects, makes the day's backup, and may send its summary
	listed := s.SePay.Requests()
	worst := max(hour(), hour())
	if s.SePay.Requests() == listed {
		t.Error("the sweep did not reconcile")
	}
	report(t, "trips_idle_hour", float64(worst))
}
