package run_test

import (
	"context"
	"net"
	"testing"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/queue"
)

func TestAnActOnManyRunsOrTasksOutlastsADeadlock(t *testing.T) {
	s := ruletest.Prepare(t)
	ctx, rules := t.Context(), s.Rules()
	reminder, err := ruletest.Language.ParseYAML([]byte(ruletest.Reminder))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := rules.Apply(ctx, "owner", reminder, false); err != nil {
		t.Fatal(err)
	}
	// A sequence is not rolled back, so only the first statement after each restart of it is ended.
	s.PG.Exec(t, `
		CREATE SEQUENCE tingting.tries;
		CREATE FUNCTION tingting.deadlock() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('tingting.tries') = 1 THEN RAISE deadlock_detected; END IF;
			RETURN NULL;
		END $$;
		CREATE TRIGGER deadlock BEFORE UPDATE ON tingting.runs EXECUTE FUNCTION tingting.deadlock();
		CREATE TRIGGER deadlock BEFORE UPDATE ON tingting.task_queue EXECUTE FUNCTION tingting.deadlock()`)
	for name, act := range map[string]func() error{
		"opening the lanes": func() error { return run.ResumeAll(ctx, s.Live.DB) },
		"retrying tasks":    func() error { _, err := queue.RetryFailed(ctx, s.Live.DB); return err },
		"resuming a rule":   func() error { return rules.Resume(ctx, "owner", "remind") },
		"ending a restore":  func() error { _, _, err := rules.ResumeAfterRestore(ctx, "owner"); return err },
		"pruning the rules": func() error { _, err := rules.Apply(ctx, "owner", nil, true); return err },
		"the hourly chores": func() error { return rules.Chores(ctx) },
	} {
		s.PG.Exec(t, `ALTER SEQUENCE tingting.tries RESTART`)
		if err := act(); err != nil || s.PG.Int(t, `SELECT last_value FROM tingting.tries`) < 2 {
			t.Errorf("%s was not tried again: %v", name, err)
		}
	}
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.rules`); n != 0 {
		t.Error("the pruned rule is still there")
	}
}

func TestServeOutlastsADeadlockAtItsStart(t *testing.T) {
	s := ruletest.Prepare(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	tries := 0
	err = s.Live.Serve(ctx, listener, s.Live.Handler(), func(ctx context.Context) error {
		if tries++; tries > 1 {
			stop()
		}
		_, err := s.Live.DB.Exec(ctx, `DO $$ BEGIN RAISE deadlock_detected; END $$`)
		return err
	})
	if err != nil || tries != 2 {
		t.Errorf("serve ended after %d tries, with %v", tries, err)
	}
}
