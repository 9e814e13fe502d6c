package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/queue"
)

// kindLook is the task that looks at the runs whose look_at has come. It has no payload.
const kindLook = "rule.look"

const runsPerLook = 200

// queueTimer comes last in a commit that sets a look_at. A long wait is not worth a
// wake of the database, and so has a timer of its own.
func queueTimer(batch *pgx.Batch) {
	batch.Queue(`
		SELECT tingting.ensure_task($1, (SELECT min(look_at) FROM tingting.runs WHERE look_at IS NOT NULL AND waited_long = long), long)
		FROM unnest('{false, true}'::boolean[]) AS long`, kindLook)
}

func (r *Runner) look(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	outcome := queue.Committed()
	err := r.readLists(ctx)
	if err == nil {
		err = r.DB.Tx(ctx, func(tx pgx.Tx) error { return r.lookAtDue(ctx, tx, tasks) })
	}
	if err != nil {
		outcome = queue.Retry(err)
	}
	return slices.Repeat([]queue.Outcome{outcome}, len(tasks))
}

// readLists reconciles once for all the waits that have ended on unpaid orders. A
// gateway's failure is stored, and holds those runs.
func (r *Runner) readLists(ctx context.Context) error {
	var lists []intake.ListState
	var since time.Time
	batch := &pgx.Batch{}
	r.Reconciler.Lists().In(batch, &lists)
	store.Row(pgx.RowTo[time.Time], `
		SELECT coalesce(max(look_at), '0001-01-01Z') FROM tingting.runs r
		WHERE look_at <= now() AND waited_long IN (false, true) AND waits
		  AND coalesce((SELECT owed > 0 FROM tingting.orders WHERE code = r.order_code), transaction_id IS NOT NULL
		               OR EXISTS (SELECT FROM tingting.orders WHERE customer_code = r.customer_code AND owed > 0))
		  AND (state = 'waiting' OR EXISTS (SELECT FROM tingting.run_actions WHERE run_id = r.id AND `+isParked+` AND code <> ALL ($1)))`,
		endedByTheBooks).In(batch, &since)
	if err := r.DB.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	if slices.ContainsFunc(lists, func(list intake.ListState) bool { return list.ReadAt.Before(since) }) {
		deadline, _ := ctx.Deadline()
		listing, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
		if _, err := r.Reconciler.Reconcile(listing); err != nil {
			r.Log.WarnContext(ctx, "reconciliation failed", "error", err)
		}
	}
	return nil
}

func (r *Runner) lookAtDue(ctx context.Context, tx pgx.Tx, tasks []queue.Task) error {
	var runs []*row
	read := &pgx.Batch{}
	read.Queue(shareRules)
	store.QueueJSON(read, func(run *row) { runs = append(runs, run) }, selectRows(`
		WHERE id = ANY (ARRAY(SELECT id FROM tingting.runs WHERE look_at <= now() AND waited_long IN (false, true)
		                      ORDER BY waited_long, look_at LIMIT $1 FOR UPDATE SKIP LOCKED)) ORDER BY id`), runsPerLook)
	p, err := r.readRules(ctx, tx, read)
	if err != nil {
		return err
	}
	if err := p.readBooks(ctx, runs, true); err != nil {
		return err
	}
	for _, run := range runs {
		p.advance(run)
	}
	write := &pgx.Batch{}
	queue.CompleteIn(write, tasks)
	queueChanged(write, runs...)
	queueTimer(write)
	return tx.SendBatch(ctx, write).Close()
}

// advance takes a run as far as it can go now: it starts it, and gives its parked actions their tasks.
func (p *present) advance(run *row) {
	run.LookAt = nil
	a, skip := p.ruleOf(run)
	if run.State == Waiting {
		if due := run.EventAt.Add(a.offset()); skip == nil && run.AskedBy == "" && due.After(p.now) {
			run.StartAt, run.LookAt = due, &due // the rule's wait has grown
			return
		}
		if skip != nil {
			run.Key = "" // the same moment may be wanted again
		}
		p.start(run, a, p.subject(run), skip)
	}
	for _, parked := range run.Actions {
		if parked.parked() {
			p.release(run, parked)
		}
	}
}

func (a Active) offset() time.Duration {
	if a.Program == nil {
		return 0
	}
	return a.Offset
}

