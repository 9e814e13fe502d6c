package migrations_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// stoppedAt returns a database on a released schema.
func stoppedAt(t *testing.T, version int64) *pgtest.Database {
	t.Helper()
	pg := pgtest.Empty(t)
	pg.Exec(t, `CREATE SCHEMA tingting`)
	conns := stdlib.OpenDB(*pg.DB.Config().ConnConfig)
	defer conns.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conns, migrations.Files, goose.WithTableName("tingting.migrations"))
	if err == nil {
		_, err = provider.UpTo(t.Context(), version)
	}
	if err != nil {
		t.Fatal(err)
	}
	return pg
}

func upgrade(t *testing.T, pg *pgtest.Database) *bookstest.Shop {
	t.Helper()
	if _, err := migrations.Apply(t.Context(), pg.DB); err != nil {
		t.Fatal(err)
	}
	return bookstest.On(t, pg)
}

// storeUnder15 makes an order with an entry for each amount, of which those at the indexes gone have been ignored since.
const storeUnder15 = `
	CREATE PROCEDURE store(code text, amount bigint, returned bigint, cancelled boolean, money bigint[], gone int[]) LANGUAGE plpgsql AS $$
	DECLARE
		the_order bigint;
		the_money bigint;
	BEGIN
		INSERT INTO tingting.orders (code, generated, reference, amount, deposit, first_amount, first_deposit, placed_at, updated_at, cancelled, returned, paid)
		SELECT code, false, code, amount, 0, amount, 0, now(), now(), cancelled, returned, coalesce(sum(m), 0)
		FROM unnest(money) WITH ORDINALITY x (m, i) WHERE i <> ALL (gone) RETURNING id INTO the_order;
		FOR i IN 1..cardinality(money) LOOP
			INSERT INTO tingting.transactions (amount, booked_at, booked_until, direction, gateway, road, memo, folded, touched, status, order_id, allocated)
			SELECT abs(money[i]), now(), now(), CASE WHEN money[i] > 0 THEN 'in' ELSE 'out' END, kind, kind, '', '', true,
			       CASE WHEN stays THEN 'matched' ELSE 'ignored' END, CASE WHEN stays THEN the_order END, CASE WHEN stays THEN abs(money[i]) ELSE 0 END
			FROM (SELECT CASE WHEN money[i] > 0 THEN 'cash' ELSE 'refund' END AS kind, i <> ALL (gone) AS stays) x RETURNING id INTO the_money;
			INSERT INTO tingting.allocations (transaction_id, order_id, amount, actor)
			SELECT the_money, the_order, money[i] * sign, 'api' FROM unnest('{1, -1}'::int[]) sign WHERE sign = 1 OR i = ANY (gone);
		END LOOP;
	END $$`

func TestEveryOrderOfSchema15OwesWhatItDidAndItsRefundsGetItsReturns(t *testing.T) {
	t.Parallel()
	pg := stoppedAt(t, 15)
	pg.Exec(t, storeUnder15)
	cases := []struct {
		story            string
		amount, returned int64
		cancelled        bool
		money, gone      string
		want             string // what each refund has returned, and then the order
	}{
		{"goods came back", 1000, 300, false, "{1000,-300}", "{}", "300 300"},
		{"and the amount was raised", 2000, 300, false, "{1000,-300}", "{}", "300 300"},
		{"the second is still owed", 1000, 300, false, "{1000,-300,-200}", "{}", "300 0 300"},
		{"the first was paid again", 1000, 300, false, "{1000,-200,200,-300}", "{}", "0 300 300"},
		{"the first gave back a surplus", 1000, 300, false, "{1200,-200,-300}", "{}", "0 300 300"},
		{"part of the first did", 1000, 300, false, "{1200,-300,-200}", "{}", "100 200 300"},
		{"a mistyped amount wiped the return out", 1000, 0, false, "{1000,-200}", "{}", "0 0"},
		{"the return outlived its refund", 2000, 300, false, "{1000,-300}", "{2}", "300"},
		{"or part of it did", 2000, 500, false, "{1000,-300,-200}", "{2}", "200 500"},
		{"on a cancelled order", 2000, 500, true, "{1000,-300,-200}", "{2}", "200 200"},
		{"the payment left too", 2000, 300, false, "{1000,-300}", "{1,2}", "300"},
		{"more returned than is missing", 1000, 900, false, "{1000,-100}", "{}", "100 900"},
		{"no money ever", 1000, 400, false, "{}", "{}", "400"},
	}
	for i, c := range cases {
		pg.Exec(t, `CALL store($1, $2, $3, $4, $5::text::bigint[], $6::text::int[])`, fmt.Sprint("DH", i), c.amount, c.returned, c.cancelled, c.money, c.gone)
	}
	const figures = `SELECT concat_ws(' ', code, owed, paid, status, version) FROM tingting.orders ORDER BY id`
	before := pg.Strings(t, figures)

	s := upgrade(t, pg)
	s.Want("orders", pg.Strings(t, figures), before...)
	for i, c := range cases {
		order, err := s.Order(t.Context(), fmt.Sprint("DH", i))
		s.Check(err)
		var returned []string
		left := order.Returned
		for _, money := range order.Transactions {
			if goods := money.AllocationOf(order.Code).Returned; money.Direction == bank.Out {
				returned, left = append(returned, fmt.Sprint(goods)), left-goods
				s.Did(s.Ignore(t.Context(), ledger.ByAPI, ledger.Target{ID: money.ID}))
			}
		}
		s.Want(c.story, append(returned, fmt.Sprint(order.Returned)), strings.Fields(c.want)...)
		// The database's checks take each of them, and each refund has left with its return.
		if order, _, err = s.AddEntry(t.Context(), ledger.ByAPI, order.Code, ledger.Entry{Kind: ledger.Cash, Amount: 1, Key: "k"}); !c.cancelled && (err != nil || order.Returned != left) {
			t.Errorf("%s: %d returned without its refunds, want %d (%v)", c.story, order.Returned, left, err)
		}
	}
}

