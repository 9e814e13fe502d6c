package automation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Consume is the Consumer that starts rules. It reads them in the round trip that reads the events.
func (r *Rules) Consume(read *pgx.Batch) func(context.Context, *Dispatch) error {
	var rules []active
	var noticesOff bool
	r.queueActive(read, func(a active) { rules = append(rules, a) })
	read.Queue(`SELECT EXISTS (SELECT FROM tingting.notices_off)`).QueryRow(func(row pgx.Row) error { return row.Scan(&noticesOff) })
	return func(ctx context.Context, d *Dispatch) error {
		d.NoNotices = d.NoNotices || noticesOff
		if slices.ContainsFunc(rules, func(a active) bool { return a.When.Has(rule.Due) }) {
			d.Drafts = append(d.Drafts, planningFor(d.Events)...)
		}
		return r.start(ctx, d, matches(rules, d.Events))
	}
}

// match is an event and a rule that it starts.
type match struct {
	event ledger.Event
	rule  active
}

// matches leaves out order.due, whose runs are placed ahead of it.
func matches(rules []active, events []ledger.Event) []match {
	var all []match
	for _, e := range events {
		for _, a := range rules {
			if e.RunRules && e.Type != rule.Due && a.When.Has(e.Type) && !e.Timestamp.Before(a.since) {
				all = append(all, match{e, a})
			}
		}
	}
	return all
}

// webhookDelay is more than a gateway usually takes to report a transfer.
const webhookDelay = 15 * time.Minute

func isOfTransaction(eventType string) bool { return strings.HasPrefix(eventType, "transaction.") }

func (r *Rules) start(ctx context.Context, d *Dispatch, matches []match) error {
	if err := r.linkOrders(ctx, matches); err != nil {
		return err
	}
	recent, err := r.recentCalls(ctx, matches)
	if err != nil {
		return err
	}
	var l launch
	runs, spent := make([]runRow, len(matches)), budget{}
	for i, m := range matches {
		e, run := m.event, &runs[i]
		*run = runRow{
			Key: runKey(m.rule.Name, e.ID), Rule: m.rule.Name, RuleVersion: m.rule.version,
			EventID: e.ID, EventType: e.Type, EventAt: e.Timestamp, Origin: string(e.Origin),
			Waits: m.rule.Offset > 0, StartAt: e.Timestamp.Add(m.rule.Offset),
		}
		if rule.IsCustom(e.Type) {
			run.Data = e.Data()
		}
		if t := e.Transaction; t != nil && !t.DateOnly {
			run.heardBy = t.BookedAt.Add(webhookDelay)
		}
		about := subject{e.Order, e.Transaction}
		about.name(run)
		if m.mayLoop() {
			recent[caller{run.Rule, run.OrderCode}]++
		}
		switch {
		case m.mayLoop() && recent[caller{run.Rule, run.OrderCode}] > callsPerHour:
			l.begin(run, rule.Result{Err: errLoop})
		case run.Waits:
			run.State = Waiting
		default:
			l.begin(run, spent.evaluate(m.rule.Program, r.dataOf(*run, about)))
		}
	}
	queueRuns(d.Write, runs)
	l.queueActions(d.Write)
	d.Drafts = append(d.Drafts, l.drafts...)
	return nil
}

// linkOrders reads the order of a transaction that has changed without changing that order.
func (r *Rules) linkOrders(ctx context.Context, matches []match) error {
	unlinked := map[string][]*ledger.Event{}
	for i, m := range matches {
		if t := m.event.Transaction; m.event.Order == nil && t != nil && t.OrderCode != nil {
			unlinked[*t.OrderCode] = append(unlinked[*t.OrderCode], &matches[i].event)
		}
	}
	if len(unlinked) == 0 {
		return nil
	}
	orders, err := r.Books.OrdersByCode(ctx, slices.Collect(maps.Keys(unlinked))...)
	for _, order := range orders {
		for _, e := range unlinked[order.Code] {
			e.Order = &order
		}
	}
	return err
}

// An endpoint that answers a change of an order by changing it again would go on for ever.
const callsPerHour = 50

var errLoop = errors.New("this rule has run 50 times for this order within an hour; its endpoint seems to change the order and so start it again")

type caller struct{ Rule, OrderCode string }

// mayLoop is true for a change that no money brought about, and a rule that calls an endpoint.
func (m match) mayLoop() bool {
	return m.event.Order != nil && m.event.Transaction == nil && m.event.Type != ledger.OrderCreated && m.rule.Does(rule.DoHTTP)
}

func (r *Rules) recentCalls(ctx context.Context, matches []match) (map[caller]int, error) {
	var codes []string
	for _, m := range matches {
		if m.mayLoop() {
			codes = append(codes, m.event.Order.Code)
		}
	}
	if len(codes) == 0 {
		return nil, nil
	}
	type tally struct {
		Rule, OrderCode string
		Count           int
	}
	tallies, err := store.All[tally](ctx, r.DB, `
		SELECT rule, order_code, count(*) FROM tingting.runs
		WHERE order_code = ANY ($1::text[]) AND transaction_id IS NULL AND created_at > now() - interval '1 hour' GROUP BY rule, order_code`, codes)
	recent := map[caller]int{}
	for _, t := range tallies {
		recent[caller{t.Rule, t.OrderCode}] = t.Count
	}
	return recent, err
}
