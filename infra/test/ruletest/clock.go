package ruletest

import (
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// Pass moves everything that waits, and the orders' own times, into the past. Transfers keep theirs, as the gateway's list does.
// It needs a superuser, to pass the triggers that guard the books.
func Pass(t testing.TB, pg *pgtest.Database, d time.Duration) {
	t.Helper()
	updates := pg.Strings(t, `
		SELECT format('UPDATE tingting.%I SET %s', relname, string_agg(format('%I = %1$I - %L::interval', attname, $1::interval), ', '))
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = 'tingting'::regnamespace AND atttypid = 'timestamptz'::regtype AND attgenerated = ''
		  AND relname IN ('orders', 'rules', 'runs', 'run_actions', 'task_queue', 'task_lanes', 'reconciliations', 'restores')
		GROUP BY relname`, d)
	pg.Exec(t, `
		SET LOCAL session_replication_role = replica;
		SET LOCAL deadlock_timeout = '1 min'; -- so that a drainer's statement gives way, and is tried again
		`+strings.Join(updates, "; ")+`;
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
