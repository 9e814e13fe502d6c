package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/scheduler/types"
)

// wakeTimeout fits, after the database's share, into Casso's five seconds.
const wakeTimeout = 1500 * time.Millisecond

func (s Stack) waker(function string, log *slog.Logger) func(context.Context) {
	return func(ctx context.Context) { s.hint(ctx, function, Wake{}, log) }
}

// hint is a wake that may fail. It follows a commit, so it goes out even if its caller's context has ended.
func (s Stack) hint(ctx context.Context, function string, event Wake, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wakeTimeout)
	defer cancel()
	if err := s.wakeWith(ctx, function, event); err != nil {
		log.WarnContext(ctx, "wake failed; the hourly run does the work", "wakes", function, "error", err)
	}
}

// Wake invokes a function without waiting for it.
func (s Stack) Wake(ctx context.Context, function string) error {
	return s.wakeWith(ctx, function, Wake{})
}

func (s Stack) wakeWith(ctx context.Context, function string, event Wake) error {
	payload, _ := json.Marshal(event) // a flag and the present time cannot fail
	client := lambda.NewFromConfig(s.AWS, func(o *lambda.Options) { o.Retryer = quickRetries() })
	_, err := client.Invoke(ctx, &lambda.InvokeInput{
		FunctionName: new(s.FunctionName(function)), InvocationType: lambdatypes.InvocationTypeEvent, Payload: payload,
	})
	return err
}

// ScheduleTime returns when to run a function that is needed at due: on a whole
// minute, so that runs agree on one schedule, and at least a minute away, so
// that it has not passed when Scheduler gets it.
func ScheduleTime(now, due time.Time) time.Time {
	if earliest := now.Add(time.Minute); due.Before(earliest) {
		due = earliest
	}
	return due.Add(time.Minute - 1).Truncate(time.Minute).UTC()
}

// arm creates a schedule that runs a function once and deletes itself. A zero time needs none.
func (s Stack) arm(ctx context.Context, function string, due time.Time) error {
	if due.IsZero() {
		return nil
	}
	at := ScheduleTime(time.Now(), due)
	_, err := scheduler.NewFromConfig(s.AWS).CreateSchedule(ctx, &scheduler.CreateScheduleInput{
		Name:                  new(function + at.Format("-20060102T1504Z")),
		GroupName:             new(s.Name + "-retries"),
		ScheduleExpression:    new(at.Format("at(2006-01-02T15:04:05)")),
		FlexibleTimeWindow:    &types.FlexibleTimeWindow{Mode: types.FlexibleTimeWindowModeOff},
		ActionAfterCompletion: types.ActionAfterCompletionDelete,
		Target: &types.Target{
			Arn: new(os.Getenv("STACK_FUNCTIONS_ARN") + s.FunctionName(function)), RoleArn: new(os.Getenv("STACK_SCHEDULER_ROLE_ARN")), Input: new("{}"),
		},
	})
	if _, armed := errors.AsType[*types.ConflictException](err); err != nil && !armed {
		return fmt.Errorf("schedule the next run of %s: %w", function, err)
	}
	return nil
}
