package queue_test

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/queue"
)

var quiet = slog.New(slog.DiscardHandler)

type work = func(context.Context, []queue.Task) []queue.Outcome

// fill queues n tasks whose payloads are 1 to n. They have keys, so they stay when they complete.
func fill(t *testing.T, pg *pgtest.Database, kind string, n int) {
	t.Helper()
	pg.Exec(t, `INSERT INTO tingting.task_queue (kind, payload, idempotency_key) SELECT $1, to_jsonb(n), gen_random_uuid()::text FROM generate_series(1, $2::int) n`, kind, n)
}

func count(t *testing.T, pg *pgtest.Database, where string) int64 {
	t.Helper()
	return pg.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE `+where)
}

func expect(t *testing.T, pg *pgtest.Database, where string, want int64) {
	t.Helper()
	if got := count(t, pg, where); got != want {
		t.Errorf("%d tasks have %s, want %d", got, where, want)
	}
}

func always(outcome queue.Outcome) work {
	return func(_ context.Context, tasks []queue.Task) []queue.Outcome {
		return slices.Repeat([]queue.Outcome{outcome}, len(tasks))
	}
}

// each works the ten tasks of a batch at once.
func each(one func(context.Context, queue.Task) queue.Outcome) work { return queue.InOrder(10, one) }

func drainer(pg *pgtest.Database, kind string, w work) *queue.Drainer {
	return queue.NewDrainer(pg.DB, quiet, queue.Options{Secrets: []string{"hush"}}, queue.Handler{Kind: kind, Batch: 10, Work: w})
}

func drain(t *testing.T, d *queue.Drainer) time.Time {
	t.Helper()
	next, err := d.Drain(t.Context())
	if err != nil {
		t.Error(err)
	}
	return next
}

// expireLeases is the passing of a lease's time.
func expireLeases(t *testing.T, pg *pgtest.Database) {
	t.Helper()
	pg.Exec(t, `UPDATE tingting.task_queue SET lease_until = now() WHERE claim IS NOT NULL`)
	pg.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
}

// held returns a Work that says when it has started, and ends with outcome when told.
func held(outcome queue.Outcome) (w work, started, finish chan struct{}) {
	started, finish = make(chan struct{}, 100), make(chan struct{})
	return func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		started <- struct{}{}
		<-finish
		return always(outcome)(ctx, tasks)
	}, started, finish
}

func complete(t *testing.T, pg *pgtest.Database, tasks []queue.Task) error {
	batch := &pgx.Batch{}
	queue.CompleteIn(batch, tasks)
	return pg.DB.SendBatch(t.Context(), batch).Close()
}
