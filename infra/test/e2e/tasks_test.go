package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestAnOperatorSeesWhyTasksFailedThenCancelsAndRetries(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	expect := func(command string, code int, pattern string) {
		t.Helper()
		if out, got := r.Run(t, "", strings.Fields(command)...); got != code || !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("%s exited with %d, want %d and %s:\n%s", command, got, code, pattern, out)
		}
	}
	expect("tasks", 0, "No tasks")
	r.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', jsonb_build_object('text', 'tin số ' || n)) FROM generate_series(1, 3) n`)
	r.Telegram.RefuseText("tin số")
	r.MustRun(t, "", "run", "drain-queue")

	expect("tasks --status failed --limit 2", 0, `3 +telegram.send +failed +1 .*400.*\n2 .*\nThere are more: add --before 2`)
	expect("tasks list --before 2", 0, `ERROR\n1 [^\n]*\n$`)
	expect("tasks --status lost", 1, "status must be")
	expect("tasks show 2", 0, `tin số 2"}\nError .*Telegram answered 400`)
	expect("tasks show 99", 1, "no task 99")
	expect("tasks retry", 1, "id or --all")
	expect("tasks retry 1 --all", 1, "id or --all")
	expect("tasks cancel 2", 0, "cancelled")
	expect("tasks --status cancelled", 0, `\n2 +telegram.send +cancelled`)

	r.Telegram.RefuseText("")
	expect("tasks retry 1", 0, "again: 1")
	expect("tasks retry --all", 0, "again: 1")
	r.MustRun(t, "", "run", "drain-queue")
	if got := r.Telegram.Transcript(); got != "tin số 1\n\ntin số 3\n\n" {
		t.Errorf("Telegram got %q", got)
	}
	expect("tasks retry 1", 1, "completed telegram.send and cannot be retried")
}
