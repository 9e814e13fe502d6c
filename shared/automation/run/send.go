package run

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// sender works the tasks of one kind of action.
type sender struct {
	*Runner
	kind action.Kind
}

// attempt is one task's turn.
type attempt struct {
	action.Job
	run    *row
	stored *actionRow
	note
	reserved  bool
	share     int64 // of a receipt: the order's part of its money
	overtaken bool  // by the action of a later event
}

func (a *attempt) endAs(status Status, reason error) {
	a.Status = status
	a.End(queue.Drop(reason))
}

func (s sender) work(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	traits := s.kind.Traits()
	if traits.Pace != nil {
		if wait := traits.Pace(tasks); wait > 0 {
			return []queue.Outcome{queue.Wait(wait, nil)}
		}
	}
	attempts, batch, err := s.prepare(ctx, tasks)
	if err != nil {
		return slices.Repeat([]queue.Outcome{queue.Retry(err)}, len(tasks))
	}
	if len(batch.Open()) > 0 {
		s.kind.Send(ctx, batch)
	}
	outcomes := make([]queue.Outcome, len(tasks))
	for i, a := range attempts {
		outcomes[i] = a.outcome()
	}
	return outcomes
}

// prepare words each task's action, and ends those that are not to be sent now.
func (s sender) prepare(ctx context.Context, tasks []queue.Task) ([]*attempt, *action.Batch, error) {
	attempts, byTask := make([]*attempt, len(tasks)), map[int64]*attempt{}
	for i, task := range tasks {
		attempts[i] = &attempt{Job: action.Job{Task: task}}
		byTask[task.ID] = attempts[i]
	}
	read, taskIDs := &pgx.Batch{}, slices.Collect(maps.Keys(byTask))
	read.Queue(noJIT)
	store.QueueJSON(read, func(run *row) {
		for _, stored := range run.Actions {
			if a := byTask[stored.TaskID]; a != nil {
				a.run, a.stored = run, stored
			}
		}
	}, selectRows(`WHERE id = ANY (ARRAY(SELECT run_id FROM tingting.run_actions WHERE task_id = ANY ($1::bigint[])))`), taskIDs)
	var ahead []*row
	mayMirror := s.kind.Traits().MayMirror
	if mayMirror {
		s.readRunsAhead(read, taskIDs, &ahead)
	}
	p, err := s.readRules(ctx, s.DB, read)
	if err != nil {
		return nil, nil, err
	}
	if mayMirror {
		s.markOvertaken(p, attempts, ahead)
	}
	events, err := s.readSubjects(ctx, p, attempts)
	if err != nil {
		return nil, nil, err
	}
	batch := &action.Batch{MoneySeen: p.money}
	batch.Reserve = func(ctx context.Context) {
		if err := s.reserve(ctx, attempts); err != nil {
			batch.EndAll(queue.Retry(err))
		}
	}
	for _, a := range attempts {
		if batch.Jobs = append(batch.Jobs, &a.Job); a.run == nil {
			a.End(queue.Drop(nil)) // its action has ended, or has a newer task
		} else {
			s.word(p, a, events)
		}
	}
	return attempts, batch, nil
}

// readSubjects reads the events of the actions that use an event's data, and the books for all others.
func (s sender) readSubjects(ctx context.Context, p *present, attempts []*attempt) (map[string]ledger.Event, error) {
	traits := s.kind.Traits()
	attempts = slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.run == nil })
	var ids []string
	for _, a := range attempts {
		do, _ := p.wanted(a.run, a.stored)
		mirrors := (a.stored.Retries > 0 || a.overtaken) && s.kind.Describe(do).Mirrors
		if !traits.Audience.ActsOnOrder() && !a.run.Waits && !mirrors {
			ids = append(ids, a.run.EventID)
		}
	}
	events, err := s.Ledger.EventsByID(ctx, ids...)
	if err != nil {
		return nil, err
	}
	if err := p.readCustomersOf(ctx, maps.Values(events)); err != nil {
		return nil, err
	}
	var runs []*row
	var doubts bool
	for _, a := range attempts {
		if _, kept := events[a.run.EventID]; !kept || a.run.Waits {
			runs, doubts = append(runs, a.run), doubts || doubting(a.run, traits)
		}
	}
	return events, p.readBooks(ctx, runs, doubts)
}

