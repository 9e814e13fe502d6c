package run

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
)

// Edit is a rule as it is about to be.
type Edit struct {
	Name string
	// To is zero if the rule will be off, or deleted.
	To      Active
	Deleted bool
}

func (e Edit) events() []string {
	if e.To.Program == nil {
		return []string{}
	}
	return e.To.When
}

// unwanted picks the runs w of the rule $1 whose event is not among $2.
const unwanted = `w.rule = $1 AND w.origin <> 'test' AND w.event_type <> ALL ($2::text[])`

// heldActions picks the actions a of the rule $1 that wait, with their runs w.
const heldActions = `a.status = 'waiting' AND w.id = a.run_id AND w.rule = $1 AND w.origin <> 'test'`

// QueueEdit brings a rule's runs in line with it, in the commit that has stored the rule under LockRules.
func (r *Runner) QueueEdit(batch *pgx.Batch, e Edit) {
	batch.Queue(`
		UPDATE tingting.runs w SET state = 'skipped', code = $3, key = NULL, start_at = now(), look_at = NULL
		WHERE state = 'waiting' AND `+unwanted, e.Name, e.events(), ruleOff.Code)
	// An action that is being sent at this moment finds out by itself.
	batch.Queue(`
		WITH unwanted AS (
			SELECT a.run_id, a.number, a.task_id, CASE WHEN `+unwanted+` THEN $4 ELSE $5 END AS code
			FROM tingting.run_actions a, tingting.runs w WHERE `+heldActions+` AND (`+unwanted+` OR a.slot <> ALL ($3::int[]))),
		dropped AS MATERIALIZED (SELECT unnest(tingting.drop_tasks(ARRAY(SELECT task_id FROM unwanted))) AS task_id)
		UPDATE tingting.run_actions a SET status = 'skipped', code = u.code, detail = '', task_id = NULL
		FROM unwanted u WHERE (a.run_id, a.number) = (u.run_id, u.number) AND (u.task_id IS NULL OR u.task_id IN (SELECT * FROM dropped))`,
		e.Name, e.events(), append([]int32{}, e.To.Slots...), ruleOff.Code, actionRemoved.Code)
	if e.Deleted {
		queueDismissal(batch, `rule = $1`, e.Name)
	}
	if e.To.Program == nil {
		return
	}
	batch.Queue(`
		UPDATE tingting.runs SET start_at = greatest(event_at + $2::interval, now()), look_at = greatest(event_at + $2::interval, now())
		WHERE state = 'waiting' AND rule = $1 AND asked_by IS NULL AND start_at <> event_at + $2::interval`, e.Name, e.To.Offset)
	for i, do := range e.To.Do {
		lane := r.Kinds.Named(do.Kind).Lane(do)
		for _, isReceipt := range []bool{false, true} {
			batch.Queue(`
				SELECT tingting.move_tasks(ARRAY(
					SELECT task_id FROM tingting.run_actions a, tingting.runs w WHERE `+heldActions+` AND slot = $2 AND is_receipt = $3), $4)`,
				e.Name, e.To.Slots[i], isReceipt, laneFor(lane, isReceipt))
		}
	}
	if e.To.When.Has(rule.Due) {
		queueDueRunsOfRule(batch, e.Name)
	}
	if e.To.When.Has(rule.CustomerDue) {
		queueCustomersDueRunsOfRule(batch, e.Name)
	}
	queueTimer(batch)
}

// Impact is what an edit would do to the runs that wait.
type Impact struct {
	Dropped int // runs that would never act, or not wholly
	AtOnce  int // orders that the rule would act on at once
}

// ImpactOf changes nothing.
func (r *Runner) ImpactOf(ctx context.Context, e Edit) (impact Impact, err error) {
	var early []*row
	batch := &pgx.Batch{}
	store.Row(pgx.RowTo[int], `
		SELECT (SELECT count(*) FROM tingting.runs w WHERE state = 'waiting' AND `+unwanted+`)
		     + (SELECT count(DISTINCT w.id) FROM tingting.run_actions a, tingting.runs w WHERE `+heldActions+` AND (`+unwanted+` OR a.slot <> ALL ($3::int[])))`,
		e.Name, e.events(), append([]int32{}, e.To.Slots...)).In(batch, &impact.Dropped)
	store.QueueJSON(batch, func(run *row) { early = append(early, run) }, selectRows(`
		WHERE state = 'waiting' AND rule = $1 AND event_type = ANY ($2::text[]) AND start_at > now() AND event_at + $3::interval <= now()`),
		e.Name, e.events(), e.To.offset())
	p, err := r.readRules(ctx, r.DB, batch)
	if err != nil {
		return impact, err
	}
	impact.AtOnce, err = p.countActing(ctx, e.To, early)
	return impact, err
}

// countActing counts the runs for which a rule's condition holds now.
func (p *present) countActing(ctx context.Context, a Active, runs []*row) (n int, _ error) {
	for part := range slices.Chunk(runs, 2000) {
		clear(p.orders)
		if err := p.readBooks(ctx, part, false); err != nil {
			return 0, err
		}
		for _, run := range part {
			if skip, err := p.test(a, run, p.subject(run)); skip == nil && err == nil {
				n++
			}
		}
	}
	return n, nil
}
