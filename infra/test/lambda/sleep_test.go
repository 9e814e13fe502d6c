package lambda_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// day runs the stack's schedules for 24 hours, with so many visits evenly
// spread, which is the most costly way. It returns when the database was awake.
func (s *stack) day(visits int, visit func()) []spell {
	type moment struct {
		at  time.Time
		act func()
	}
	var moments []moment
	start := s.aws.now().Add(time.Minute)
	for hour := range 24 {
		moments = append(moments, moment{start.Add(time.Duration(hour) * time.Hour), func() {
			for _, function := range []string{"refresh", "drain-queue", "alert"} {
				must(s.t, s.hourly(function))
			}
		}})
	}
	for i := range visits {
		moments = append(moments, moment{start.Add(6*time.Minute + 24*time.Hour*time.Duration(i)/time.Duration(visits)), visit})
	}
	moments = append(moments, moment{start.Add(24 * time.Hour), func() {}})
	slices.SortFunc(moments, func(a, b moment) int { return a.at.Compare(b.at) })

	s.line.Trips()
	for _, m := range moments {
		for armed := s.aws.armed(); len(armed) > 0 && armed[0].at.Before(m.at); armed = s.aws.armed() {
			must(s.t, s.fire())
		}
		s.passTo(m.at)
		m.act()
		s.runWakes()
	}
	return awake(s.line.Trips())
}

// spell is a stretch of the simulated clock.
type spell struct{ from, to time.Time }

// awake returns when a database that sleeps after five minutes without a query was up.
func awake(trips []time.Time) (wakes []spell) {
	for _, trip := range trips {
		if len(wakes) == 0 || trip.After(wakes[len(wakes)-1].to) {
			wakes = append(wakes, spell{from: trip})
		}
		wakes[len(wakes)-1].to = trip.Add(5 * time.Minute)
	}
	return wakes
}

func TestAnIdleDayWakesTheDatabase24TimesAndArmsNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t)).start()
	wakes := s.day(6, func() { // of strangers and monitors
		for _, path := range []string{"/healthz", "/", "/openapi.yaml", "/console", "/pay/A1/b", "/v1/orders/A1", "/v1/zalo/" + oaID + "/token", "/zalo/callback?code=a&state=b"} {
			s.CallWith(t, "wrong", http.MethodGet, path, "")
		}
		for _, path := range []string{"/webhooks/sepay", "/webhooks/casso", "/webhooks/payos", "/webhooks/telegram", "/webhooks/woocommerce", "/webhooks/zalo-bot", "/webhooks/in/form?key=wrong", "/v1/wake"} {
			s.CallWith(t, "wrong", http.MethodPost, path, "{}")
		}
	})
	if kept := s.waiting(); len(wakes) != 24 || len(kept) > 0 {
		t.Errorf("the database woke %d times, and the bucket holds %v", len(wakes), kept)
	}
	s.aws.with(func() {
		for g := range s.aws.used {
			if g.action == "scheduler:CreateSchedule" {
				t.Error("a schedule was armed")
			}
		}
	})
	// One for the import, and one every six hours since.
	if counts := s.Zalo.Counts(); counts.Rotations != 1+3 || counts.Reuses != 0 {
		t.Errorf("Zalo saw %+v", counts)
	}
}

func TestADeadEndpointLetsTheDatabaseSleep(t *testing.T) {
	t.Parallel()
	for name, death := range map[string]standin.Mishap{"unreachable": {Reset: true}, "switched off": {Status: http.StatusNotFound}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, pgtest.Empty(t)).start()
			s.aws.with(func() { s.aws.objects = objects{} })
			s.Shop.FailAlways(death)
			var awake time.Duration
			for _, wake := range s.day(30, func() {
				rig.Decode[struct{}](t, s.Call(t, http.MethodPost, "/v1/tasks", `{"kind":"webhook.send","payload":{"type":"stock.low","data":1}}`), http.StatusCreated)
			}) {
				awake += wake.to.Sub(wake.from)
			}
			share := 100 * awake.Hours() / 24
			t.Logf("awake for %.0f%% of the day, with %d attempts", share, s.Shop.Requests())
			if share >= 40 {
				t.Error("that is not under 40%")
			}

			s.Shop.Recover()
			s.passTo(s.aws.now().Add(4 * time.Hour))
			must(t, s.hourly("drain-queue"))
			if n := len(s.Shop.Events()); n != 30 {
				t.Errorf("%d of 30 events arrived after the recovery", n)
			}
		})
	}
}
