package deploy

import (
	"context"
	"time"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/plain"
)

// repair does what CloudFormation leaves undone. The shop is running by now, so
// what goes wrong is reported and fails nothing.
func (d Deployment) repair(ctx context.Context, shop *app.App) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	report := func(step string, err error) {
		if err != nil {
			d.tell("Chưa xong (%s): %s. Chạy lại lệnh này để thử lại.", "Left undone (%s): %s. Running this again tries again.",
				step, plain.Mask(err.Error(), shop.Settings.Secrets()...))
		}
	}
	email := shop.Settings.AlertEmail
	if state, err := d.Stack.Subscription(ctx, email); err == nil && state == awsadmin.Absent {
		report("e-mail", d.Stack.Subscribe(ctx, email))
	}
	// A deployment is how a corrected address or token arrives.
	report("queue", run.ResumeAll(ctx, shop.DB))
	// The alarms for a refresh or alert that has stopped begin in ALARM, until a run is counted.
	for _, function := range []string{"drain-queue", "refresh", "alert"} {
		report(function, d.Stack.Wake(ctx, function))
	}
}