// start tests a run's condition, and gives it its actions.
func (p *present) start(run *row, a Active, s rule.Subject, skip *cause.Cause) {
	var err error
	if skip == nil {
		skip, err = p.test(a, run, s)
	}
	switch {
	case err != nil:
		run.State, run.Reason = Failed, reasonOf(err)
	case skip != nil:
		run.State, run.Reason = Skipped, reasonOf(skip)
	default:
		run.State, run.Reason = started, Reason{}
		for i, do := range a.Do {
			receipt := p.Kinds.Named(do.Kind).Traits().Audience == action.Customer && run.TransactionID != 0 && (!run.Waits || rule.IsReceipt(run.EventType))
			run.Actions = append(run.Actions, &actionRow{Number: i, Slot: a.Slots[i], Kind: do.Kind, Status: Waiting, IsReceipt: receipt, QueuedAt: p.now})
		}
	}
}

// release gives a parked action its task, unless it is no longer wanted or must still wait.
func (p *present) release(run *row, a *actionRow) {
	if slices.Contains(heldByMoney, a.Code) && a.QueuedAt.After(p.now) { // a person has just acted, and may undo it
		run.lookBy(a.QueuedAt)
		return
	}
	heldBefore := a.Reason
	a.changed = true
	do, skip := p.wanted(run, a)
	if skip == nil {
		skip = p.overtaken(run, a)
	}
	if skip != nil {
		a.Status, a.Reason = Skipped, reasonOf(skip)
		return
	}
	if about := p.subject(run); p.lostBooksMayHaveSent(run, a, about) {
		status, why := p.doubted(run, a, about)
		a.Status, a.Reason = status, reasonOf(why)
		return
	}
	kind := p.Kinds.Named(a.Kind)
	if held := p.hold(run, a, kind.Traits(), run.StartAt); held != nil {
		a.Reason = reasonOf(held)
		if next := p.nextLook(a, heldBefore); next != nil {
			run.lookBy(*next)
		}
		return
	}
	a.giveTask(run, kind.Lane(do), a.QueuedAt)
}

func (run *row) lookBy(at time.Time) {
	if run.LookAt == nil || at.Before(*run.LookAt) {
		run.LookAt = &at
	}
}

// overtaken says why an action that was held is not to go after all, or returns nil.
func (p *present) overtaken(run *row, a *actionRow) *cause.Cause {
	if a.Code == moneyLeft.Code {
		return outdated(run, p.subject(run))
	}
	if a.Code == "" || !run.Waits {
		return nil
	}
	if skip, _ := p.test(p.rules[run.Rule], run, p.subject(run)); skip != nil { // an error is met again when it is worded
		return skip
	}
	if a.Code != moneyPending.Code && p.tooLate(run, a) {
		return heldPastDue
	}
	return nil
}

func (a *actionRow) giveTask(run *row, lane string, at time.Time) {
	a.Reason, a.changed = Reason{}, true
	a.Task = &newTask{laneFor(lane, a.IsReceipt), at, intention{run.Rule, run.OrderCode}}
}

// receiptLane ends the name of a lane in which receipts pass a backlog of reminders.
const receiptLane = ":receipts"

// Destination returns a lane's name, without what sets receipts apart.
func Destination(lane string) string { return strings.TrimSuffix(lane, receiptLane) }

// laneFor is the reverse of Destination.
func laneFor(destination string, isReceipt bool) string {
	if isReceipt {
		return destination + receiptLane
	}
	return destination
}

// wanted returns an action as its rule has it now, or why it is no longer wanted. A test keeps its own wording.
func (p *present) wanted(run *row, a *actionRow) (rule.Action, *cause.Cause) {
	if run.Origin == originTest {
		return a.Sent, nil
	}
	active, skip := p.ruleOf(run)
	if skip != nil {
		return rule.Action{}, skip
	}
	if i := slices.Index(active.Slots, a.Slot); i >= 0 && i < len(active.Do) {
		return active.Do[i], nil
	}
	return rule.Action{}, actionRemoved
}

// tooLate reports whether something that was meant for before the due time would now come after it.
func (p *present) tooLate(run *row, a *actionRow) bool {
	return rule.IsDue(run.EventType) && p.rules[run.Rule].Before != "" && run.AskedBy == "" && a.Retries == 0 && p.now.After(run.EventAt)
}
