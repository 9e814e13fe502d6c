package queue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

func add(t *testing.T, pg *pgtest.Database, drafts ...queue.Draft) {
	t.Helper()
	if err := queue.Add(t.Context(), pg.DB, drafts...); err != nil {
		t.Fatal(err)
	}
}

// serve runs a drainer that stays, until the test ends.
func serve(t *testing.T, d *queue.Drainer) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { d.Serve(t.Context()) })
}

func TestABatchIsOfOneLaneAndKindAndADeadLaneDelaysNoOther(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	for range 3 {
		add(t, pg, queue.NewDraft("a", 1).In("dead"), queue.NewDraft("b", 1).In("live"), queue.NewDraft("a", 1).In("live"), queue.NewDraft("a", 1))
	}
	batches := make(chan string, 20)
	w := func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		batches <- fmt.Sprint(tasks[0].Lane, " ", tasks[0].Kind, " ", len(tasks))
		if tasks[0].Lane == "dead" {
			return always(queue.Wait(24*time.Hour, errors.New("429")))(ctx, tasks)
		}
		return always(queue.Done())(ctx, tasks)
	}
	drain(t, queue.NewDrainer(pg.DB, quiet, queue.Options{}, queue.Handler{Kind: "a", Batch: 10, Work: w}, queue.Handler{Kind: "b", Batch: 10, Work: w}))
	var got []string
	for len(batches) > 0 {
		got = append(got, <-batches)
	}
	if slices.Index(got, "live b 3") > slices.Index(got, "live a 3") {
		t.Errorf("the oldest task's kind did not go first: %q", got)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"a a 3", "dead a 3", "live a 3", "live b 3"}) {
		t.Errorf("got the batches %q", got)
	}
	expect(t, pg, `true`, 3)
}

func TestOnlyTasksWithAKeyAnAnswerOrFromOutsideStayWhenTheyComplete(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	add(t, pg, queue.NewDraft("k", "gone"), queue.NewDraft("k", "keyed").Once("key"), queue.NewDraft("k", "answered"))
	pg.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) VALUES ('k', '"gone"')`)
	pg.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text": "outside"}')`)
	w := each(func(_ context.Context, task queue.Task) queue.Outcome {
		if string(task.Payload) == `"answered"` {
			return queue.Done().Saying("200 hush\x00")
		}
		return queue.Done()
	})
	drain(t, drainer(pg, "k", w))
	drain(t, drainer(pg, "telegram.send", w))
	expect(t, pg, `payload = '"gone"'`, 0)
	expect(t, pg, `status = 'completed'`, 3)
	if record, err := queue.Get(t.Context(), pg.DB, 3); err != nil || record.Answer != "200 [masked]" {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestAPipelineWhoseClaimWasLostWritesNothing(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 2)
	late, err := queue.Claim(t.Context(), pg.DB, "k", 2, 0)
	if err != nil {
		t.Fatal(err)
	}
	newer, err := queue.Claim(t.Context(), pg.DB, "k", 1, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	commit := func(tasks []queue.Task) error {
		batch := &pgx.Batch{}
		if err := queue.AddTo(batch, queue.NewDraft("next", 1)); err != nil {
			return err
		}
		queue.CompleteIn(batch, tasks)
		return pg.DB.SendBatch(t.Context(), batch).Close()
	}
	if err := commit(late); !queue.ClaimLost(err) {
		t.Errorf("the late worker got %v", err)
	}
	expect(t, pg, `status = 'processing'`, 2)
	if err := commit(newer); err != nil {
		t.Fatal(err)
	}
	expect(t, pg, `kind = 'next'`, 1)
}

func TestATaskThatWaitedOverAnHourNeverAsksForAWake(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	add(t, pg, queue.NewDraft("k", 1).At(time.Now().Add(2*time.Hour)))
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now() + interval '10 minutes'`)
	d := drainer(pg, "k", always(queue.Done()))
	if next := drain(t, d); !next.IsZero() || count(t, pg, `true`) != 1 {
		t.Errorf("a wake at %v, or the task ran early", next)
	}
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now()`)
	drain(t, d)
	expect(t, pg, `true`, 0)
}

