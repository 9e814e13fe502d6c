package zalo

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

const sendTimeout = 10 * time.Second

func (a *Action) Send(ctx context.Context, batch *action.Batch) {
	access, err := a.access(ctx, batch.Open()[0].Text("oa"))
	if err != nil {
		batch.EndAll(withoutToken(err))
		return
	}
	unfitted := map[*action.Job]bool{}
	for _, job := range batch.Open() {
		template, failure := a.templates.read(ctx, a.Business, access, job.Text("template")) // Zalo checks what we may not
		unfitted[job] = failure != nil && failure.Class != zalo.Refused && len(job.Prose) > 0
		if err := fit(&job.Step, template); err != nil {
			job.End(queue.Fail(err))
		}
		job.Recipient = job.Text("phone")
	}
	if action.TimeIsShort(ctx) {
		batch.EndAll(queue.Retry(context.DeadlineExceeded))
	}
	batch.Reserve(ctx)
	var running sync.WaitGroup
	for _, job := range batch.Open() {
		running.Go(func() { a.send(ctx, access, job, unfitted[job]) })
	}
	running.Wait()
}

func withoutToken(err error) queue.Outcome {
	switch {
	case errors.Is(err, errSeveralOAs):
		return queue.Fail(err)
	case fault.Code(err) == "":
		return queue.Retry(err)
	}
	return queue.Blocked(errNoToken.With(err))
}

// send tries once more if the token has just been rotated. An unfitted job has names that
// were not shortened, because its template did not come in time: a later attempt may fit them.
func (a *Action) send(ctx context.Context, access token.Access, job *action.Job, unfitted bool) {
	id, failure := a.request(ctx, access, job)
	if failure != nil && zalo.RemedyFor(failure) == zalo.ReadToken {
		if newer, err := a.access(ctx, job.Text("oa")); err == nil && newer.Token != access.Token {
			id, failure = a.request(ctx, newer, job)
		}
	}
	if failure == nil {
		job.MayHaveArrived = true
		job.End(queue.Done().Saying("msg_id " + id))
		return
	}
	if unfitted && zalo.RemedyFor(failure) == zalo.BadMessage {
		job.End(queue.Retry(errUnreachable.With(failure)))
		return
	}
	job.MayHaveArrived = zalo.RemedyFor(failure) == zalo.Unclear
	job.End(outcomeOf(failure, time.Now()))
}

func (a *Action) request(ctx context.Context, access token.Access, job *action.Job) (string, *zalo.Failure) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return a.Business.Send(ctx, access.Token, zalo.TemplateMessage{
		Phone: phone.International(job.Recipient), TemplateID: job.Text("template"), Data: dataOf(job.Action),
		TrackingID: strings.ReplaceAll(job.ID, "-", "n"), // it takes only letters and digits
	})
}
