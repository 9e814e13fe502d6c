package bench

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"
)

func (b *bench) farBurst(t *testing.T) {
	const n = 300
	s := b.newShop(t, 20*time.Millisecond)
	bursts := sample(rounds, func() time.Duration {
		payments := s.unpaid(t, n)
		server, signal := s.idleServer(t)
		defer signal(syscall.SIGTERM)
		return s.burst(t, server, 8, payments)
	})
	s.expectPaid(t, rounds*n)
	report(t, "burst_300_20ms_s", median(t, "a burst", bursts).Seconds())

	payments := s.unpaid(t, n)
	server, _ := s.idleServer(t)
	paid, sent := s.whenPaid(n), make(chan error, 1)
	go func() { sent <- spread(8, payments, server.pay) }()
	var orders []time.Duration
	for start := time.Now(); len(paid) == 0 && time.Since(start) < 3*time.Minute; {
		orders = append(orders, timed(func() { server.call(t, "POST /v1/orders", encode(t, s.newOrder())) }))
	}
	must(t, <-sent)
	s.expectPaid(t, (rounds+1)*n)
	median(t, "creating an order in a burst", orders)
	report(t, "order_in_burst_20ms_ms", milliseconds(slices.Max(orders)))
}

func (b *bench) farBacklog(t *testing.T) {
	const n = 150
	s := b.newShop(t, 75*time.Millisecond)
	s.record(t, s.unpaid(t, n)...)
	drainer, paid := s.function(t, "drain-queue"), s.whenPaid(n)
	start := time.Now()
	drainer.events <- "{}" // it may stay on for Telegram's pace
	took := receive(t, "every order.paid", paid).Sub(start)
	s.expectPaid(t, n)
	report(t, "backlog_150_75ms_s", took.Seconds())
}

func (b *bench) farBatch(t *testing.T) {
	const n = 400
	for _, distance := range []time.Duration{20 * time.Millisecond, 75 * time.Millisecond} {
		s := b.newShop(t, distance)
		batch, webhook := s.Casso.WebhookV1(s.unpaid(t, n)...), s.httpFunction(t, "webhook")
		took := timed(func() { must(t, webhook.deliver("casso", batch)) })
		s.db.expect(t, n, "tingting.transactions")
		report(t, fmt.Sprintf("casso_400_%v_s", distance), took.Seconds())
	}
}
