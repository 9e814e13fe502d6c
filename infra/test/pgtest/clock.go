package pgtest

import (
	"strings"
	"testing"
	"time"
)

// Pass moves every stored time of these tables, or of all, into the past. It needs a superuser, to pass the triggers that guard the books.
func (d *Database) Pass(t testing.TB, span time.Duration, tables ...string) {
	t.Helper()
	d.Exec(t, d.Passing(t, span, tables...))
}

// Passing returns the statements of Pass, for a caller that has more to do in the same transaction.
func (d *Database) Passing(t testing.TB, span time.Duration, tables ...string) string {
	t.Helper()
	updates := d.Strings(t, `
		SELECT format('UPDATE tingting.%I SET %s;', relname, string_agg(format('%1$I = %1$I - %2$L::interval', attname, $1::interval), ', '))
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = 'tingting'::regnamespace AND relkind = 'r' AND atttypid = 'timestamptz'::regtype AND attgenerated = ''
		  AND ($2::text[] IS NULL OR relname = ANY ($2))
		GROUP BY relname`, span, tables)
	return `
		SET LOCAL session_replication_role = replica;
		SET LOCAL deadlock_timeout = '1 min'; -- so that a drainer's statement gives way, and is tried again
		` + strings.Join(updates, "\n")
}
