package queue_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/queue"
)

func TestConcurrentDrainersAndClaimersWorkEachTaskOnce(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 3000)
	var worked [3001]atomic.Int32
	mark := func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		for _, task := range tasks {
			worked[task.ID].Add(1)
		}
		return always(queue.Done())(ctx, tasks)
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			drain(t, queue.NewDrainer(pg.DB, quiet, queue.Options{}, queue.Handler{Kind: "k", Batch: 7, Workers: 3, Work: mark}))
		})
		all.Go(func() { // as a drainer that has lost its lane and does not know it
			for {
				tasks, err := queue.Claim(t.Context(), pg.DB, "k", 7, time.Hour)
				if err == nil && len(tasks) > 0 {
					mark(t.Context(), tasks)
					err = complete(t, pg, tasks)
				}
				if err != nil {
					t.Error(err)
				}
				if len(tasks) == 0 {
					return
				}
			}
		})
	}
	all.Wait()
	for id := 1; id < len(worked); id++ {
		if n := worked[id].Load(); n != 1 {
			t.Fatalf("task %d was worked %d times", id, n)
		}
	}
	expect(t, pg, `status = 'completed' AND attempts = 1`, 3000)
}

func TestLateWorkerCannotOverwriteANewerAttempt(t *testing.T) {
	t.Parallel()
	for name, late := range map[string]queue.Outcome{
		"done": queue.Done(), "retry": queue.Retry(errors.New("late")), "fail": queue.Fail(errors.New("late")), "wait": queue.Wait(time.Hour, nil),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			fill(t, pg, "k", 1)
			w, started, finish := held(late)
			var slow sync.WaitGroup
			slow.Go(func() { drain(t, drainer(pg, "k", w)) })
			<-started
			expireLeases(t, pg)
			newer, err := queue.Claim(t.Context(), pg.DB, "k", 1, time.Hour)
			if err != nil || len(newer) != 1 {
				t.Fatalf("the expired task did not come back: %v", err)
			}
			close(finish)
			slow.Wait()
			expect(t, pg, `status = 'processing' AND attempts = 2 AND retry_count = 0 AND errors IS NULL`, 1)
			if err := complete(t, pg, newer); err != nil {
				t.Errorf("the newer claim was lost: %v", err)
			}
		})
	}
}

func TestSurplusDrainerLeavesAndTheHolderTakesItsTask(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 1)
	w, started, finish := held(queue.Done())
	var holder sync.WaitGroup
	holder.Go(func() {
		if next := drain(t, drainer(pg, "k", w)); !next.IsZero() {
			t.Errorf("an empty queue asked for a wake at %v", next)
		}
	})
	<-started
	fill(t, pg, "k", 1)
	if next := drain(t, drainer(pg, "k", always(queue.Fail(errors.New("surplus"))))); next.IsZero() {
		t.Error("nobody would come back if the holder died")
	}
	close(finish)
	holder.Wait()
	expect(t, pg, `status = 'completed'`, 2)
}

func TestHangingLaneHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "slow", 100)
	w, started, finish := held(queue.Done())
	d := queue.NewDrainer(pg.DB, quiet, queue.Options{},
		queue.Handler{Kind: "slow", Batch: 10, Work: w}, queue.Handler{Kind: "quick", Batch: 10, Work: always(queue.Done())})
	ctx, stop := context.WithCancel(t.Context())
	var server sync.WaitGroup
	server.Go(func() { d.Serve(ctx) })
	<-started
	fill(t, pg, "quick", 1)
	d.Wake()
	pgtest.Eventually(t, "the quick task is done", func() bool { return count(t, pg, `status = 'completed'`) == 1 })

	stop()
	close(finish)
	server.Wait()
	expect(t, pg, `kind = 'slow' AND status = 'completed'`, 10)
	expect(t, pg, `status = 'pending' AND attempts = 0`, 90)
}

func TestDrainerStopsBeforeItsDeadlineAndGivesBackWhatItDidNotStart(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 30)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	next, err := drainer(pg, "k", func(ctx context.Context, _ []queue.Task) []queue.Outcome {
		<-ctx.Done()
		return []queue.Outcome{queue.Done()}
	}).Drain(ctx)
	if err != nil || next.IsZero() {
		t.Errorf("got %v, %v; want a wake for the rest", next, err)
	}
	expect(t, pg, `status = 'completed'`, 1)
	expect(t, pg, `status = 'pending' AND attempts = 0`, 29)
}

func TestOnlyNearRetriesAndChosenTimesAskForAWake(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setup    string
		min, max time.Duration
	}{
		"near retry":  {`retry_count = 6`, 30 * time.Second, 80 * time.Second},
		"far retry":   {`retry_count = 10`, 0, 0},
		"chosen time": {`run_at = now() + interval '40 minutes'`, 35 * time.Minute, 41 * time.Minute},
		"far time":    {`run_at = now() + interval '2 days'`, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			fill(t, pg, "k", 1)
			pg.Exec(t, `UPDATE tingting.task_queue SET `+c.setup)
			next := drain(t, drainer(pg, "k", always(queue.Retry(errors.New("no")))))
			if wait := time.Until(next); next.IsZero() != (c.max == 0) || c.max > 0 && (wait < c.min || wait > c.max) {
				t.Errorf("next wake at %v", next)
			}
		})
	}
}
