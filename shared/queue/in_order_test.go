package queue_test

import (
	"context"
	"slices"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/queue"
)

// The oldest batch is slow to begin: it is held until two newer ones have begun.
func TestANewerBatchNeverOvertakesAnOlderOne(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 12)
	var started []int64
	inOrder := queue.InOrder(1, func(_ context.Context, task queue.Task) queue.Outcome {
		started = append(started, task.ID)
		return queue.Done()
	})
	behind := make(chan struct{}, 3)
	slowToBegin := func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		if tasks[0].ID == 1 {
			<-behind
			<-behind
		} else {
			behind <- struct{}{}
		}
		return inOrder(ctx, tasks)
	}
	drain(t, queue.NewDrainer(pg.DB, quiet, queue.Options{}, queue.Handler{Kind: "k", Batch: 3, Workers: 3, Work: slowToBegin}))
	if len(started) != 12 || !slices.IsSorted(started) {
		t.Errorf("the tasks started as %v", started)
	}
}

func TestABatchThatEndsWithoutStartingHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 3)
	inOrder := queue.InOrder(1, func(context.Context, queue.Task) queue.Outcome { return queue.Done() })
	behind := make(chan struct{}, 2)
	firstPanics := func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		if tasks[0].ID == 1 {
			<-behind
			panic("before it started anything")
		}
		behind <- struct{}{}
		return inOrder(ctx, tasks)
	}
	drain(t, queue.NewDrainer(pg.DB, quiet, queue.Options{}, queue.Handler{Kind: "k", Batch: 1, Workers: 2, Work: firstPanics}))
	expect(t, pg, `status = 'completed'`, 2)
}
