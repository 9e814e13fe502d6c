package bench

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
)

// burst times payments from the first webhook until the shop's site has every order.paid.
func (s *shop) burst(t *testing.T, server caller, callers int, payments []standin.Payment) time.Duration {
	paid, start := s.whenPaid(len(payments)), time.Now()
	must(t, spread(callers, payments, server.pay))
	return receive(t, "every order.paid", paid).Sub(start)
}

// idleServer starts `tingting serve`, and lets it finish the jobs that it starts with.
func (s *shop) idleServer(t *testing.T) (server caller, signal func(syscall.Signal) int) {
	s.db.tidy(t)
	server, process := s.serve(t)
	s.awaitSilence(t)
	return server, process.Signal
}

func (s *shop) awaitSilence(t *testing.T) {
	pgtest.Eventually(t, "the server is idle", func() bool {
		s.line.Trips()
		time.Sleep(300 * time.Millisecond)
		return len(s.line.Trips()) == 0
	})
}

func (b *bench) paymentRate(t *testing.T) {
	const n = 3000
	s := b.newShop(t, near)
	times := sample(rounds, func() time.Duration {
		payments := s.unpaid(t, n)
		s.db.passTelegramsMinute(t)
		server, signal := s.idleServer(t)
		defer signal(syscall.SIGTERM)
		took := s.burst(t, server, 16, payments)
		say(t, "%d payments: %v, %d round trips", n, took, len(s.line.Trips()))
		return took
	})
	s.expectPaid(t, rounds*n)
	report(t, "payments_per_s_2ms", n/median(t, "a burst", times).Seconds())
}

func (b *bench) loneNotice(t *testing.T) {
	s := b.newShop(t, near)
	payments := s.unpaid(t, 200)
	told := make(chan time.Time, len(payments))
	server, _ := s.idleServer(t)
	s.Telegram.OnMessage(func(standin.TelegramMessage) { told <- time.Now() })
	var times []time.Duration
	for _, payment := range payments {
		s.db.passTelegramsMinute(t)
		start := time.Now()
		must(t, server.pay(payment))
		times = append(times, receive(t, "the notice", told).Sub(start))
		s.db.awaitNoWork(t)
	}
	s.expectPaid(t, len(payments))
	report(t, "notice_p50_2ms_ms", milliseconds(median(t, "a notice", times)))
	report(t, "notice_p99_2ms_ms", milliseconds(percentile(times, 99)))
}

func (b *bench) recovery(t *testing.T) {
	const n = 400
	s := b.newShop(t, near)
	times := sample(rounds, func() time.Duration { return s.killInBurst(t, s.unpaid(t, n)) })
	s.expectPaid(t, rounds*n)
	median(t, "a recovery", times)
	report(t, "recovery_s", slices.Max(times).Seconds())
}

// killInBurst kills the server when a quarter of the payments have reached the
// shop's site. The gateway sends again, at once, what was not answered.
func (s *shop) killInBurst(t *testing.T, payments []standin.Payment) time.Duration {
	server, signal := s.idleServer(t)
	before, quarter := len(s.Shop.Events("order.paid")), s.whenPaid(len(payments)/4)
	unanswered := make(chan standin.Payment, len(payments))
	go func() {
		defer close(unanswered)
		_ = spread(8, payments, func(p standin.Payment) error { // it returns no error
			if server.pay(p) != nil {
				unanswered <- p
			}
			return nil
		})
	}()
	receive(t, "a quarter of the payments", quarter)
	killed := time.Now()
	signal(syscall.SIGKILL)
	var again []standin.Payment
	for p := range unanswered {
		again = append(again, p)
	}
	held := s.db.Int(t, "SELECT count(*) FROM tingting.task_queue WHERE status = 'processing'")
	say(t, "killed with %d tasks claimed and %d webhooks unanswered", held, len(again))
	if held == 0 {
		t.Error("the server was killed with no work in hand")
	}

	server, process := s.serve(t)
	defer process.Signal(syscall.SIGTERM)
	must(t, spread(8, again, server.pay))
	pgtest.Eventually(t, "every order is paid", func() bool { return len(s.Shop.Events("order.paid")) == before+len(payments) })
	return time.Since(killed)
}
