// Package dispatch hands new events to their consumers: the team's notices, the
// events that are forwarded to the shop, and the shop's own rules. Each event is
// dispatched once, in the commit that holds all that follows from it.
package dispatch

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// Consumer acts on events, oldest first, by adding statements to their commit.
type Consumer func(ctx context.Context, events []ledger.Event, commit *pgx.Batch) error

// Drafting is the Consumer of a function that only drafts tasks.
func Drafting(draft func([]ledger.Event) []queue.Draft) Consumer {
	return func(_ context.Context, events []ledger.Event, commit *pgx.Batch) error {
		return queue.AddTo(commit, draft(events)...)
	}
}

// A dispatch takes no further task once it has this many snapshots.
const enoughSnapshots = 1000

// Handler works ledger.KindDispatch.
func Handler(books *ledger.Ledger, consumers ...Consumer) queue.Handler {
	together := queue.Together(func(ctx context.Context, tasks []queue.Task) error { return dispatch(ctx, books, consumers, tasks) })
	return queue.Handler{Kind: ledger.KindDispatch, Batch: 200, Workers: 1, Work: func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		taken := 0
		for snapshots := 0; taken < len(tasks) && snapshots < enoughSnapshots; taken++ {
			ids, _ := snapshotsOf(tasks[taken]) // dispatch reports a bad payload
			snapshots += len(ids)
		}
		return together(ctx, tasks[:taken])
	}}
}

func snapshotsOf(tasks ...queue.Task) (all []int64, err error) {
	for _, task := range tasks {
		var ids []int64
		if err := json.Unmarshal(task.Payload, &ids); err != nil {
			return nil, fmt.Errorf("the payload is not a list of snapshots: %w", err)
		}
		all = append(all, ids...)
	}
	return all, nil
}

func dispatch(ctx context.Context, books *ledger.Ledger, consumers []Consumer, tasks []queue.Task) error {
	ids, err := snapshotsOf(tasks...)
	if err != nil {
		return err
	}
	events, err := books.EventsOf(ctx, ids...)
	if err != nil {
		return err
	}
	commit := &pgx.Batch{}
	queue.CompleteIn(commit, tasks)
	for _, consume := range consumers {
		if err := consume(ctx, events, commit); err != nil {
			return err
		}
	}
	return books.DB().SendBatch(ctx, commit).Close()
}
