package automation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// Retry says what to try again. The zero Retry is every action that has failed
// or, if the run was skipped, the whole run.
type Retry struct {
	Action *int `json:"action"` // only the action of this number
	// Confirm sends the one unknown Zalo message again, although it may have arrived.
	Confirm bool `json:"confirm"`
	// Retries, if given, is the count that the action was seen to have, so that one confirmation sends once.
	Retries *int `json:"retries"`
}

var errRunChanged = fault.Conflict("run_changed", "the run has changed since it was read; look at it again")

// Retry tries the unfinished part of a run again, with its rule as it is now.
func (r *Rules) Retry(ctx context.Context, by string, id int64, retry Retry) error {
	run, err := r.Run(ctx, id)
	if err != nil {
		return err
	}
	var rows []runRow
	read := &pgx.Batch{}
	store.Values[runRow](`SELECT to_json(r) FROM tingting.runs r WHERE id = $1`, id).In(read, &rows)
	now, err := r.readActive(ctx, read)
	if err != nil {
		return err
	}
	if len(rows) == 0 || rows[0].Key == "" || rows[0].State == Waiting || run.Test {
		return fault.Conflict("wrong_state", "run %d is a test, is still to start, or was dropped, and cannot be retried", id)
	}
	if a, on := now.rules[run.Rule]; !on || !a.When.Has(run.EventType) {
		return fault.Conflict("rule_off", "the rule %q is off, deleted or no longer for %s", run.Rule, run.EventType)
	}
	if err := now.readBooks(ctx, rows); err != nil {
		return err
	}

	row := rows[0]
	row.StartAt = time.Now() // a person has asked for it after any restore
	write := &pgx.Batch{}
	var l launch
	var same []int64
	if was := row.State; was != started {
		row.RuleVersion = now.rules[row.Rule].version
		l.begin(&row, now.evaluate(row, budget{}))
		queueBegun(write, []runRow{row}, was)
	} else if same, err = now.remake(write, &l, row, run, retry); err != nil {
		return err
	}
	if err := l.queueAll(write); err != nil {
		return err
	}
	err = r.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, write).Close(); err != nil {
			return err
		}
		for _, task := range same {
			if err := queue.RetryNow(ctx, tx, task); err != nil {
				return err
			}
		}
		return nil
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "40001" {
		return errRunChanged
	}
	if err == nil {
		r.Log.InfoContext(ctx, "run retried", "run", id, "confirmed", retry.Confirm, "by", by)
		r.Wake(ctx)
	}
	return err
}

// choose picks the actions that a Retry means.
func (retry Retry) choose(run Run) ([]RunAction, error) {
	having := func(statuses ...Status) []RunAction {
		return slices.DeleteFunc(slices.Clone(run.Actions), func(a RunAction) bool {
			return !slices.Contains(statuses, a.Status) || retry.Action != nil && a.Number != *retry.Action
		})
	}
	chosen, unknown := having(Failed), having(Unknown)
	switch {
	case retry.Confirm && len(unknown) == 1:
		chosen = unknown
	case len(chosen) > 0:
	case len(unknown) > 0:
		return nil, fault.Conflict("confirmation_required",
			`Zalo may have sent this message already; to send it again, give {"action": %d, "confirm": true}`, unknown[0].Number)
	case retry.Action != nil || run.Status == Skipped:
		chosen = having(Skipped)
	}
	if len(chosen) == 0 {
		return nil, fault.Conflict("wrong_state", "run %d is %s, and has no such action to retry", run.ID, run.Status)
	}
	if retry.Retries != nil && chosen[0].Retries != *retry.Retries {
		return nil, errRunChanged
	}
	return chosen, nil
}

// remake gives the chosen actions new tasks. It returns the tasks that are to go again as they are.
func (p *present) remake(write *pgx.Batch, l *launch, row runRow, run Run, retry Retry) (same []int64, _ error) {
	chosen, err := retry.choose(run)
	if err != nil {
		return nil, err
	}
	current := p.rules[row.Rule]
	steps := current.Fill(p.data(row))
	for _, a := range chosen {
		write.Queue(`SELECT FROM tingting.task_queue WHERE id = $1 FOR UPDATE`, a.TaskID)
		write.Queue(`
			SELECT tingting.expect_unchanged(status = $3 AND retries = $4) FROM tingting.action_states WHERE run_key = $1 AND number = $2`,
			row.Key, a.Number, a.Status, a.Retries)
		if a.Status == Failed && a.TaskID != nil && current.version == row.RuleVersion && !a.followsTheOrder() {
			same = append(same, *a.TaskID)
			continue
		}
		if a.Number >= len(steps) || steps[a.Number].Action.Kind() != a.Type {
			return nil, fault.Conflict("rule_changed", "do[%d] of the rule %q is no longer %s", a.Number, row.Rule, a.Type)
		}
		write.Queue(`DELETE FROM tingting.task_queue WHERE id = $1`, a.TaskID)
		l.add(row, actionRow{Number: a.Number, Retries: a.Retries + 1}, steps[a.Number])
	}
	return same, nil
}

// followsTheOrder is true for what must be filled in afresh: a message, whose
// phone may have been corrected, and a row that mirrors the books.
func (a RunAction) followsTheOrder() bool {
	return a.Type == rule.DoZalo || a.Sent.Sheet != nil && a.Sent.Sheet.Key != ""
}

// Dismiss says that a person has seen what failed or is unknown in a run. Its statuses stay.
func (r *Rules) Dismiss(ctx context.Context, by string, id int64) error {
	return r.dismiss(ctx, by, `SELECT key FROM tingting.runs WHERE id = $1`, id)
}

// DismissUpTo is Dismiss for every run up to the newest that the person has seen.
func (r *Rules) DismissUpTo(ctx context.Context, by string, id int64) error {
	return r.dismiss(ctx, by, `SELECT key FROM tingting.runs WHERE key = ANY (ARRAY(`+troubledKeys+`)) AND id <= $1`, id)
}

func (r *Rules) dismiss(ctx context.Context, by, selectKeys string, id int64) error {
	keys := `ARRAY(` + selectKeys + `)`
	batch := &pgx.Batch{}
	batch.Queue(noJIT)
	batch.Queue(`UPDATE tingting.runs SET dismissed = true WHERE key = ANY (`+keys+`) AND state = 'failed' AND NOT dismissed`, id)
	batch.Queue(`UPDATE tingting.run_actions SET dismissed = true WHERE run_key = ANY (`+keys+`) AND ended = 'failed' AND NOT dismissed`, id)
	batch.Queue(`
		UPDATE tingting.task_queue SET cancelled = true
		WHERE id = ANY (ARRAY(SELECT task_id FROM tingting.action_states WHERE run_key = ANY (`+keys+`))) AND status = 'failed' AND NOT cancelled`, id)
	err := r.DB.SendBatch(ctx, batch).Close()
	if err == nil {
		r.Log.InfoContext(ctx, "runs dismissed", "run", id, "by", by)
	}
	return err
}
