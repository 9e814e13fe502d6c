package lambda_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-lambda-go/events"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/store"
)

// These tests run a function in this process, to shorten its clocks and to hand it faults.
func inProcess(t *testing.T, function string) *stack {
	s := newStack(t, pgtest.New(t))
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

func TestAWarmFunctionTakesUpAChangedSecretButNotABrokenOne(t *testing.T) {
	s := inProcess(t, "api")
	handler := (&cloud.Function{SettingsLife: time.Nanosecond, Log: s.Log}).HTTP(app.WithAPI, (*app.App).API)
	opens := func(key string) bool {
		event := events.APIGatewayV2HTTPRequest{RawPath: "/v1/transactions", Headers: map[string]string{"authorization": "Bearer " + key}}
		event.RequestContext.HTTP.Method = http.MethodGet
		reply, err := handler(t.Context(), event)
		must(t, err)
		return reply.StatusCode == http.StatusOK
	}
	old := s.Settings["TINGTING_API_KEY"]
	if !opens(old) {
		t.Fatal("the first key does not work")
	}
	s.changeSecret(config.Values{"TINGTING_API_KEY": "the-next-key"})
	pgtest.Eventually(t, "the new key works", func() bool { return opens("the-next-key") })
	s.changeSecret(config.Values{"TINGTING_LANGUAGE": "fr"})
	if opens(old) || !opens("the-next-key") {
		t.Error("the last good settings are not the ones in force")
	}
	pgtest.Eventually(t, "the log names the setting", func() bool { return opens("the-next-key") && strings.Contains(s.Log.String(), "TINGTING_LANGUAGE") })
}

func TestAMigrationThatPanicsOrHangsStillAnswers(t *testing.T) {
	s := inProcess(t, "migrate")
	for cause, c := range map[string]struct {
		timeout time.Duration
		apply   func(context.Context, *store.DB) (int, error)
	}{
		"panic: boom":     {time.Minute, func(context.Context, *store.DB) (int, error) { panic("boom") }},
		"ran out of time": {15 * time.Second, func(context.Context, *store.DB) (int, error) { <-t.Context().Done(); return 0, nil }},
	} {
		answer := cloudFormation(t, cfn.RequestCreate, func(event cfn.Event) error {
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
