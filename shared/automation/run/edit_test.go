package run_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
)

func TestChangingARuleMovesOrDropsItsWaits(t *testing.T) {
	const cancel = `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`
	s := ruletest.New(t, cancel, ruletest.Reminder)
	order := s.Book()
	s.Rest()
	s.Put(strings.Replace(cancel, "2h", "3d", 1))
	if one := s.Expect("rule=cancel", "waiting")[0]; one.StartAt.Sub(order.CreatedAt).Round(time.Minute) != 72*time.Hour {
		t.Errorf("it starts at %v", one.StartAt)
	}
	s.OK(http.MethodDelete, "/v1/rules/cancel", "")
	s.Put(ruletest.Off(ruletest.Reminder))
	s.Expect("", "skipped: the rule was turned off", "skipped: the rule was turned off")
	s.Put(cancel, ruletest.Reminder)
	s.Rest()
	if runs := s.Expect("status=waiting", "waiting"); runs[0].Rule != "remind" {
		t.Errorf("%s waits", runs[0].Rule)
	}
}
