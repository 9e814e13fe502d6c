package cloud

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

// answerTime is kept back from the work, for telling CloudFormation how it went.
const answerTime = 10 * time.Second

// Migration returns the handler of the stack's two custom resources: the schema,
// and the takeover of the old escrow. It answers whether the work fails, panics or
// hangs, because CloudFormation would wait. Deleting a resource leaves the data alone.
//
// A resource's id names the code and settings that last succeeded. A rollback
// asks for those again, and so succeeds without the database: a second failure
// would leave the stack unable to update.
func (f *Function) Migration(apply func(context.Context, *store.DB) (int, error)) func(context.Context, cfn.Event) error {
	return func(ctx context.Context, event cfn.Event) error {
		work := func(ctx context.Context) error { return f.migrate(ctx, apply) }
		wanted := fmt.Sprintf("schema %v %v", event.ResourceProperties["Code"], event.ResourceProperties["Settings"])
		if event.ResourceType == "Custom::EscrowTakeover" {
			work, wanted = ownStack().takeOverEscrow, "escrow"
		}
		answer := cfn.NewResponse(&event)
		answer.Status, answer.PhysicalResourceID = cfn.StatusSuccess, event.PhysicalResourceID
		if event.RequestType == cfn.RequestDelete || event.PhysicalResourceID == wanted {
			return send(ctx, event.ResponseURL, answer)
		}
		if err := inTime(ctx, work); err != nil {
			f.log().ErrorContext(ctx, "migration failed", "error", err)
			// The whole answer may be 4,096 bytes.
			answer.Status, answer.Reason = cfn.StatusFailed, plain.Cut(plain.Line(err.Error()), 500)
			answer.PhysicalResourceID = cmp.Or(event.PhysicalResourceID, "none")
		} else {
			answer.PhysicalResourceID = wanted
		}
		return send(ctx, event.ResponseURL, answer)
	}
}

// migrate first builds every function, so that none is deployed with settings that it would refuse.
func (f *Function) migrate(ctx context.Context, apply func(context.Context, *store.DB) (int, error)) error {
	fresh := Function{Log: f.Log} // a migration that hangs still has the last one
	defer func() {
		if fresh.app != nil {
			fresh.app.DB.Reset()
		}
	}()
	return fresh.invoke(ctx, app.New, func(ctx context.Context, a *app.App) error {
		applied, err := apply(ctx, a.DB)
		a.Log.InfoContext(ctx, "migration ended", "applied", applied)
		if err != nil {
			return err
		}
		// Not sooner, because a first deployment that fails can take along only a bucket that is empty.
		if err := a.PrepareSettings(ctx); err != nil {
			return err
		}
		return a.AdoptPassword(ctx)
	})
}

// inTime returns while there is time to answer, whatever work does.
func inTime(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := endingEarly(ctx, answerTime)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v", cause)
			}
		}()
		done <- work(ctx)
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
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	defer outbound.CloseIdle()
	for {
		if err = put(ctx, url, body); err == nil {
			return nil
		}
		if clock.Sleep(ctx, 500*time.Millisecond) != nil {
			return fmt.Errorf("answer CloudFormation: %w", outbound.Cause(err))
		}
	}
}

func put(ctx context.Context, url string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := outbound.Do(outbound.Client(answerTime/3), request, 0)
	if err == nil && reply.Status != http.StatusOK {
		return fmt.Errorf("HTTP %d", reply.Status)
	}
	return err
}
