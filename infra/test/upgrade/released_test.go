package upgrade_test

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

const released = "43c2e5c"

// releasedCommand builds the released command from the repository's history.
func releasedCommand(t *testing.T) string {
	source := t.TempDir()
	archive := exec.Command("git", "archive", "--output", filepath.Join(source, "source.tar"), released)
	archive.Dir = rig.Root(t)
	if out, err := archive.CombinedOutput(); err != nil {
		t.Skipf("this copy has no history to build %s from: %s", released, out)
	}
	build := exec.Command("sh", "-c", "tar -xf source.tar && GOFLAGS=-buildvcs=false make dist/tingting")
	build.Dir = source
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(source, "dist", "tingting")
}

func TestTheReleasedWebhookLosesNoPaymentOnTheNewSchema(t *testing.T) {
	t.Parallel()
	r, _ := upgraded(t)
	delete(r.Settings, "TINGTING_ZALO_APP_ID")
	delete(r.Settings, "TINGTING_ZALO_APP_SECRET")
	old := r.Command(t, "serve")
	old.Path = releasedCommand(t)
	process := r.Spawn(t, old)
	r.URL = "http://" + process.Await(t, `"listening","address":"([^"]+)"`)[1]
	r.Pay(t, standin.Payment{ID: 100, Amount: 600_000, Memo: "DH1", At: time.Now()})
	r.Pay(t, standin.Payment{ID: 101, Amount: 1000, Memo: "DH1", Reference: "SB0123456789AB", At: time.Now()})
	process.Signal(syscall.SIGTERM)

	r.Start(t)
	pgtest.Eventually(t, "both are booked", func() bool {
		return r.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE amount = 1000 AND review_reason = 'test_transfer'`) == 1 &&
			r.Order(t, "DH1").Status == ledger.OrderPaid
	})
}
