package queue_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

func TestBackoffStartsAtASecondIsJitteredAndLastsAboutThreeDays(t *testing.T) {
	t.Parallel()
	var total time.Duration
	for n := 1; n <= queue.MaxRetries; n++ {
		total += queue.Backoff(n)
	}
	first, again := queue.Backoff(1), queue.Backoff(1)
	if first < 800*time.Millisecond || first > 1200*time.Millisecond || first == again || total < 58*time.Hour || total > 89*time.Hour {
		t.Errorf("first waits %v and %v, total %v", first, again, total)
	}
}

func TestRetryIsRepeatedWithinOneDrainUntilItSucceeds(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 1)
	drain(t, drainer(pg, "k", each(func(_ context.Context, task queue.Task) queue.Outcome {
		if task.RetryCount < 2 {
			return queue.Retry(errors.New("not yet"))
		}
		return queue.Done()
	})))
	expect(t, pg, `status = 'completed' AND retry_count = 2 AND finished_at > created_at + interval '2 seconds'`, 1)
}

func TestLastRetryFailsWithACleanErrorAndSparesItsBatch(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 10)
	pg.Exec(t, `UPDATE tingting.task_queue SET retry_count = $1 WHERE id = 3`, queue.MaxRetries)
	drain(t, drainer(pg, "k", each(func(_ context.Context, task queue.Task) queue.Outcome {
		if task.ID == 3 {
			return queue.Retry(errors.New("bad\x00bytes\xff and hush"))
		}
		return queue.Done()
	})))
	expect(t, pg, `status = 'completed'`, 9)
	health, err := queue.Health().From(t.Context(), pg.DB)
	if err != nil || len(health) != 1 || health[0].Failed != 1 || health[0].LastError != "bad bytes\uFFFD and [masked]" {
		t.Errorf("got %+v, %v", health, err)
	}
}

func TestWaitPausesTheLaneForEveryDrainerAndCostsNoAttempt(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 3)
	next := drain(t, drainer(pg, "k", always(queue.Wait(4*time.Minute, errors.New("429")))))
	if wait := time.Until(next); wait < 3*time.Minute || wait > 5*time.Minute {
		t.Errorf("next wake in %v", wait)
	}
	fill(t, pg, "k", 1)
	drain(t, drainer(pg, "k", always(queue.Done())))
	expect(t, pg, `status = 'pending' AND attempts = 0 AND retry_count = 0`, 4)
}

