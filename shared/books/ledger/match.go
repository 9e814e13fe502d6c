package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// kindMatch is the task that decides on a transaction. Its payload is the transaction's id.
const kindMatch = "ledger.match"

// matchAgain queues that task for the transactions t that a condition picks.
const matchAgain = `SELECT tingting.add_task('` + kindMatch + `', to_jsonb(t.id)) FROM tingting.transactions t WHERE `

// matchBatch is how many transactions one commit decides. The books' lock is held while it is written.
const matchBatch = 200

// Handlers work the ledger's own tasks.
func (l *Ledger) Handlers() []queue.Handler {
	return []queue.Handler{
		{Kind: kindMatch, Batch: matchBatch, Workers: 1, Work: queue.Together(l.match)},
		{Kind: kindDue, Batch: matchBatch, Workers: 1, Work: queue.Together(l.due)},
	}
}

func (l *Ledger) match(ctx context.Context, tasks []queue.Task) error {
	ids := make([]int64, len(tasks))
	for i, task := range tasks {
		if err := json.Unmarshal(task.Payload, &ids[i]); err != nil {
			return fmt.Errorf("the payload is not a transaction's id: %w", err)
		}
	}
	_, err := l.change(ctx, ByMatching, func(b *books) error {
		b.completes = tasks
		return b.match(ctx, ids)
	})
	return err
}

func (b *books) match(ctx context.Context, ids []int64) error {
	money, err := b.read(ctx, question{transactions: ids, links: true})
	if err != nil {
		return err
	}
	b.reviewAgainUnder(money)
	return b.decide(ctx, money...)
}

// MatchPending decides, here and now, on the money that waits for the drainer.
// Its tasks then find nothing left to do.
func (l *Ledger) MatchPending(ctx context.Context) error {
	ids, err := store.ReadJSON[int64](ctx, l.db, `SELECT to_json(id) FROM tingting.transactions WHERE status = 'pending' ORDER BY id`)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(ids, matchBatch) {
		if _, err := l.change(ctx, ByMatching, func(b *books) error { return b.match(ctx, part) }); err != nil {
			return err
		}
	}
	return nil
}

// decide works out where these transactions belong, together with all whose
// place depends on them: their possible copies, and the other money for the same
// orders. It takes what no person has touched off its orders, and decides again
// in the order of booking. So the order in which reports arrive changes no sum.
func (b *books) decide(ctx context.Context, start ...*moneyRow) error {
	money, err := b.gather(ctx, start)
	if err != nil {
		return err
	}
	for _, t := range money {
		if !t.Touched {
			t.Label, t.CustomerCode = "", ""
			b.allocate(t)
		}
	}
	originals := b.setCopiesAside(money)
	if err := b.payOrders(ctx, originals); err != nil {
		return err
	}
	labelOwnMoves(money)
	return b.labelCounterSales(ctx, money)
}
