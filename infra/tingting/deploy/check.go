package deploy

import (
	"context"
	"io"
	"time"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/doctor"
	"github.com/tingting/tingting/shared/app"
)

// check prints those of doctor's checks that a deployment may have changed.
func check(ctx context.Context, out io.Writer, stack awsadmin.Stack, shop *app.App) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	// This one also has the saved settings. If they cannot be read, migrate has said so.
	if onAWS, err := app.New(shop.Settings, shop.Log, app.Host{Store: stack.Store()}); err == nil {
		defer onAWS.Close()
		shop, _ = onAWS.Current(ctx)
	}
	report := &doctor.Report{Out: out, Secrets: shop.Settings.Secrets()}
	report.Stack(ctx, stack, shop.Settings.AlertEmail)
	report.Destinations(ctx, shop.Settings)
	report.Forward(ctx, shop.Settings)
}