func TestDownOrBlockedDestinationRestsItsLaneAndKeepsItsBacklog(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		outcome   queue.Outcome
		untouched int64
		blocked   string
	}{
		"down":    {queue.Unreachable(errors.New("timeout")), 90, ""},
		"blocked": {queue.Blocked(errors.New("kicked")), 100, "kicked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			fill(t, pg, "k", 100)
			pg.Exec(t, `INSERT INTO tingting.task_lanes (kind, failures) VALUES ('k', 12)`)
			if next := drain(t, drainer(pg, "k", always(c.outcome))); !next.IsZero() {
				t.Errorf("a dead destination asked for a wake at %v", next)
			}
			expect(t, pg, `status = 'pending' AND attempts = 0`, c.untouched)
			if health, err := queue.Health().From(t.Context(), pg.DB); err != nil || health[0].Blocked != c.blocked || health[0].Waiting != 100 {
				t.Errorf("got %+v, %v", health, err)
			}

			expireLeases(t, pg)
			drain(t, drainer(pg, "k", always(queue.Done())))
			expect(t, pg, `status = 'completed'`, 100)
			if n := pg.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE failures = 0 AND problem = ''`); n != 1 {
				t.Error("success did not clear the lane's trouble")
			}
		})
	}
}

func TestADestinationThatKeepsFailingGetsFewerWakes(t *testing.T) {
	t.Parallel()
	for failures, wakes := range map[int]bool{0: true, 9: false} {
		pg := pgtest.New(t)
		fill(t, pg, "k", 1)
		pg.Exec(t, `UPDATE tingting.task_queue SET retry_count = 7`) // the next backoff is about two minutes
		pg.Exec(t, `INSERT INTO tingting.task_lanes (kind, failures) VALUES ('k', $1)`, failures)
		if next := drain(t, drainer(pg, "k", always(queue.Retry(errors.New("404"))))); next.IsZero() == wakes {
			t.Errorf("after %d failures and one more, the next wake is at %v", failures, next)
		}
	}
}

func TestPanickingTaskFailsAlone(t *testing.T) {
	t.Parallel()
	one := func(_ context.Context, task queue.Task) queue.Outcome {
		if task.ID == 4 {
			panic("boom")
		}
		return queue.Done()
	}
	for name, w := range map[string]work{
		"each": each(one),
		"as a batch": func(ctx context.Context, tasks []queue.Task) (outcomes []queue.Outcome) {
			for _, task := range tasks {
				outcomes = append(outcomes, one(ctx, task))
			}
			return outcomes
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			fill(t, pg, "k", 25)
			drain(t, drainer(pg, "k", w))
			expect(t, pg, `id = 4 AND status = 'failed' AND errors -> 0 ->> 'message' = 'panic: boom'`, 1)
			expect(t, pg, `status = 'completed'`, 24)
		})
	}
}

const victimURL = "QUEUE_TEST_VICTIM_URL"

// TestMain doubles as a drainer process that task 4 kills.
func TestMain(m *testing.M) {
	url := os.Getenv(victimURL)
	if url == "" {
		os.Exit(m.Run())
	}
	db, err := store.Open(url)
	if err != nil {
		panic(err)
	}
	deadly := each(func(_ context.Context, task queue.Task) queue.Outcome {
		if task.ID == 4 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return queue.Done()
	})
	_, err = queue.NewDrainer(db, quiet, queue.Options{},
		queue.Handler{Kind: "k", Batch: 10, Workers: 2, Work: deadly}, queue.Handler{Kind: "other", Batch: 1, Work: deadly},
	).Drain(context.Background())
	if err != nil {
		panic(err)
	}
}

func TestTaskThatKillsItsWorkerFailsAndEveryOtherComesBackAndCompletes(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 25)
	fill(t, pg, "other", 25)
	deaths := 0
	for run := 0; count(t, pg, `finished_at IS NULL`) > 0 && run < 10; run++ {
		victim := exec.Command(os.Args[0])
		victim.Env = append(os.Environ(), victimURL+"="+pg.URL)
		if out, err := victim.CombinedOutput(); err != nil && victim.ProcessState.Exited() {
			t.Fatalf("%v: %s", err, out)
		} else if err != nil {
			deaths++
		}
		expireLeases(t, pg)
	}
	if deaths < 2 || deaths > 5 {
		t.Errorf("%d workers died", deaths)
	}
	expect(t, pg, `id = 4 AND status = 'failed' AND errors -> 0 ->> 'message' LIKE 'its worker died%'`, 1)
	expect(t, pg, `status = 'completed'`, 49)
}

// A paced destination, such as a sheet, would take hours over one row at a time.
func TestSuspectsRunInBatchesThatDoubleUntilOneHasDiedAgain(t *testing.T) {
	t.Parallel()
	for crashes, want := range map[int][]int{
		2: {1, 1, 2, 4, 8, 10, 4},
		3: slices.Repeat([]int{1}, 30),
	} {
		pg := pgtest.New(t)
		fill(t, pg, "k", 30)
		pg.Exec(t, `UPDATE tingting.task_queue SET crashes = $1`, crashes)
		var sizes []int
		drain(t, drainer(pg, "k", func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
			sizes = append(sizes, len(tasks))
			return always(queue.Done())(ctx, tasks)
		}))
		if !slices.Equal(sizes, want) {
			t.Errorf("after %d deaths the batches held %v, want %v", crashes, sizes, want)
		}
		expect(t, pg, `status = 'completed'`, 30)
	}
}

func TestTaskThatHasSeenThreeDeathsJoinsNoBatchOfSuspects(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 12)
	pg.Exec(t, `UPDATE tingting.task_queue SET crashes = CASE WHEN id IN (7, 8) THEN 3 ELSE 2 END`)
	drain(t, drainer(pg, "k", func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		if len(tasks) > 1 && slices.ContainsFunc(tasks, func(task queue.Task) bool { return task.ID == 7 || task.ID == 8 }) {
			t.Errorf("a task that has seen three deaths ran in a batch of %d", len(tasks))
		}
		return always(queue.Done())(ctx, tasks)
	}))
	expect(t, pg, `status = 'completed'`, 12)
}

// A run of kills or outages also meets tasks between their claim and their return.
func TestTasksThatSawTheirLastDeathsTogetherDoNotFail(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 10)
	pg.Exec(t, `UPDATE tingting.task_queue SET crashes = 9`)
	drain(t, drainer(pg, "k", always(queue.Done())))
	expect(t, pg, `status = 'completed'`, 10)
}
