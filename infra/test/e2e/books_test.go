package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestTheSweepBooksALostWebhookThoughAnotherGatewayRefusesIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_CASSO_API_KEY"] = "a-revoked-casso-key"
	r.MustRun(t, "", "run", "drain-queue")
	r.SePay.Book(standin.Payment{ID: 1, Amount: 500_000, Memo: "lost", At: time.Now()})
	r.MustRun(t, "", "run", "drain-queue")
	if got := r.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE status = 'unmatched'`); got != 1 {
		t.Errorf("%d transactions were booked and matched, want 1", got)
	}
	output, code := r.Run(t, "", "reconcile")
	if code != 1 || !strings.Contains(output, "SePay: 1 listed, 0 missing") || !strings.Contains(output, "Casso answered HTTP 401") {
		t.Errorf("exit %d: %s", code, output)
	}
}

func TestABackfilledMonthIsAnnouncedOnceAndExported(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	for i := range 31 {
		r.SePay.Book(standin.Payment{ID: int64(i + 1), Amount: 1000, Memo: "tiền cọc", At: time.Date(2026, time.March, 1+i, 23, 30, 5, 0, bank.Vietnam)})
	}
	if output := r.MustRun(t, "", "reconcile", "--from", "01/03/2026", "--to", "2026-03-31"); !strings.Contains(output, "31 missing and now booked (31.000đ in") {
		t.Errorf("reconcile printed %s", output)
	}
	if got := r.Telegram.Messages(); len(got) != 1 {
		t.Errorf("the notices are %+v, want one", got)
	}

	r.MustRun(t, "", "export", "--from", "2026-03-02", "--to", "2026-03-30", "-o", "march.csv")
	file, err := os.ReadFile(filepath.Join(r.Dir, "march.csv"))
	if got := strings.Count(string(file), ",tiền cọc,"); err != nil || got != 29 {
		t.Errorf("%d rows, %v; want 29", got, err)
	}
	for cause, args := range map[string][]string{
		"day first":              {"export", "--from", "03/31/2026"},
		"is before the first":    {"reconcile", "--from", "2026-03-31", "--to", "2026-03-01"},
		"not an ordinary file":   {"export", "-o", "."},
		"a.csv: no such file or": {"export", "-o", "nowhere/a.csv"},
	} {
		if output, code := r.Run(t, "", args...); code == 0 || !strings.Contains(output, cause) {
			t.Errorf("%v exited with %d: %s", args, code, output)
		}
	}
}
