package automation

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// kindStart is the timer of a waiting run, which the trigger keep_timer makes. Its payload is the run's id.
const kindStart = "rule.start"

var errSpooled = errors.New("webhooks wait in the spool, and may hold a payment")

// spoolEmpty comes before the books are read, so that money which leaves the spool meanwhile shows there.
func (r *Rules) spoolEmpty(ctx context.Context) error {
	spooled, err := r.Spooled(ctx)
	if spooled {
		return errSpooled
	}
	return err
}

// outcomeOf holds a lane while money is on its way into the books.
func outcomeOf(err error) queue.Outcome {
	switch {
	case errors.Is(err, errSpooled):
		return queue.Wait(5*time.Second, err)
	case errors.Is(err, ledger.ErrMoneyPending):
		return queue.Wait(time.Second, err)
	}
	return queue.Retry(err)
}

func (r *Rules) startWaiting(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	outcome := queue.Committed()
	if err := r.startRuns(ctx, tasks); err != nil {
		outcome = outcomeOf(err)
	}
	return slices.Repeat([]queue.Outcome{outcome}, len(tasks))
}

func (r *Rules) startRuns(ctx context.Context, tasks []queue.Task) error {
	if err := r.spoolEmpty(ctx); err != nil {
		return err
	}
	var runs []runRow
	read := &pgx.Batch{}
	store.Values[runRow](`SELECT to_json(r) FROM tingting.runs r WHERE id = ANY ($1::text[]::bigint[]) AND state = 'waiting' ORDER BY id`,
		collect(tasks, func(t queue.Task) string { return string(t.Payload) })).In(read, &runs)
	now, err := r.readActive(ctx, read)
	if err != nil {
		return err
	}
	if err := now.readBooks(ctx, runs); err != nil {
		return err
	}
	if now.doubts.Pending {
		return ledger.ErrMoneyPending
	}

	var l launch
	spent := budget{}
	for i, run := range runs {
		result := now.evaluate(run, spent)
		if result.Skip == rule.TurnedOff || result.Skip == rule.DueMoved {
			runs[i].Key = "" // the same moment may be wanted again
		}
		runs[i].RuleVersion = now.rules[run.Rule].version
		l.begin(&runs[i], result)
	}
	write := &pgx.Batch{}
	write.Queue(lockRules)
	queue.CompleteIn(write, tasks)
	queueBegun(write, runs, Waiting)
	if err := l.queueAll(write); err != nil {
		return err
	}
	return r.DB.SendBatch(ctx, write).Close()
}

const kindCancel = "rule.cancel_order"

// cancellation is the payload of kindCancel.
type cancellation struct {
	Rule      string `json:"rule"`
	OrderCode string `json:"order_code"`
}

// cancelOrders works the tasks of the first one's rule, which the audit log names. The others come next.
func (r *Rules) cancelOrders(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	asked := make([]cancellation, len(tasks))
	var codes []string
	for i, task := range tasks {
		_ = json.Unmarshal(task.Payload, &asked[i]) // an unreadable one names no order, and so cancels none
		if asked[i].Rule == asked[0].Rule {
			codes = append(codes, asked[i].OrderCode)
		}
	}
	var cancelled []string
	err := r.spoolEmpty(ctx)
	if err == nil {
		cancelled, err = r.Books.CancelUnpaid(ctx, ledger.Actor{Via: "rule", Person: asked[0].Rule}, codes...)
	}

	outcomes := make([]queue.Outcome, len(tasks))
	for i, c := range asked {
		switch {
		case c.Rule != asked[0].Rule:
		case err != nil:
			outcomes[i] = outcomeOf(err)
		case slices.Contains(cancelled, c.OrderCode):
			outcomes[i] = queue.Done().Saying(c.OrderCode + " is cancelled")
		default:
			outcomes[i] = skipped(rule.HasMoney)
		}
	}
	return outcomes
}