func TestADayLongPauseShowsItsCauseAndTimeAndAPersonCanEndIt(t *testing.T) {
	t.Parallel()
	pg, ctx := pgtest.New(t), t.Context()
	fill(t, pg, "k", 3)
	if next := drain(t, drainer(pg, "k", always(queue.Wait(24*time.Hour, errors.New("429"))))); !next.IsZero() {
		t.Errorf("asked for a wake at %v", next)
	}
	record, err := queue.Get(ctx, pg.DB, 2)
	if err != nil || record.Held != "429" || time.Until(record.RunAt) < 23*time.Hour {
		t.Errorf("got %+v, %v", record, err)
	}
	health, err := queue.Health().From(ctx, pg.DB)
	if err != nil || health[0].Paused != "429" || !health[0].Until.Equal(record.RunAt) {
		t.Errorf("got %+v, %v", health, err)
	}
	if err := queue.RetryNow(ctx, pg.DB, 2); err != nil {
		t.Fatal(err)
	}
	drain(t, drainer(pg, "k", always(queue.Done())))
	expect(t, pg, `status = 'completed'`, 3)
}

func TestABacklogGoesOldestFirstWhenItsDestinationIsBackOrAPersonSaysSo(t *testing.T) {
	t.Parallel()
	for name, news := range map[string]func(*testing.T, *pgtest.Database){
		"a new task succeeds": func(t *testing.T, pg *pgtest.Database) { fill(t, pg, "k", 1) },
		"retry --all": func(t *testing.T, pg *pgtest.Database) {
			if _, err := queue.RetryFailed(t.Context(), pg.DB); err != nil {
				t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			fill(t, pg, "k", 25)
			add(t, pg, queue.NewDraft("k", "timer").At(time.Now().Add(time.Hour)))
			pg.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20 WHERE id <= 25`)
			drain(t, drainer(pg, "k", always(queue.Retry(errors.New("404")))))

			news(t, pg)
			var sent []int64
			drain(t, drainer(pg, "k", func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
				for _, task := range tasks {
					sent = append(sent, task.ID)
				}
				return always(queue.Done())(ctx, tasks)
			}))
			if backlog := slices.DeleteFunc(sent, func(id int64) bool { return id > 26 }); len(backlog) != 25 || !slices.IsSorted(backlog) {
				t.Errorf("sent %v", backlog)
			}
		})
	}
}

func TestOtherTasksSuccessesDoNotSpendABadTasksRetries(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 1)
	pg.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20`)
	d := drainer(pg, "k", each(func(_ context.Context, task queue.Task) queue.Outcome {
		if task.ID == 1 {
			return queue.Retry(errors.New("500"))
		}
		return queue.Done()
	}))
	for range 6 {
		drain(t, d)
		fill(t, pg, "k", 1)
	}
	expect(t, pg, `id = 1 AND retry_count = 22`, 1)
}

func TestRetryFromAnOldPageDoesNotSendWhatWasCancelledSince(t *testing.T) {
	t.Parallel()
	pg, ctx := pgtest.New(t), t.Context()
	add(t, pg, queue.NewSend("k", 1))
	if err := queue.Cancel(ctx, pg.DB, 1); err != nil {
		t.Fatal(err)
	}
	if err := queue.RetryAsSeen(ctx, pg.DB, 1, false); fault.Code(err) != "task_cancelled" {
		t.Errorf("got %v", err)
	}
	expect(t, pg, `cancelled`, 1)
	if err := queue.RetryAsSeen(ctx, pg.DB, 1, true); err != nil {
		t.Error(err)
	}
	expect(t, pg, `status = 'pending' AND NOT cancelled`, 1)
}

func TestAServerRenewsAShortLeaseAndItsClaimsEndWithThatLease(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 5)
	w, started, finish := held(queue.Fail(errors.New("late")))
	serve(t, drainer(pg, "k", w))
	defer close(finish)
	<-started
	first := pg.Strings(t, `SELECT closed_until::text FROM tingting.task_lanes`)[0]
	pgtest.Eventually(t, "the lease is renewed", func() bool {
		return pg.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE closed_until > $1::text::timestamptz AND closed_until < now() + interval '10 seconds'`, first) == 1
	})

	// Another owner stands for one that was killed. The claims have most of their 30 s left.
	pg.Exec(t, `UPDATE tingting.task_lanes SET owner = 1, closed_until = now()`)
	drain(t, drainer(pg, "k", always(queue.Done())))
	expect(t, pg, `status = 'completed' AND attempts = 2`, 5)
}

func TestAServerKeepsOutcomesThatItCouldNotRecord(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 1)
	pg.Exec(t, `
		CREATE SEQUENCE tries;
		CREATE FUNCTION refuse_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('tries') = 1 THEN RAISE 'not now'; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER refuse BEFORE UPDATE ON tingting.task_queue FOR EACH ROW WHEN (NEW.status = 'completed') EXECUTE FUNCTION refuse_once()`)
	serve(t, drainer(pg, "k", always(queue.Done())))
	pgtest.Eventually(t, "the task is completed", func() bool { return count(t, pg, `status = 'completed'`) == 1 })
	expect(t, pg, `attempts = 1`, 1)
}

func TestLargePayloadsAreClaimedAFewAtATime(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	pg.Exec(t, `
		INSERT INTO tingting.task_queue (kind, payload)
		SELECT 'k', (SELECT to_jsonb(string_agg(md5(n::text), '')) FROM generate_series(1, 20000) n) FROM generate_series(1, 5)`)
	if tasks, err := queue.Claim(t.Context(), pg.DB, "k", 100, time.Hour); err != nil || len(tasks) != 2 {
		t.Errorf("claimed %d, %v", len(tasks), err)
	}
}

func TestADrainCostsOneRoundTripForEachBatchAndOneMore(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	counted := line.Start(t, pg.URL, time.Now)
	db, err := store.Open(counted.URL + "&pool_max_conns=1")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	d := queue.NewDrainer(db, quiet, queue.Options{}, queue.Handler{Kind: "k", Batch: 10, Work: always(queue.Done())})
	drain(t, d)
	for tasks, want := range map[int]int{0: 1, 1: 2, 95: 11} {
		fill(t, pg, "k", tasks)
		counted.Trips()
		drain(t, d)
		// The pool pings a connection that has been idle for a second.
		if got := len(counted.Trips()); got != want && got != want+1 {
			t.Errorf("%d tasks cost %d round trips, want %d", tasks, got, want)
		}
	}
}

func TestOneClaimFillsEveryWorkerOfALaneAndNoMore(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 50)
	work, started, finish := held(queue.Done())
	var draining sync.WaitGroup
	draining.Go(func() {
		drain(t, queue.NewDrainer(pg.DB, quiet, queue.Options{}, queue.Handler{Kind: "k", Batch: 10, Workers: 3, Work: work}))
	})
	for range 3 {
		<-started
	}
	expect(t, pg, `claim = (SELECT claim FROM tingting.task_queue WHERE id = 1)`, 30)
	expect(t, pg, `claim IS NULL`, 20)
	close(finish)
	draining.Wait()
	expect(t, pg, `status = 'completed' AND attempts = 1`, 50)
}

func TestALaneThatBeginsToRefuseEverythingIsReportedOnceItIsStored(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "refused", 3)
	var stored []int64
	report := func(context.Context) {
		stored = append(stored, pg.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE problem <> ''`))
	}
	d := queue.NewDrainer(pg.DB, quiet, queue.Options{OnBlocked: report},
		queue.Handler{Kind: "refused", Batch: 1, Workers: 1, Work: always(queue.Blocked(errors.New("no funds")).NotBefore(time.Hour))})
	drain(t, d)
	if err := queue.Resume(t.Context(), pg.DB); err != nil {
		t.Fatal(err)
	}
	if drain(t, d); !slices.Equal(stored, []int64{1}) {
		t.Errorf("the reports saw %v blocked lanes", stored)
	}
}
