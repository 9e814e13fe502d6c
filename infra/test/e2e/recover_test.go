package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/restored"
)

func TestAListThatNeverFitsInOneTurnIsRecoveredWithNoFailure(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	const twoPages = 150
	for id := range int64(twoPages) {
		r.SePay.Book(standin.Payment{ID: id + 1, Amount: 1000 + id, At: time.Now()})
	}
	var requests atomic.Int64
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if requests.Add(1)%2 == 0 { // each turn's time runs out after one page
			<-request.Context().Done()
			return
		}
		r.SePay.ServeHTTP(w, request)
	}))
	defer slow.Close()
	r.Settings["TINGTING_SEPAY_URL"] = slow.URL
	must(t, backup.Declare(t.Context(), r.PG.DB))

	a := r.App(t, app.Host{})
	pgtest.Eventually(t, "the recovery has ended", func() bool {
		_, err := a.Drain(t.Context())
		must(t, err)
		return r.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE kind = $1 AND finished_at IS NULL`, restored.KindRecover) == 0
	})
	booked, failed := r.PG.Int(t, `SELECT count(*) FROM tingting.transactions`), r.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE errors IS NOT NULL`)
	if booked != twoPages || failed != 0 || requests.Load() != 4 {
		t.Errorf("%d transfers are booked after %d requests, and %d tasks have failed", booked, requests.Load(), failed)
	}
}
