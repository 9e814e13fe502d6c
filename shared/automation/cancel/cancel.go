// Package cancel is the action cancel_order. It never cancels an order for which money has come.
package cancel

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

var (
	wasReopened = cause.New("reopened", "đơn đã được mở lại", "the order has been reopened")
	onlyATest   = cause.New("only_a_test", "lần gửi thử không huỷ đơn", "a test cancels no order")
)

// Action is the action.Kind.
type Action struct {
	action.Defaults
	Books    *ledger.Ledger
	Language i18n.Language
}

func (Action) Name() string { return "cancel_order" }

func (a Action) Traits() action.Traits {
	return action.Traits{Title: a.Language.Say("Huỷ đơn", "Cancel the order"), Audience: action.Books, Batch: 200, Workers: 1, NoTest: true}
}

func (Action) Check(c *rule.Checker) {
	c.Takes()
	c.NeedsOrder("")
	c.Cancels()
}

func (Action) Fill(f *rule.Filler) {
	f.SkipIf(f.Data.Test != nil, onlyATest)
	f.SkipIf(f.Data.Order == nil, rule.NoOrder)
}

func (Action) Describe(rule.Action) action.Outline { return action.Outline{} }

func (Action) Lane(rule.Action) string { return "rule.cancel_order" }

// Send works the jobs of the first one's rule, which the audit log names. The others come next.
func (a Action) Send(ctx context.Context, batch *action.Batch) {
	open := batch.Open()
	by := ledger.Actor{Via: "rule", Person: open[0].Rule}
	open = slices.DeleteFunc(open, func(job *action.Job) bool { return job.Rule != by.Person })
	// The task may have cancelled its order at an earlier attempt, whose outcome was lost.
	decided := map[string]time.Time{}
	for _, job := range open {
		decided[job.OrderCode] = job.Task.CreatedAt
	}
	cancelled, reopened, err := a.Books.CancelUnpaid(ctx, by, batch.MoneySeen, decided)
	for _, job := range open {
		switch {
		case errors.Is(err, ledger.ErrMoneyCame):
			job.End(queue.Wait(time.Second, nil))
		case err != nil:
			job.End(queue.Retry(err))
		case slices.Contains(cancelled, job.OrderCode):
			job.End(queue.Done())
		case slices.Contains(reopened, job.OrderCode):
			job.End(queue.Drop(wasReopened))
		default:
			job.End(queue.Drop(rule.HasMoney))
		}
	}
}
