package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

func TestRulesAddNoRoundTripToADispatch(t *testing.T) {
	s := prepareRuleShop(t)
	counted := line.Start(t, s.PG.URL, time.Now)
	s.Settings["TINGTING_DATABASE_URL"] = counted.URL
	a := s.App(t, app.Host{})
	rules, err := a.Rules()
	if err != nil {
		t.Fatal(err)
	}
	dispatcher := automation.Dispatcher(a.DB, a.Ledger, rules.Consume)
	for round, file := range []string{"", "[" + mirror + "," + reminder + "]"} {
		given, _ := rule.ParseYAML([]byte(file))
		if _, err := rules.Apply(t.Context(), "test", given, false); err != nil {
			t.Fatal(err)
		}
		for i := range 30 {
			if _, _, err := s.app.Ledger.CreateOrder(t.Context(), ledger.NewOrder{Reference: fmt.Sprint(round, "-", i), Amount: 1000}); err != nil {
				t.Fatal(err)
			}
		}
		tasks, err := queue.Claim(t.Context(), a.DB, ledger.KindDispatch, 100, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		counted.Trips()
		dispatcher.Work(t.Context(), tasks)
		// A read and a write, and a ping if the machine was slow enough to leave the connection idle.
		if trips, runs := len(counted.Trips()), s.PG.Int(t, `SELECT count(*) FROM tingting.runs`); trips > 3 || runs != int64(30*round) {
			t.Errorf("with %d rules: %d round trips, %d runs", len(given), trips, runs)
		}
	}
}
