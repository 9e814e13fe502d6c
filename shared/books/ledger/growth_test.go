package ledger_test

import (
	"fmt"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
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

			id := 0
			sell := func(orders int) {
				var requests []ledger.NewOrder
				for i := range orders {
					requests = append(requests, ledger.NewOrder{Reference: fmt.Sprint(id + i), Amount: 250_000})
				}
				var reports []bank.Transfer
				for _, made := range s.CreateOrders(t.Context(), ledger.Actor{}, requests...) {
					id++
					paid := credit(id, 250_000, made.Order.Code)
					reports = append(reports, paid, byList(paid), paid, debit(-id, 90_000, fmt.Sprint("chuyen tien ", id)))
				}
				s.Record(reports...)
			}
			const n = 8 // past the five calls after which a connection may keep a plan
			rowsRead := func(before int) int64 {
				sell(before)
				s.Drain()
				s.PG.Exec(t, `SELECT pg_stat_force_next_flush()`)
				s.PG.Exec(t, `SELECT pg_stat_reset()`)
				for range n {
					sell(1)
				}
				s.Drain()
				s.PG.Exec(t, `SELECT pg_stat_force_next_flush()`)
				return s.PG.Int(t, `
					SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname IN ('orders', 'transactions', 'sightings'))::bigint
					     + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname IN ('orders', 'transactions', 'sightings'))::bigint`) / n
			}
			rowsRead(0)
			if small, large := rowsRead(150), rowsRead(150); small == 0 || large > small*5/4 {
				t.Errorf("a sale read %d rows, and %d in books of twice the size", small, large)
			}
		})
	}
}
