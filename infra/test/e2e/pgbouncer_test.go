package e2e_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

// behindPgBouncer gives the shop a pooler in transaction mode, with fewer
// connections than it wants, and a different one for each transaction.
func behindPgBouncer(t *testing.T, r *rig.Rig) {
	t.Helper()
	r.Settings["TINGTING_DATABASE_URL"] = r.PgBouncer(t, r.PG.URL, "default_pool_size = 3", "server_round_robin = 1")
}

func TestBothJobsWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.Empty(t)), t}
	behindPgBouncer(t, s.Rig)
	s.Serve(t) // which migrates

	var codes []string
	var paying sync.WaitGroup
	for i := range int64(20) {
		code := s.NewOrder(t, fmt.Sprintf(`{"reference":"pooled-%d","amount":250000}`, i)).Code
		codes = append(codes, code)
		for range 3 {
			paying.Go(func() { s.Pay(t, standin.Payment{ID: i + 1, Amount: 250_000, Memo: code}) })
		}
	}
	paying.Wait()
	s.Settle(t)
	for _, code := range codes {
		if order := s.Order(t, code); order.Status != ledger.OrderPaid || strings.Count(s.Telegram.Transcript(), code) != 1 {
			t.Errorf("%+v was announced %d times", order, strings.Count(s.Telegram.Transcript(), code))
		}
	}
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE retry_count > 0`); n != 0 || len(s.Shop.Events("order.paid")) != 20 {
		t.Errorf("%d tasks met an error; %d order.paid events", n, len(s.Shop.Events("order.paid")))
	}

	s.Zalo.AddOA(zaloOA, "Tiệm bánh")
	s.say(0, s.Zalo.Mint(zaloOA).Refresh, "zalo import "+zaloOA)
	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET updated_at = now() - interval '6 hours'`)
	var refreshing sync.WaitGroup
	for range 5 {
		refreshing.Go(func() {
			if output, code := s.Run(t, "", "run", "refresh"); code != 0 {
				t.Errorf("a refresher exited with %d: %s", code, output)
			}
		})
	}
	refreshing.Wait()
	if n := s.Zalo.Counts().Rotations; n != 2 {
		t.Errorf("%d rotations, want the import's and one more", n)
	}
	s.wantLiveTokenStored()
	s.wantNoLeakOrReuse()
}
