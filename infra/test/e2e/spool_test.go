package e2e_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestServeSpoolsThroughAnOutageAndARestartAndBooksWhenTheDatabaseIsBack(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.Empty(t))
	wire := line.Start(t, r.PG.URL, time.Now)
	r.Settings["TINGTING_DATABASE_URL"], r.Settings["TINGTING_LANGUAGE"] = wire.URL, "en"
	const told = "Payments waiting to be booked"
	wire.Cut(math.MaxInt)

	first := r.Serve(t)
	r.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: "before the restart"})
	pgtest.Eventually(t, "the team is told", func() bool { return strings.Contains(r.Telegram.Transcript(), told) })
	first.Signal(syscall.SIGKILL)
	second := r.Serve(t)
	r.Pay(t, standin.Payment{ID: 2, Amount: 2000, Memo: "after the restart"})
	second.Await(t, `"run failed","function":"spool"`)

	wire.Admit()
	pgtest.Eventually(t, "both are announced, and the spool is empty", func() bool {
		left, err := os.ReadDir(filepath.Join(r.Dir, "spool"))
		return strings.Count(r.Telegram.Transcript(), "the restart") == 2 && err == nil && len(left) == 0
	})
	if n := strings.Count(r.Telegram.Transcript(), told); n != 1 {
		t.Errorf("the team was told %d times", n)
	}
}

func TestServeDoesNotWaitForADatabaseThatRefusesItsPassword(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.Empty(t))
	r.Settings["TINGTING_DATABASE_URL"] = strings.Replace(r.PG.URL, "@", "wrong@", 1)
	if output, code := r.Run(t, "", "serve"); code != 1 || !strings.Contains(output, "password authentication failed") {
		t.Errorf("serve exited with %d: %s", code, output)
	}
}
