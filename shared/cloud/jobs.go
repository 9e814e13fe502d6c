package cloud

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
)

// jobPatience is how long a job waits for a database that is waking.
const jobPatience = 10 * time.Second

// job is invoke for work that needs the database. If that stays away the work
// runs all the same, and says what it means: to alert, it is the news.
func (f *Function) job(ctx context.Context, part app.Part, work func(context.Context, *app.App) error) error {
	return f.invoke(ctx, part, func(ctx context.Context, a *app.App) error {
		persist(ctx, jobPatience, func() bool { return a.DB.Ping(ctx) == nil })
		return work(ctx, a)
	})
}

// Refresh is the handler of the refresh function.
func (f *Function) Refresh(ctx context.Context) error {
	return f.job(ctx, app.WithTokens, func(ctx context.Context, a *app.App) error { return a.Refresh(ctx) })
}

// Alert is the handler of the alert function.
func (f *Function) Alert(ctx context.Context) error {
	f.channels = func(s Stack) []alert.Channel { return []alert.Channel{mail{s, os.Getenv("STACK_TOPIC_ARN")}} }
	return f.job(ctx, app.WithAlerts, func(ctx context.Context, a *app.App) error { return a.Alert(ctx) })
}

// Wake is the event of the drain-queue function. Only the hourly one asks for the sweep.
type Wake struct {
	Sweep bool `json:"sweep"`
}

// Drain is the handler of the drain-queue function. It never invokes itself:
// what it leaves undone gets a schedule, and Lambda retries a run that fails.
func (f *Function) Drain(ctx context.Context, wake Wake) error {
	return f.job(ctx, app.WithDrainer, func(ctx context.Context, a *app.App) error {
		var swept, armed error
		if wake.Sweep {
			swept = a.Sweep(ctx)
		}
		next, drained := a.Drainer.Drain(ctx)
		if !next.IsZero() {
			armed = f.stack.arm(ctx, ScheduleTime(time.Now(), next), os.Getenv("STACK_DRAINER_ARN"), os.Getenv("STACK_SCHEDULER_ROLE_ARN"))
		}
		return errors.Join(swept, drained, armed)
	})
}
