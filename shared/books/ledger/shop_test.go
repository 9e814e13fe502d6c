package ledger_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
)

var (
	credit, debit   = bookstest.Credit, bookstest.Debit
	byList, byCasso = bookstest.ByList, bookstest.ByCasso
	with, at        = bookstest.With, bookstest.At
	morning         = bookstest.Morning
)

func tx(id int64) ledger.Target { return ledger.Target{ID: id} }

// reusable returns a shop, and a way to empty its books that costs far less than a new database.
func reusable(t *testing.T) (s *bookstest.Shop, empty func()) {
	t.Helper()
	s = bookstest.New(t)
	superuser := s.PG.Superuser(t)
	return s, func() {
		superuser.Exec(t, `
			DO $$ DECLARE name text; BEGIN
				SET LOCAL session_replication_role = replica;
				FOREACH name IN ARRAY '{orders, transactions, sightings, allocations, audit_log, reversals, snapshots, events, task_queue, reconciliations}'::text[] LOOP
					EXECUTE 'DELETE FROM tingting.' || name;
				END LOOP;
				PERFORM setval('tingting.transactions_id_seq', 1, false);
			END $$`)
	}
}
