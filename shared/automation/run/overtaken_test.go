package run_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

// fallBehind makes the tasks of a kind that an act brings wait, as after a failed attempt, until catchUp.
func fallBehind(s *ruletest.Shop, kind string, act func()) (catchUp func()) {
	s.Rest()
	s.PG.Exec(s.T, fmt.Sprintf(`
		CREATE FUNCTION tingting.delay() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.run_at = now() + interval '1 day'; RETURN NEW; END $$;
		CREATE TRIGGER delay BEFORE INSERT ON tingting.task_queue FOR EACH ROW WHEN (NEW.kind = '%s') EXECUTE FUNCTION tingting.delay()`, kind))
	act()
	s.Rest()
	s.PG.Exec(s.T, `CREATE OR REPLACE FUNCTION tingting.delay() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$`)
	return func() {
		s.PG.Exec(s.T, `UPDATE tingting.task_queue SET run_at = now() WHERE kind = $1 AND finished_at IS NULL`, kind)
		s.Live.WakeDrainer(s.T.Context())
		s.Rest()
	}
}

func expectRows(s *ruletest.Shop, tab string, want ...string) {
	s.T.Helper()
	var got []string
	for _, row := range s.Sheets.Rows(ruletest.Spreadsheet, tab)[1:] {
		got = append(got, strings.Join(row, " "))
	}
	if !slices.Equal(got, want) {
		s.T.Errorf("the tab %s holds %q, want %q", tab, got, want)
	}
}

func keyedRow(name, when, tab, key, value string) string {
	return fmt.Sprintf(`{name: %s, when: %s, do: [{sheet: {spreadsheet: %s, tab: %s, key: Key, row: {Key: "{{ %s }}", Value: "{{ %s }}"}}}]}`,
		name, when, ruletest.Spreadsheet, tab, key, value)
}

func TestARowThatFellBehindPutsNoOldValueOverANewOne(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{ledger.KindDispatch, "action.sheet"} {
		t.Run("of an order, by two rules, in "+kind, func(t *testing.T) {
			s := ruletest.New(t, keyedRow("part", "order.partial", "Orders", "order.code", "order.paid"), keyedRow("all", "order.paid", "Orders", "order.code", "order.paid"))
			order := s.Book()
			catchUp := fallBehind(s, kind, func() { s.Receive(order.Code, 100_000) })
			s.Receive(order.Code, 1_400_000)
			s.Rest()
			catchUp()
			expectRows(s, "Orders", order.Code+" 1500000")
		})
		t.Run("of a transaction, in "+kind, func(t *testing.T) {
			s := ruletest.New(t, keyedRow("money", "[transaction.received, transaction.updated]", "Money", "transaction.memo", "transaction.status"))
			catchUp := fallBehind(s, kind, func() { s.Receive("stray", 100_000) })
			s.Ignore(s.PG.Int(t, `SELECT id FROM tingting.transactions`))
			s.Rest()
			catchUp()
			expectRows(s, "Money", "stray ignored")
		})
	}
}

func TestARowThatIsStillQueuedOvertakesToo(t *testing.T) {
	s := ruletest.New(t, ruletest.Mirror)
	order := s.Book()
	catchUp := fallBehind(s, ledger.KindDispatch, func() { s.Receive(order.Code, 100_000) })
	s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now() + interval '1 day', problem = 'closed' WHERE starts_with(kind, 'sheet:')`)
	s.Receive(order.Code, 1_400_000)
	s.Rest()
	catchUp()
	expectRows(s, "Orders", order.Code+" 0")
	s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now(), problem = '' WHERE starts_with(kind, 'sheet:')`)
	s.SendNow()
	expectRows(s, "Orders", order.Code+" 1500000")
}

func TestALateRowKeepsItsEventsDataIfNothingNewerIsInItsSpreadsheet(t *testing.T) {
	s := ruletest.New(t, keyedRow("first", "order.partial", "First", "order.code", "order.paid"), strings.Replace(ruletest.Mirror, ruletest.Spreadsheet, "another", 1))
	s.Sheets.Create("another", "Orders")
	order := s.Book()
	catchUp := fallBehind(s, ledger.KindDispatch, func() { s.Receive(order.Code, 100_000) })
	s.Receive(order.Code, 1_400_000)
	s.Rest()
	catchUp()
	expectRows(s, "First", order.Code+" 100000")
}
