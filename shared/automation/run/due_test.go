package run_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
)

const day = 24 * time.Hour

func TestAReminderFollowsItsOrder(t *testing.T) {
	s := ruletest.New(t)
	owing, paid, cancelled, moved, cleared, doubted, other := s.Book(), s.Book(), s.Book(), s.Book(), s.Book(), s.Book(), s.Book()
	s.Rest()
	s.Put(ruletest.Reminder)
	s.Rest()
	if one := s.Expect("order_code="+owing.Code, "waiting")[0]; !one.StartAt.Equal(owing.DueAt.Add(-24 * time.Hour)) {
		t.Errorf("it starts at %v", one.StartAt)
	}

	s.Receive(owing.Code, 500_000)
	s.Receive(paid.Code, 1_500_000)
	s.Receive(doubted.Code+" "+other.Code, 100_000)
	s.OK(http.MethodPost, "/v1/orders/"+cancelled.Code+"/cancel", "")
	s.OK(http.MethodPatch, "/v1/orders/"+cleared.Code, `{"due_at":null}`)
	s.MoveDue(moved, ruletest.InDays(9))
	if one := s.Expect("order_code="+moved.Code, "waiting")[0]; !one.StartAt.Equal(s.Order(t, moved.Code).DueAt.Add(-24 * time.Hour)) {
		t.Errorf("the moved one starts at %v", one.StartAt)
	}
	if timers := s.PG.Strings(t, `SELECT rides_sweep::text FROM tingting.task_queue WHERE kind = 'rule.look' AND finished_at IS NULL`); !slices.Equal(timers, []string{"true"}) {
		t.Errorf("whether each timer rides the sweep: %v", timers)
	}
	s.After(6*day + time.Hour)
	s.ExpectZalo("1000000")
	s.Expect("order_code="+paid.Code, "skipped: the rule's condition")
	s.Expect("order_code="+cancelled.Code, "skipped: the rule's condition")
	s.Expect("order_code="+doubted.Code, "waiting: money that may be for this order")
	s.Expect("order_code=" + cleared.Code)

	// Once for each due date, also after the rule has been off.
	due := s.Order(t, owing.Code).DueAt.Format(time.RFC3339)
	s.MoveDue(owing, ruletest.InDays(8))
	s.MoveDue(owing, due)
	s.Put(ruletest.Off(ruletest.Reminder), ruletest.Reminder)
	s.Rest()
	s.Expect("order_code="+owing.Code, "done")
	s.ExpectZalo("1000000")
}

func TestAMomentThatHasPassedStartsOnlyAReminderThatWasWaiting(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder)
	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	late, pulled := s.NewOrder(t, `{"reference":"x","amount":9000,"customer":{"name":"Mai","phone":"0911111111"},"due_at":"`+soon+`"}`), s.Book()
	s.Rest()
	s.MoveDue(pulled, soon)
	s.Expect("order_code="+late.Code, "skipped: the rule's moment")
	s.ExpectZalo("1500000")

	s.Put(strings.Replace(ruletest.Reminder, "24h", "30m", 1))
	s.Rest()
	s.Expect("order_code="+late.Code, "waiting")
	s.Expect("order_code="+pulled.Code, "done")
}