func TestAnOrderThatTheFirstVersionCalledPaidIsNotSettledAgain(t *testing.T) {
	t.Parallel()
	pg := stoppedAt(t, 6)
	pg.Exec(t, `
		INSERT INTO tingting.orders (id, code, generated, reference, amount, deposit, first_amount, first_deposit, paid) OVERRIDING SYSTEM VALUE
		SELECT id, 'DH' || id, false, story, amount, 0, 500, 0, paid FROM (VALUES
			(1, 'paid, then raised', 800, 500), (2, 'raised, then partly paid', 800, 500), (3, 'paid, and its money moved', 500, 0),
			(4, 'which partly paid this one', 900, 500), (5, 'paid, and its money ignored', 500, 0), (6, 'partly paid, lowered, raised', 700, 300),
			(7, 'partly paid, then raised', 800, 300), (8, 'paid, refunded, raised', 800, 400)) x (id, story, amount, paid);
		INSERT INTO tingting.transactions (id, amount, direction, order_id, status, created_at, booked_at, booked_until, gateway, memo, folded) OVERRIDING SYSTEM VALUE
		SELECT id, amount, direction, order_id, CASE WHEN order_id IS NULL THEN 'ignored' ELSE 'matched' END, at, at, at, 'sepay', '', ''
		FROM (VALUES (1, 500, 'in', 1, 1), (2, 500, 'in', 2, 9), (3, 500, 'in', 4, 1), (5, 500, 'in', NULL, 1), (6, 300, 'in', 6, 1), (7, 300, 'in', 7, 1),
		             (8, 500, 'in', 8, 1), (9, 100, 'out', 8, 2)) x (id, amount, direction, order_id, hour),
		     LATERAL (SELECT '2026-01-01Z'::timestamptz + hour * interval '1 hour' AS at) moment;
		INSERT INTO tingting.audit_log (at, actor, act, order_id, from_order_id, transaction_id, before)
		SELECT '2026-01-01 05:00Z', 'api', act, order_id, from_order_id, transaction_id, CASE act WHEN 'change' THEN jsonb_build_object('amount', before) END
		FROM (VALUES ('change', 1, NULL, NULL, 500), ('change', 2, NULL, NULL, 500), ('move', 4, 3, 3, NULL), ('ignore', NULL, 5, 5, NULL),
		             ('change', 6, NULL, NULL, 500), ('change', 6, NULL, NULL, 300), ('change', 7, NULL, NULL, 500),
		             ('assign', 8, NULL, 9, NULL), ('change', 8, NULL, NULL, 500)) x (act, order_id, from_order_id, transaction_id, before);
		SELECT setval('tingting.transactions_id_seq', 100)`)

	s := upgrade(t, pg)
	for id := range 8 {
		order, err := s.Order(t.Context(), fmt.Sprint("DH", id+1))
		s.Check(err)
		s.Enter(order.Code, ledger.Cash, order.Owed)
	}
	events, _, err := s.Events(t.Context(), ledger.EventFilter{Types: []string{ledger.OrderSettled}, Limit: 100})
	s.Check(err)
	var settled []string
	for _, e := range events {
		settled = append(settled, e.Order.Reference)
	}
	s.Want("settled", settled, "raised, then partly paid", "which partly paid this one", "partly paid, then raised")
}

func TestApplyIfNewGivesEveryCallerAWholeSchemaAndUpgradesNone(t *testing.T) {
	t.Parallel()
	var callers sync.WaitGroup
	for pg, want := range map[*pgtest.Database]int64{pgtest.Empty(t): migrations.Newest(), stoppedAt(t, 15): 15} {
		for range 3 {
			callers.Go(func() {
				var got int64
				_, err := migrations.ApplyIfNew(t.Context(), pg.DB)
				err = errors.Join(err, pg.DB.QueryRow(t.Context(), `SELECT max(version_id) FROM tingting.migrations`).Scan(&got))
				if err != nil || got != want {
					t.Errorf("schema %d, want %d (%v)", got, want, err)
				}
			})
		}
	}
	callers.Wait()
}
