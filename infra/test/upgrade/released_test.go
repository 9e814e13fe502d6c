package upgrade_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

const released = "ad3ac94"

// releasedCommand builds the released command from the repository's history.
func releasedCommand(t *testing.T) string {
	source := t.TempDir()
	archive := exec.Command("git", "archive", "--output", filepath.Join(source, "source.tar"), released)
	archive.Dir = rig.Root(t)
	if out, err := archive.CombinedOutput(); err != nil {
		t.Skipf("this copy has no history to build %s from: %s", released, out)
	}
	build := exec.Command("sh", "-c", "tar -xf source.tar && go build -buildvcs=false -o tingting ./infra/tingting")
	build.Dir = source
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(source, "tingting")
}

func TestTheReleasedCodeOnTheNewSchemaRecordsAndReadsAndChangesNoBooks(t *testing.T) {
	t.Parallel()
	r, before := upgraded(t)
	delete(r.Settings, "TINGTING_ZALO_APP_ID")
	delete(r.Settings, "TINGTING_ZALO_APP_SECRET")
	old := r.Command(t, "serve")
	old.Path = releasedCommand(t)
	process := r.Spawn(t, old)
	r.URL = "http://" + process.Await(t, `"listening","address":"([^"]+)"`)[1]
	books := func() []string {
		return r.PG.Strings(t, `
			SELECT x::text FROM tingting.orders x UNION ALL SELECT x::text FROM tingting.transactions x WHERE status <> 'pending'
			UNION ALL SELECT x::text FROM tingting.audit_log x ORDER BY 1`)
	}
	untouched := books()

	wantSameReplies(t, r, slices.DeleteFunc(before.Reads, func(read call) bool { return strings.HasPrefix(read.Path, "/v1/tasks/") }))
	r.Pay(t, standin.Payment{ID: 100, Amount: 600_000, Memo: "DH1", At: time.Now()})
	r.Pay(t, standin.Payment{ID: 101, Amount: 1000, Memo: "no order", At: time.Now()})
	for _, write := range []call{
		{Method: http.MethodPost, Path: "/v1/orders", Body: `{"reference":"new","amount":1000}`},
		{Method: http.MethodPatch, Path: "/v1/orders/DH1", Body: `{"amount":300000}`},
		{Method: http.MethodPost, Path: "/v1/orders/DH1/cancel"},
		{Method: http.MethodPost, Path: "/v1/orders/DH1/entries", Body: `{"kind":"cash","amount":1000,"idempotency_key":"k"}`},
		{Method: http.MethodPost, Path: "/v1/transactions/7/assign", Body: `{"order_code":"DH1"}`},
		{Method: http.MethodPost, Path: "/v1/transactions/2/assign", Body: `{"order_code":"DH2"}`},
		{Method: http.MethodPost, Path: "/v1/transactions/2/ignore"},
	} {
		if reply := r.Call(t, write.Method, write.Path, write.Body); reply.Status != http.StatusServiceUnavailable {
			t.Errorf("%s %s: %d %s", write.Method, write.Path, reply.Status, reply.Body)
		}
	}
	pgtest.Eventually(t, "the old drainer has tried every match and sent the old events", func() bool {
		return len(r.Shop.Events()) >= len(before.Offered) &&
			r.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE kind = 'ledger.match' AND finished_at IS NULL AND retry_count > 0`) == 3
	})
	process.Signal(syscall.SIGTERM)
	if now := books(); !slices.Equal(now, untouched) {
		t.Errorf("the books were\n%q\nand are\n%q", untouched, now)
	}

	r.Start(t)
	r.Settle(t)
	if order, settled := r.Order(t, "DH1"), len(r.Shop.Events(ledger.OrderSettled)); order.Status != ledger.OrderPaid || settled != 2 {
		t.Errorf("after the deployment: %+v, and %d orders settled", order, settled)
	}
}
