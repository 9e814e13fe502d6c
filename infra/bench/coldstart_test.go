package bench

import (
	"testing"
	"time"
)

// coldStart counts a process's whole CPU time, from exec until it is killed after its first answer.
func (b *bench) coldStart(t *testing.T) {
	const n = 21
	s := b.newShop(t, near)
	times := sample(n, func() time.Duration {
		webhook := s.function(t, "webhook")
		must(t, s.caller(apiGateway(webhook.handle)).pay(s.transfer("chuyen tien", 250_000)))
		webhook.stop()
		return webhook.cmd.ProcessState.UserTime() + webhook.cmd.ProcessState.SystemTime()
	})
	s.db.expect(t, n, "tingting.transactions")
	report(t, "cold_start_ms", milliseconds(median(t, "CPU", times)))
}
