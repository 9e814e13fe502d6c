package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

// Retry says what to try again. The zero Retry is every action that has failed
// or, if the run was skipped, the whole run.
type Retry struct {
	Action *int `json:"action"` // only the action of this number
	// Confirm sends a message again, although it may have arrived.
	Confirm bool `json:"confirm"`
	// Retries, if given, is the count that the action was seen to have, so that one confirmation sends once.
	Retries *int `json:"retries"`
	// Values replace those of one action, by name. The others still come from the rule.
	Values map[string]string `json:"values"`
}

// Retry tries the unfinished part of a run again, with its rule as it is now.
func (r *Runner) Retry(ctx context.Context, by string, id int64, retry Retry) error {
	err := r.byPerson(ctx, func(tx pgx.Tx, p *present, write *pgx.Batch) error {
		run, err := readRow(ctx, tx, `id = $1`, id)
		if run == nil {
			return cmp.Or(err, errUnknownRun(id))
		}
		if err := p.retry(run, by, retry); err != nil {
			return err
		}
		if err := checkNoReceipt(ctx, tx, run, retry.Confirm); err != nil {
			return err
		}
		queueChanged(write, run)
		return nil
	})
	if err == nil {
		r.Log.InfoContext(ctx, "run retried", "run", id, "confirmed", retry.Confirm, "by", by)
	}
	return err
}

// byPerson commits a person's act on runs, and has them looked at. Such acts take turns, with each other and with the looks.
func (r *Runner) byPerson(ctx context.Context, act func(tx pgx.Tx, p *present, write *pgx.Batch) error) error {
	try := func(tx pgx.Tx) error {
		read, write := &pgx.Batch{}, &pgx.Batch{}
		read.Queue(LockRules)
		p, err := r.readRules(ctx, tx, read)
		if err != nil {
			return err
		}
		if err := act(tx, p, write); err != nil {
			return err
		}
		queueTimer(write)
		return tx.SendBatch(ctx, write).Close()
	}
	err := store.AgainIfDeadlocked(func() error { return r.DB.Tx(ctx, try) })
	if err == nil {
		r.Wake(ctx)
	}
	return err
}

func errRuleOff(name string) error {
	return fault.Conflict("rule_off", "the rule %q is off, deleted, or no longer for this event", name)
}

func (p *present) retry(run *row, by string, retry Retry) error {
	if run.Key == "" || run.State == Waiting || run.Origin == originTest {
		return fault.Conflict("wrong_state", "run %d is a test, is still to start, or was dropped, and cannot be retried", run.ID)
	}
	active, on := p.rules[run.Rule]
	if !on || !active.When.Has(run.EventType) {
		return errRuleOff(run.Rule)
	}
	if len(retry.Values) > 0 && run.State != started {
		return errValues("the run has no action yet")
	}
	if run.LookAt = &p.now; run.State != started {
		run.State, run.Reason, run.AskedBy, run.StartAt = Waiting, Reason{}, by, p.now
		return nil
	}
	chosen, err := retry.choose(run)
	if err == nil && len(retry.Values) > 0 {
		err = p.correct(chosen, retry.Values)
	}
	for _, a := range chosen {
		if !slices.Contains(active.Slots, a.Slot) {
			return fault.Conflict("rule_changed", "the rule %q no longer has this %s action", run.Rule, a.Kind)
		}
		if a.Status == Unknown {
			a.AttemptedAt = nil
		}
		a.Status, a.Reason, a.Retries, a.QueuedAt, a.changed = Waiting, Reason{}, a.Retries+1, p.now, true
	}
	return err
}

func errValues(format string, args ...any) error {
	return fault.Invalid("invalid_values", "values: "+format, args...)
}

// longestCorrection is past what any action takes.
const longestCorrection = 2000

// correct keeps every value that is given, changed or not: it is what the person saw, and the rule may no longer give it.
// Only one that could not be read, and is left as it was, is taken from the rule again.
func (p *present) correct(chosen []*actionRow, values map[string]string) error {
	if len(chosen) > 1 {
		return errValues("several actions have failed; name one as action")
	}
	a := chosen[0]
	tried := map[string]action.Input{}
	for _, input := range p.Kinds.Describe(a.Sent).Inputs {
		tried[input.Name] = input
	}
	if a.Corrections == nil {
		a.Corrections = map[string]string{}
	}
	for name, value := range values {
		before, known := tried[name]
		switch changed := plain.Line(value) != plain.Line(before.Value); {
		case !known:
			return errValues("this action has no %.40q to correct; it has %q", name, slices.Sorted(maps.Keys(tried)))
		case len(value) > longestCorrection && changed:
			return errValues("%s is longer than the limit of %d bytes", name, longestCorrection)
		case changed:
			a.Corrections[name] = plain.Text(value)
		case before.Unreadable:
			delete(a.Corrections, name)
		default:
			a.Corrections[name] = before.Value
		}
	}
	return nil
}

// choose picks the actions that a Retry means.
func (retry Retry) choose(run *row) ([]*actionRow, error) {
	having := func(status Status) []*actionRow {
		return slices.DeleteFunc(slices.Clone(run.Actions), func(a *actionRow) bool {
			return a.Status != status || retry.Action != nil && a.Number != *retry.Action
		})
	}
	chosen, unknown, skipped := having(Failed), having(Unknown), having(Skipped)
	switch {
	case retry.Confirm && len(unknown) == 1:
		chosen = unknown
	case len(chosen) > 0:
	case len(unknown) > 0:
		return nil, fault.Conflict("confirmation_required",
			`this message may have been sent already; to send it again, give action %d, and confirm`, unknown[0].Number)
	case retry.Action != nil || len(skipped) == len(run.Actions):
		chosen = skipped
	}
	if len(chosen) == 0 {
		return nil, fault.Conflict("wrong_state", "run %d has no such action to retry", run.ID)
	}
	if retry.Retries != nil && chosen[0].Retries != *retry.Retries {
		return nil, fault.Conflict("run_changed", "the run has changed since it was read; look at it again")
	}
	return chosen, nil
}

// ErrSecondReceipt refuses a retry or a run by hand that is not confirmed.
var ErrSecondReceipt = fault.Conflict("confirmation_required", "this payment has had its receipt, or is about to; to send another, confirm")

// checkNoReceipt refuses a receipt that another run has sent or may yet send, for the order or to its customer, unless a person confirms it.
func checkNoReceipt(ctx context.Context, tx pgx.Tx, run *row, confirmed bool) error {
	if confirmed || run.EventType != rule.Receipt {
		return nil
	}
	var repeat bool
	err := tx.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM tingting.runs r
			WHERE (order_code = $1 AND rule = $2 OR customer_code = (SELECT customer_code FROM tingting.orders WHERE code = $1))
			  AND transaction_id = $3 AND id <> $4 AND origin <> $5
			  AND (state = 'waiting' OR EXISTS (SELECT FROM tingting.run_actions WHERE run_id = r.id AND is_receipt AND status IN ('waiting', 'done', 'unknown'))))`,
		run.OrderCode, run.Rule, run.TransactionID, run.ID, originTest).Scan(&repeat)
	if err == nil && repeat {
		return ErrSecondReceipt
	}
	return err
}
