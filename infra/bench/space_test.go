package bench

import (
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/store"
)

// space is what the last orders added, so the pages that every table starts with are left out.
func (b *bench) space(t *testing.T) {
	const first, counted, daily = 400, 1600, 200
	s := b.newShop(t, 0)
	var all []standin.Payment
	sell := func(n int) {
		for range n / daily {
			payments := sample(daily, func() standin.Payment {
				order := s.create(t, s.newOrder())
				return s.transfer(order.Code, order.Amount)
			})
			s.record(t, payments...)
			s.settle(t)
			s.db.Exec(t, "VACUUM ANALYZE") // as autovacuum would, between the days
			all = append(all, payments...)
		}
	}
	sell(first)
	before := s.db.sizes(t)
	sell(counted)
	s.expectPaid(t, first+counted)
	after := s.db.sizes(t)
	perOrder := added(t, before, after, counted)
	report(t, "bytes_per_order", perOrder)

	s.SePay.Book(all...)
	s.run(t, "", "reconcile")
	s.settle(t)
	s.db.Exec(t, "VACUUM")
	s.db.expect(t, 2*len(all), "tingting.sightings")
	say(t, "when SePay's list reports each payment again:")
	report(t, "bytes_per_order_reconciled", perOrder+added(t, after, s.db.sizes(t), len(all)))
}

type size struct {
	Table         string
	Rows, Indexes float64
}

func (d database) sizes(t *testing.T) []size {
	sizes, err := store.All[size](t.Context(), d.DB, `
		SELECT relname::text, pg_table_size(relid)::float8, pg_indexes_size(relid)::float8 FROM pg_stat_user_tables ORDER BY relname`)
	must(t, err)
	return sizes
}

func added(t *testing.T, before, after []size, orders int) (total float64) {
	for i, now := range after {
		rows, indexes := (now.Rows-before[i].Rows)/float64(orders), (now.Indexes-before[i].Indexes)/float64(orders)
		if total += rows + indexes; rows+indexes >= 1 {
			say(t, "%-14s %5.0f in rows, %5.0f in indexes", now.Table, rows, indexes)
		}
	}
	return total
}