// listLife is how long a reading of the gateways' lists serves an action that is held up in its lane.
const listLife = 10 * time.Minute

// word fills in an attempt's job, or ends it.
func (s sender) word(p *present, a *attempt, events map[string]ledger.Event) {
	run, stored, traits := a.run, a.stored, s.kind.Traits()
	a.ID, a.Rule, a.OrderCode = run.idOf(stored), run.Rule, p.orderCodeOf(run)
	about := p.subject(run)
	if e, kept := events[run.EventID]; kept && !run.Waits {
		about = p.withCustomer(rule.SubjectOf(e))
	}
	if a.FoundAgain = p.foundAgain(about); stored.IsReceipt && about.Transaction != nil {
		a.share = cmp.Or(about.Paid, about.Transaction.ShareOf(a.OrderCode))
	}
	if stored.AttemptedAt != nil {
		if a.Earlier = stored.Sent; traits.AtMostOnce {
			a.endAs(Unknown, senderStopped)
			return
		}
	}
	if p.lostBooksMayHaveSent(run, stored, about) {
		a.endAs(p.doubted(run, stored, about))
		return
	}
	do, skip := p.wanted(run, stored)
	if skip != nil {
		a.endAs(Skipped, skip)
		return
	}
	if lane := laneFor(s.kind.Lane(do), stored.IsReceipt); lane != a.Task.Lane {
		a.End(queue.MoveTo(lane))
		return
	}
	if a.Step = (rule.Step{Action: do}); run.Origin != originTest {
		a.Step = p.fill(run, stored, traits, about)
	}
	listsSince := slices.MaxFunc([]time.Time{run.StartAt, s.StartedAt, p.now.Add(-listLife)}, time.Time.Compare)
	switch held := p.hold(run, stored, traits, listsSince); {
	case a.Skip == moneyLeft:
		a.endAs(Waiting, a.Skip) // a look skips it, under a lock that the money's return cannot slip past
	case a.Skip != nil:
		a.endAs(Skipped, a.Skip)
	case a.Err != nil:
		a.End(queue.Fail(a.Err))
	case s.kind.Lacks() != "":
		a.End(queue.Fail(action.NotSetUp(s.kind)))
	case held != nil:
		a.endAs(Waiting, held)
	}
}

// fill words an action. What reaches a customer or changes the books must still be true, and must not be blank where it lacks its money.
func (p *present) fill(run *row, stored *actionRow, traits action.Traits, about rule.Subject) (step rule.Step) {
	active := p.rules[run.Rule]
	guarded := traits.Audience.ActsOnOrder()
	heldUp := p.now.Sub(stored.QueuedAt) > time.Minute
	switch {
	case guarded:
		if step.Skip = outdated(run, about); step.Skip == nil {
			step.Skip, step.Err = p.test(active, run, about)
		}
		if step.Skip == nil && heldUp && p.tooLate(run, stored) {
			step.Skip = heldPastDue
		}
	case run.Waits && (heldUp || stored.Retries > 0) && !p.hasActedOnOrder(run): // or else it reports what the run did
		step.Skip, step.Err = p.test(active, run, about)
	}
	if step.Stopped() {
		return step
	}
	data := p.See(run.event(), about)
	data.Corrections = stored.Corrections
	data.ToldAsCustomer = traits.Audience == action.Customer && stored.Retries == 0 && p.toldAsCustomer(run, about)
	if step = active.Fill(slices.Index(active.Slots, stored.Slot), data); guarded && step.Skip == nil {
		step.Skip = step.Lacks
	}
	return step
}

func (p *present) hasActedOnOrder(run *row) bool {
	return slices.ContainsFunc(run.Actions, func(a *actionRow) bool {
		return a.Status == Done && p.Kinds.Named(a.Kind).Traits().Audience.ActsOnOrder()
	})
}
