package alert_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/shared/alert"
)

func (s *shop) awsSays(plan *alert.FreePlan) {
	s.t.Helper()
	s.opts.Checks = []alert.Check{alert.FreePlanEnding()}
	if err := s.watcher().NoteFreePlan(s.t.Context(), plan); err != nil {
		s.t.Fatal(err)
	}
}

func inDays(days time.Duration) *time.Time { return new(time.Now().Add(days * 24 * time.Hour)) }

func TestTheFreePlansEndIsToldWeeksAheadAndAgainAsItNears(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.awsSays(&alert.FreePlan{EndsAt: inDays(46), DollarsLeft: new(98.5)})
	s.expect()
	s.awsSays(&alert.FreePlan{EndsAt: inDays(44), DollarsLeft: new(98.0)})
	s.expect("AWS will close", "$98", "Upgrade plan")
	s.acknowledge()
	s.awsSays(&alert.FreePlan{EndsAt: inDays(30)})
	s.expect()
	s.awsSays(&alert.FreePlan{EndsAt: inDays(6)})
	s.expect("AWS will close")

	s.awsSays(nil)
	if open, err := s.watcher().List(t.Context()); err != nil || len(open) != 0 {
		t.Errorf("after the upgrade: %v, %v", open, err)
	}
	s.awsSays(&alert.FreePlan{EndsAt: inDays(100), DollarsLeft: new(12.0)})
	s.expect("$12")
}

func TestAFreePlanWithNoDateIsToldMonthlyWhileTheShopIsOnAWS(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.awsSays(&alert.FreePlan{})
	s.expect()
	s.Exec(t, `UPDATE tingting.aws_free_plan SET first_seen_at = now() - interval '31 days'`)
	s.awsSays(&alert.FreePlan{})
	s.expect("six months after")
	s.Exec(t, `UPDATE tingting.aws_free_plan SET first_seen_at = now() - interval '61 days', seen_at = now() - interval '8 days'`)
	s.expect()
}
