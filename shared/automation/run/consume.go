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
	"github.com/tingting/tingting/shared/books/ledger"
)

// UndoTime is how long a message to a customer waits after a person's act, so that Undo stops it.
const UndoTime = 30 * time.Second

// Consume is the dispatch.Consumer that starts rules.
func (r *Runner) Consume(ctx context.Context, events []ledger.Event, commit *pgx.Batch) error {
	err := r.startRules(ctx, events, commit)
	queueMissedCalls(commit, events)
	return err
}

func (r *Runner) startRules(ctx context.Context, events []ledger.Event, commit *pgx.Batch) error {
	read := &pgx.Batch{}
	read.Queue(shareRules)
	p, err := r.readRules(ctx, r.DB, read)
	if err != nil || len(p.rules) == 0 {
		return err
	}
	rules := slices.SortedFunc(maps.Values(p.rules), func(a, b Active) int { return cmp.Compare(a.Name, b.Name) })
	starting := slices.DeleteFunc(slices.Clone(events), func(e ledger.Event) bool { return !e.RunRules })
	if err := p.readCustomersOf(ctx, slices.Values(starting)); err != nil {
		return err
	}
	var runs []*row
	for _, e := range starting {
		for _, a := range rules {
			// The runs of order.due and customer.due are placed ahead of them.
			if !rule.IsDue(e.Type) && a.When.Has(e.Type) && !e.Timestamp.Before(a.since) {
				runs = append(runs, p.newRun(a, e))
			}
		}
	}
	commit.Queue(shareRules)
	queueNew(commit, runs...)
	if slices.ContainsFunc(rules, func(a Active) bool { return a.When.Has(rule.Due) }) {
		queueDueRunsOfOrders(commit, events)
	}
	if slices.ContainsFunc(rules, func(a Active) bool { return a.When.Has(rule.CustomerDue) }) {
		queueCustomersDueRunsOfOrders(commit, events)
	}
	queueBooksChanged(commit, events, slices.ContainsFunc(rules, func(a Active) bool { return a.When.Has(ledger.OrderSettled) }))
	queueTimer(commit)
	return nil
}

// newRun starts a rule that does not wait on the event's own data. What holds an action up is found when it is sent.
func (p *present) newRun(a Active, e ledger.Event) *row {
	run := &row{
		Key: keyOf(a.Name, e.ID), Rule: a.Name, EventID: e.ID, EventType: e.Type, EventAt: e.Timestamp, Origin: string(e.Origin),
		Waits: a.Offset > 0, StartAt: e.Timestamp.Add(a.Offset), State: Waiting,
	}
	if rule.IsCustom(e.Type) {
		run.Data = e.Data()
	}
	about := p.withCustomer(rule.SubjectOf(e))
	if run.setSubject(about); run.Waits {
		run.LookAt = &run.StartAt
		return run
	}
	p.start(run, a, about, nil)
	for i, fresh := range run.Actions {
		kind := p.Kinds.Named(fresh.Kind)
		if kind.Traits().Audience == action.Customer && e.By.IsPerson() {
			fresh.QueuedAt = e.Timestamp.Add(UndoTime)
		}
		fresh.giveTask(run, kind.Lane(a.Do[i]), fresh.QueuedAt)
	}
	return run
}

// queueBooksChanged has what waits for money looked at again, and brings back the messages whose money may have returned.
// For those of order.settled, any money will do.
func queueBooksChanged(commit *pgx.Batch, events []ledger.Event, anyMoney bool) {
	var regained []string
	var byPerson, changed bool
	for _, e := range events {
		changed = changed || !rule.IsCustom(e.Type)
		if e.Type == ledger.TransactionUpdated || anyMoney && e.Type == ledger.TransactionReceived {
			byPerson = byPerson || e.By.IsPerson()
			for _, share := range e.Transaction.Allocations {
				regained = append(regained, share.OrderCode)
			}
			if code := rule.SubjectOf(e).CustomerCode(); code != "" {
				regained = append(regained, code, e.Transaction.CustomerCode)
			}
		}
	}
	if len(regained) > 0 {
		const isAbout = `(order_code = ANY ($1::text[]) OR customer_code = ANY ($1))`
		var wait time.Duration
		if byPerson {
			wait = UndoTime
		}
		commit.Queue(`
			UPDATE tingting.runs r SET look_at = now()
			WHERE `+isAbout+` AND EXISTS (SELECT FROM tingting.run_actions WHERE run_id = r.id AND code = $2)`, regained, moneyLeft.Code)
		commit.Queue(`
			UPDATE tingting.run_actions SET status = 'waiting', queued_at = now() + $3::interval
			WHERE code = $2 AND run_id = ANY (ARRAY(SELECT id FROM tingting.runs WHERE `+isAbout+`))`, regained, moneyLeft.Code, wait)
	}
	if byPerson { // the act may end a hold, and be undone
		commit.Queue(`UPDATE tingting.run_actions SET queued_at = now() + $2::interval WHERE `+isParked+` AND code = ANY ($1)`, heldByMoney, UndoTime)
	}
	if changed {
		commit.Queue(lookAgain(`code = ANY ($1)`), endedByTheBooks)
	}
}
