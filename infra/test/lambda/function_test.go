package lambda_test

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-lambda-go/events"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// These tests run a function in this process, to shorten its clocks and to hand it faults.
func inProcess(t *testing.T, function string, changes config.Values) *stack {
	s := newStack(t, pgtest.New(t))
	maps.Copy(s.Settings, changes)
	s.create()
	for _, variable := range awsEnv(function, s.awsURL) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for name, value := range s.template.functions()[function].Environment.Variables {
		t.Setenv(name, value)
	}
	return s
}

// webhookFunction returns a way to deliver SePay's webhook to the function's handler.
func (s *stack) webhookFunction() func(standin.Payment) {
	handler := (&cloud.Function{Log: s.Log}).HTTP(app.WithWebhooks, (*app.App).Webhooks)
	return func(payment standin.Payment) {
		s.t.Helper()
		call := s.SePay.Webhook(payment)
		event := events.APIGatewayV2HTTPRequest{
			RawPath: "/webhooks/sepay", Body: string(call.Body), Headers: map[string]string{"authorization": call.Header.Get("Authorization")},
		}
		event.RequestContext.HTTP.Method = http.MethodPost
		if reply, err := handler(s.t.Context(), event); err != nil || reply.StatusCode != http.StatusOK {
			s.t.Fatalf("%+v, %v", reply, err)
		}
	}
}

func TestNoUnrelatedSettingStopsTheWebhookFromBooking(t *testing.T) {
	bad := config.Values{"TINGTING_OF_THE_NEXT_VERSION": "1", "TINGTING_ENDPOINT_CRM_HEADER": "?"}
	for _, setting := range new(config.Settings).All() {
		if !regexp.MustCompile(`DATABASE_|SEPAY_API_KEY`).MatchString(setting.Name) {
			bad[setting.Name] = "?" // too short for a password, and no key, address, time, bank or file
		}
	}
	s := inProcess(t, "webhook", bad)
	s.webhookFunction()(standin.Payment{ID: 1, Amount: 1000})
	if booked := s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`); booked != 1 {
		t.Errorf("%d transactions, and the spool holds %v", booked, s.inBucket("spool/"))
	}
}

func TestAWarmWebhookCostsOneRoundTrip(t *testing.T) {
	s := inProcess(t, "webhook", nil)
	deliver := s.webhookFunction()
	deliver(standin.Payment{ID: 1, Amount: 1000})
	trips := func(id int64) int {
		time.Sleep(1100 * time.Millisecond) // a connection that was just used is not checked
		s.line.Trips()
		deliver(standin.Payment{ID: id, Amount: 1000})
		return len(s.line.Trips())
	}
	// A machine that stalls makes the connection look dead, so there are three tries.
	for id := int64(2); ; id++ {
		first := trips(id)
		again := trips(id)
		if first == 1 && again == 1 && s.line.Open() == 1 {
			return
		}
		if id == 4 {
			t.Fatalf("a new one took %d round trips and its repeat %d, and left %d connections", first, again, s.line.Open())
		}
	}
}

func TestAnInvokeLeavesOnlyAFewConnectionsOpen(t *testing.T) {
	s := inProcess(t, "api", nil)
	handler := (&cloud.Function{Log: s.Log}).HTTP(app.WithWebhooks, func(a *app.App) http.Handler {
		return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			for range 8 {
				conn, err := a.DB.Acquire(r.Context())
				must(t, err)
				defer conn.Release()
			}
		})
	})
	_, err := handler(t.Context(), events.APIGatewayV2HTTPRequest{RawPath: "/"})
	must(t, err)
	pgtest.Eventually(t, "three connections are left", func() bool { return s.line.Open() == 3 })
}

func TestAMigrationThatPanicsOrHangsStillAnswers(t *testing.T) {
	s := inProcess(t, "migrate", nil)
	for cause, c := range map[string]struct {
		timeout time.Duration
		apply   func(context.Context, *store.DB) (int, error)
	}{
		"panic: boom":     {time.Minute, func(context.Context, *store.DB) (int, error) { panic("boom") }},
		"ran out of time": {13 * time.Second, func(context.Context, *store.DB) (int, error) { <-t.Context().Done(); return 0, nil }},
	} {
		answer := cloudFormation(t, cfn.Event{RequestType: cfn.RequestCreate}, func(event cfn.Event) error {
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			return (&cloud.Function{Log: s.Log}).Migration(c.apply)(ctx, event)
		})
		if answer.Status != cfn.StatusFailed || !strings.Contains(answer.Reason, cause) {
			t.Errorf("got %+v, want %s", answer, cause)
		}
	}
}

func TestAScheduleIsOnAWholeMinuteAtLeastAMinuteAway(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 1, 9, 0, 20, 0, time.UTC)
	for due, want := range map[time.Duration]string{
		-time.Hour: "09:02:00", 0: "09:02:00", 100 * time.Second: "09:02:00", 101 * time.Second: "09:03:00",
	} {
		if got := cloud.ScheduleTime(now, now.Add(due)).Format(time.TimeOnly); got != want {
			t.Errorf("work due in %s is scheduled for %s, want %s", due, got, want)
		}
	}
}
