package queue_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/queue"
)

func TestConcurrentSubmissionsOfOneKeyMakeOneTask(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	submission := queue.Submission{Kind: "telegram.send", Payload: []byte(`{"text":"hi"}`), Key: "k"}
	var created atomic.Int32
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			receipt, err := queue.Submit(t.Context(), pg.DB, submission)
			if err != nil || receipt.ID == 0 {
				t.Errorf("got %+v, %v", receipt, err)
			}
			if receipt.Created {
				created.Add(1)
			}
		})
	}
	all.Wait()
	expect(t, pg, `run_at = created_at`, 1)
	submission.Payload = []byte(`{"text":"other"}`)
	if _, err := queue.Submit(t.Context(), pg.DB, submission); created.Load() != 1 || fault.Code(err) != "idempotency_key_reused" {
		t.Errorf("%d created, then %v", created.Load(), err)
	}
}

func TestBadSubmissionIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	for _, c := range []struct{ kind, payload, key, want string }{
		{"ledger.match", `{}`, "", "unknown kind"},
		{"telegram.send", ``, "", "JSON object"},
		{"telegram.send", `{"text":" \n"}`, "", "not blank"},
		{"telegram.send", `{"text":"` + strings.Repeat("😀", 2049) + `"}`, "", "4096"},
		{"telegram.send", `{"text":"a\u0000"}`, "", `\u0000`},
		{"telegram.send", `{"text":"a"}`, "tingting:summary", "idempotency key"},
		{"webhook.send", `{"type":"a","data":1,"url":"http://127.0.0.1"}`, "", `unknown field "url"`},
		{"webhook.send", `{"type":"a b","data":1}`, "", "payload.type"},
		{"webhook.send", `{"type":"a"}`, "", "payload.data"},
	} {
		_, err := queue.Submit(t.Context(), pg.DB, queue.Submission{Kind: c.kind, Payload: []byte(c.payload), Key: c.key})
		if fault.Code(err) == "" || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.payload, err, c.want)
		}
	}
	expect(t, pg, `true`, 0)
}

func TestOperatorRetriesAndCancels(t *testing.T) {
	t.Parallel()
	pg, ctx := pgtest.New(t), t.Context()
	fill(t, pg, "telegram.send", 3)
	fill(t, pg, "ledger.match", 1)
	drain(t, drainer(pg, "telegram.send", always(queue.Fail(errors.New("no")))))

	if err := errors.Join(queue.Cancel(ctx, pg.DB, 1), queue.RetryNow(ctx, pg.DB, 2)); err != nil {
		t.Fatal(err)
	}
	if failed, err := queue.List(ctx, pg.DB, queue.Filter{Status: "failed", Limit: 10}); err != nil || len(failed) != 1 || failed[0].Errors[0].Message != "no" {
		t.Errorf("got %+v, %v", failed, err)
	}
	if n, err := queue.RetryFailed(ctx, pg.DB); n != 1 || err != nil {
		t.Errorf("retried %d, %v", n, err)
	}
	drain(t, drainer(pg, "telegram.send", always(queue.Done())))
	expect(t, pg, `status = 'completed' AND id IN (2, 3)`, 2)
	expect(t, pg, `status = 'failed' AND cancelled AND id = 1`, 1)

	for want, err := range map[string]error{
		"completed telegram.send": queue.RetryNow(ctx, pg.DB, 2),
		"ledger.match":            queue.Cancel(ctx, pg.DB, 4),
		"no task 99":              queue.Cancel(ctx, pg.DB, 99),
	} {
		if fault.Code(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPruneKeepsRecentKeysAndWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	pg.Exec(t, `
		INSERT INTO tingting.task_queue (kind, payload, status, created_at, finished_at)
		SELECT kind, '1', status, now() - interval '1 year', now() - days * interval '1 day'
		FROM (VALUES ('old', 'completed', 31, 6000), ('kept', 'completed', 29, 1), ('kept', 'failed', 99, 1), ('kept', 'pending', NULL, 1))
		     AS v (kind, status, days, copies), generate_series(1, copies)`)
	if err := queue.Prune(t.Context(), pg.DB); err != nil {
		t.Fatal(err)
	}
	expect(t, pg, `kind = 'old'`, 0)
	expect(t, pg, `kind = 'kept'`, 3)
}

func TestHealthCallsATaskOverdueWhenItIsStuckOrKeepsFailing(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	fill(t, pg, "k", 4)
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now() + interval '1 day' WHERE id = 4`)
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now() - interval '2 hours' WHERE id = 1`)
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now() - interval '50 minutes' WHERE id = 2`)
	pg.Exec(t, `UPDATE tingting.task_queue SET run_at = now() + interval '1 hour', retry_count = 13,
		errors = jsonb_build_array(jsonb_build_object('at', now() - interval '2 hours', 'message', 'HTTP 500')) WHERE id = 3`)
	health, err := queue.Health().From(t.Context(), pg.DB)
	if err != nil || health[0].Waiting != 4 || health[0].Scheduled != 1 || health[0].Overdue != 2 || health[0].LastError != "HTTP 500" {
		t.Errorf("got %+v, %v", health, err)
	}
}
