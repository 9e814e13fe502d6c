package automation

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/destination"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

func (r *Rules) zaloHandler() queue.Handler {
	if setting := r.Lacks(rule.DoZalo); setting != "" {
		return destination.Off(zalo.Kind, setting)
	}
	r.Zalo.Review, r.Zalo.OverPhoneLimit = r.review, skipped(rule.PhoneLimit)
	return r.Zalo.Handler()
}

// queuedMessage is the run behind a Zalo message.
type queuedMessage struct {
	runRow
	ActionID string `json:"action_id"`
	Number   int    `json:"number"`
	Retries  int    `json:"retries"`
}

// review is the last look at messages before they cost money. A reminder, and
// any message that was held up, must still be true of the books as they are now.
func (r *Rules) review(ctx context.Context, messages []*zalo.Pending) error {
	var queued []queuedMessage
	read := &pgx.Batch{}
	store.Values[queuedMessage](`
		SELECT to_json(x) FROM (
			SELECT r.*, a.id AS action_id, a.number, a.retries FROM tingting.run_actions a JOIN tingting.runs r ON r.key = a.run_key
			WHERE a.run_key = ANY (ARRAY(SELECT left(unnest($1::text[]), $2))) AND a.id = ANY ($1) AND r.origin <> $3) x`,
		collect(messages, func(p *zalo.Pending) string { return p.ID }), keyLength, originTest).In(read, &queued)
	now, err := r.readActive(ctx, read)
	if err != nil {
		return err
	}

	var doubtful []*zalo.Pending
	var runs []runRow
	var numbers []int
	for _, q := range queued {
		message := messages[slices.IndexFunc(messages, func(p *zalo.Pending) bool { return p.ID == q.ActionID })]
		_, unreadable := phone.Parse(message.Phone)
		switch _, on := now.rules[q.Rule]; {
		case !on:
			message.End(skipped(rule.TurnedOff))
		case unreadable != nil: // the customer has been erased
			message.End(skipped(rule.NoPhone))
		case q.Waits || q.Retries > 0 || message.Held:
			doubtful, runs, numbers = append(doubtful, message), append(runs, q.runRow), append(numbers, q.Number)
		}
	}
	if len(runs) == 0 {
		return nil
	}

	var unbooked error
	if slices.ContainsFunc(runs, func(run runRow) bool { return run.Waits }) {
		unbooked = r.spoolEmpty(ctx)
	}
	if err := now.readBooks(ctx, runs); err != nil {
		return err
	}
	if unbooked == nil && now.doubts.Pending {
		unbooked = ledger.ErrMoneyPending
	}
	for i, message := range doubtful {
		if runs[i].Waits && unbooked != nil {
			message.End(outcomeOf(unbooked))
		} else {
			revise(message, runs[i], numbers[i], now.evaluate(runs[i], budget{}))
		}
	}
	return nil
}

// revise gives a reminder its present values. A receipt keeps those of its event.
func revise(message *zalo.Pending, run runRow, number int, result rule.Result) {
	skip, err := result.Skip, result.Err
	if run.Waits && number < len(result.Steps) {
		if step := result.Steps[number]; step.Action.Zalo != nil && step.Action.Zalo.Template == message.Template {
			skip, err = step.Skip, step.Err
			if skip == "" && err == nil {
				var fresh zalo.Message
				fresh, err = messageOf(step)
				message.Phone, message.Data, message.Prose = fresh.Phone, fresh.Data, fresh.Prose
			}
		}
	}
	switch {
	case err != nil:
		message.End(queue.Fail(err))
	case skip != "":
		message.End(skipped(skip))
	}
}
