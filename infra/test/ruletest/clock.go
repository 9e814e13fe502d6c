package ruletest

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// Pass moves everything that waits, and the orders' own times, into the past. Transfers keep theirs, as the gateway's list does.
// It needs a superuser, to pass the triggers that guard the books.
func Pass(t testing.TB, pg *pgtest.Database, d time.Duration) {
	t.Helper()
	pg.Exec(t, pg.Passing(t, d, "orders", "rules", "runs", "run_actions", "task_queue", "task_lanes", "reconciliations", "restores")+`
		UPDATE tingting.runs SET key = md5(rule || ' ' || order_code || '_' || extract(epoch FROM event_at)::bigint)::uuid
		WHERE event_type = 'order.due' AND key IS NOT NULL AND asked_by IS NULL AND origin <> 'test'`)
}

// Pass wakes nothing.
func (s *Shop) Pass(d time.Duration) { Pass(s.T, s.clock, d) }

// After lets some time pass, and waits for what becomes due, outside these lanes.
func (s *Shop) After(d time.Duration, except ...string) {
	s.T.Helper()
	s.Live.WakeDrainer(s.T.Context())
	s.Rest(except...)
	s.Pass(d)
	s.Live.WakeDrainer(s.T.Context())
	s.Rest(except...)
}
