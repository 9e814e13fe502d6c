package ledger_test

import (
	"fmt"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// A new shop's first sale outruns the statistics, and the plans that a connection keeps.
func TestATransferReadsNoMoreRowsAsTheBooksFill(t *testing.T) {
	t.Parallel()
	for name, statistics := range map[string]string{"none": "SELECT", "of empty tables": "VACUUM ANALYZE"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			for _, table := range []string{"orders", "transactions", "sightings"} {
				pg.Exec(t, `ALTER TABLE tingting.`+table+` SET (autovacuum_enabled = false)`)
			}
			pg.Exec(t, statistics)
			one, err := store.Open(pg.URL + "&pool_max_conns=1")
			if err != nil {
				t.Fatal(err)
			}
			defer one.Close()
			s := bookstest.On(t, &pgtest.Database{DB: one})

			const n = 100
			id := 0
			rowsRead := func() int64 {
				s.PG.Exec(t, `SELECT pg_stat_reset()`)
				for range n {
					id++
					paid := credit(id, 250_000, s.NewOrder(ledger.NewOrder{Reference: fmt.Sprint(id), Amount: 250_000}).Code)
					stray := credit(-id, 90_000, fmt.Sprint("chuyen tien ", id))
					stray.Direction = "out"
					s.Record(paid, byList(paid), paid, stray)
				}
				s.Drain()
				// A new order looks through three days of unmatched money, and no further.
				s.PG.Exec(t, `UPDATE tingting.transactions SET created_at = now() - interval '4 days' WHERE id = ANY (ARRAY(
					SELECT id FROM tingting.transactions WHERE status = 'unmatched' AND created_at > now() - interval '1 day'))`)
				s.PG.Exec(t, `SELECT pg_stat_force_next_flush()`)
				return s.PG.Int(t, `
					SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname IN ('orders', 'transactions', 'sightings'))::bigint
					     + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname IN ('orders', 'transactions', 'sightings'))::bigint`) / n
			}
			rowsRead()
			if second, _, fourth := rowsRead(), rowsRead(), rowsRead(); second == 0 || fourth > second*5/4 {
				t.Errorf("a sale read %d rows, and %d after %d more", second, fourth, 2*n)
			}
		})
	}
}
