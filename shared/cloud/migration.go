package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/outbound"
	"github.com/tingting/tingting/shared/plain"
	"github.com/tingting/tingting/shared/store"
)

// answerTime is kept back from a migration, for telling CloudFormation how it went.
const answerTime = 10 * time.Second

// Migration returns the handler of the custom resource that migrates the
// schema. It answers whether apply fails, panics or hangs, because
// CloudFormation would wait. Deleting the resource leaves the data alone.
func (f *Function) Migration(apply func(context.Context, *store.DB) (int, error)) func(context.Context, cfn.Event) error {
	return func(ctx context.Context, event cfn.Event) error {
		answer := cfn.NewResponse(&event)
		// A new id would make CloudFormation delete the old one.
		answer.Status, answer.PhysicalResourceID = cfn.StatusSuccess, "tingting-schema"
		if event.RequestType != cfn.RequestDelete {
			// Nothing is kept from the last deployment: this one may have changed the database.
			fresh := Function{Log: f.Log}
			if err := fresh.migrate(ctx, apply); err != nil {
				// The whole answer may be 4,096 bytes.
				answer.Status, answer.Reason = cfn.StatusFailed, plain.Cut(plain.Line(err.Error()), 500)
				f.log().ErrorContext(ctx, "migration failed", "error", err)
			}
		}
		return send(ctx, event.ResponseURL, answer)
	}
}

func (f *Function) migrate(ctx context.Context, apply func(context.Context, *store.DB) (int, error)) error {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-answerTime))
	defer cancel()
	done := make(chan error, 1)
	go func() {
		everySetting := func(a *app.App) error { return a.Settings.Check() }
		done <- f.job(ctx, everySetting, func(ctx context.Context, a *app.App) (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v", cause)
				}
			}()
			applied, err := apply(ctx, a.DB)
			a.Log.InfoContext(ctx, "migration ended", "applied", applied)
			return err
		})
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the migration ran out of time; run `tingting migrate`, then deploy again: %w", ctx.Err())
	}
}

// send is cfn's own Send with a time limit, retries, and errors that leave out the signed URL.
func send(ctx context.Context, url string, answer *cfn.Response) error {
	body, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	client := outbound.Client(answerTime / 3)
	defer client.CloseIdleConnections()
	persist(ctx, answerTime, func() bool {
		var request *http.Request
		if request, err = http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(body)); err != nil {
			return true
		}
		var reply outbound.Reply
		if reply, err = outbound.Do(client, request, 0); err == nil && reply.Status != http.StatusOK {
			err = fmt.Errorf("HTTP %d", reply.Status)
		}
		return err == nil
	})
	if err != nil {
		return fmt.Errorf("answer CloudFormation: %w", outbound.Cause(err))
	}
	return nil
}
