package bench

import (
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/store"
)

const uncounted, counted, daily = 400, 1600, 200

// bytesPerOrder is what the last orders added, so the pages that every table starts with are left out.
func (s *shop) bytesPerOrder(t *testing.T, eachDay func()) (perOrder float64, all []standin.Payment) {
	sell := func(n int) {
		for range n / daily {
			payments := sample(daily, func() standin.Payment {
				order := s.create(t, s.newOrder())
				return s.transfer(order.Code, order.Amount)
			})
			s.record(t, payments...)
			eachDay()
			s.db.Exec(t, "VACUUM ANALYZE") // as autovacuum would, between the days
			all = append(all, payments...)
		}
	}
	sell(uncounted)
	before := s.db.sizes(t)
	sell(counted)
	s.expectPaid(t, uncounted+counted)
	return added(t, before, s.db.sizes(t), counted), all
}

// spaceWithRules lets each day's waits end before the next, so that their runs are counted as they stay.
func (b *bench) spaceWithRules(t *testing.T) {
	s := b.newRuledShop(t, 0)
	perOrder, all := s.bytesPerOrder(t, func() {
		s.backstage = s.open(t) // which has forgotten how recently it wrote to the sheet
		s.settle(t)
		s.db.Exec(t, "VACUUM")
		s.db.unguarded(t,
			"UPDATE tingting.orders SET due_at = due_at - interval '2 days' WHERE code IN (SELECT order_code FROM tingting.runs WHERE state = 'waiting')",
			"UPDATE tingting.runs SET event_at = event_at - interval '2 days', start_at = start_at - interval '2 days', look_at = look_at - interval '2 days' WHERE state = 'waiting'",
			"UPDATE tingting.task_queue SET run_at = now() WHERE kind = 'rule.look'")
		s.settle(t)
	})
	s.expectDone(t, len(all))
	s.db.expect(t, 0, "tingting.runs WHERE state = 'waiting'")
	report(t, "bytes_per_order_rules", perOrder)
}

func (b *bench) space(t *testing.T) {
	s := b.newShop(t, 0)
	perOrder, all := s.bytesPerOrder(t, func() { s.settle(t) })
	after := s.db.sizes(t)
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
