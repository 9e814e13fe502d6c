package deploy

import (
	"context"
	"time"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/doctor"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/queue"
)

// repairAndCheck does what CloudFormation leaves undone. The shop is running by
// now, so what it finds is reported and fails nothing.
func repairAndCheck(ctx context.Context, report *doctor.Report, stack awsadmin.Stack, shop *app.App) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	email := shop.Settings.AlertEmail
	if state, err := stack.Subscription(ctx, email); err == nil && state == awsadmin.Absent {
		if err := stack.Subscribe(ctx, email); err != nil {
			report.Fault("E-mail", err, "subscribe it to the stack's topic in the SNS console")
		}
	}
	// A deployment is how a corrected address or token arrives.
	if err := queue.Resume(ctx, shop.DB); err != nil {
		report.Fault("Queue", err, "run `tingting tasks retry --all`")
	}
	// The alarms for a refresh or alert that has stopped begin in ALARM, until a run is counted.
	for _, function := range []string{"drain-queue", "refresh", "alert"} {
		if err := stack.Wake(ctx, function); err != nil {
			report.Note("AWS", "%s could not be run now, and waits for its hourly run: %v", function, err)
		}
	}
	report.Stack(ctx, stack, email)
	report.Destinations(ctx, shop.Settings)
	report.Forward(ctx, shop.Settings)
}
