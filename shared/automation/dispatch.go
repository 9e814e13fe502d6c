// Package automation turns events into tasks: the team's notices, the events
// that are forwarded to the shop, and the shop's own rules. Each event is
// dispatched once, in the commit that queues all of its tasks.
package automation

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// Dispatch is some new events, and the commit that acts on them.
type Dispatch struct {
	Events []ledger.Event // oldest first
	Write  *pgx.Batch
	Drafts []queue.Draft
	// NoNotices is set by a consumer to keep the built-in notices, which come last, from being sent.
	NoNotices bool
}

// Consumer acts on events. It may add reads to the round trip that fetches them.
// The function that it returns then gets the events, and adds to their commit.
type Consumer func(read *pgx.Batch) func(context.Context, *Dispatch) error

const (
	tasksPerDispatch = 200
	// A dispatch takes no further task once it has this many rows of events.
	rowsPerDispatch = 1000
)

// Dispatcher returns the handler that hands new events to the consumers, in their order.
func Dispatcher(db *store.DB, books *ledger.Ledger, consumers ...Consumer) queue.Handler {
	together := queue.Together(func(ctx context.Context, tasks []queue.Task) error { return dispatch(ctx, db, books, consumers, tasks) })
	return queue.Handler{Kind: ledger.KindDispatch, Batch: tasksPerDispatch, Workers: 1, Work: func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		taken := 0
		for rows := 0; taken < len(tasks) && rows < rowsPerDispatch; taken++ {
			ids, _ := rowsOf(tasks[taken]) // dispatch reports a bad payload
			rows += len(ids)
		}
		return together(ctx, tasks[:taken])
	}}
}

func rowsOf(tasks ...queue.Task) (all []int64, err error) {
	for _, task := range tasks {
		var ids []int64
		if err := json.Unmarshal(task.Payload, &ids); err != nil {
			return nil, fmt.Errorf("the payload is not a list of events: %w", err)
		}
		all = append(all, ids...)
	}
	return all, nil
}

func dispatch(ctx context.Context, db *store.DB, books *ledger.Ledger, consumers []Consumer, tasks []queue.Task) error {
	ids, err := rowsOf(tasks...)
	if err != nil {
		return err
	}
	read := &pgx.Batch{}
	var steps []func(context.Context, *Dispatch) error
	for _, consumer := range consumers {
		steps = append(steps, consumer(read))
	}
	if err := db.SendBatch(ctx, read).Close(); err != nil {
		return err
	}
	d := &Dispatch{Write: &pgx.Batch{}}
	if d.Events, err = books.EventsOf(ctx, ids...); err != nil {
		return err
	}
	queue.CompleteIn(d.Write, tasks)
	for _, consume := range steps {
		if err := consume(ctx, d); err != nil {
			return err
		}
	}
	if err := queue.AddTo(d.Write, d.Drafts...); err != nil {
		return err
	}
	return db.SendBatch(ctx, d.Write).Close()
}
