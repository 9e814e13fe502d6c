package ledger_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/bank"
)

type recorded struct {
	made int
	err  error
}

// burst has the transfers wait together behind two commits that are held up, and calls meanwhile before they go on.
func (s *shop) burst(ctxOf func(i int) context.Context, meanwhile func(), transfers ...bank.Transfer) []recorded {
	s.t.Helper()
	obstacle, err := s.pg.DB.Begin(s.t.Context())
	s.check(err)
	_, err = obstacle.Exec(s.t.Context(), `LOCK tingting.sightings`)
	s.check(err)
	var calls sync.WaitGroup
	for held := range int64(2) {
		calls.Go(func() { s.record(credit(int(-1-held), 1000+held, "ahead")) })
		pgtest.Eventually(s.t, "a turn is taken", func() bool {
			return s.pg.Int(s.t, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`) > held
		})
	}
	results := make([]recorded, len(transfers))
	for i, transfer := range transfers {
		calls.Go(func() { results[i].made, results[i].err = s.Record(ctxOf(i), transfer) })
	}
	pgtest.Eventually(s.t, "all wait", func() bool { return s.Waiting() == len(transfers) })
	meanwhile()
	s.check(obstacle.Rollback(s.t.Context()))
	calls.Wait()
	return results
}

func (s *shop) patient(int) context.Context { return s.t.Context() }

func TestABurstSharesCommitsAndBooksEachTransferOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var transfers []bank.Transfer
	for id := 1; id <= 40; id++ {
		transfer := credit(id, 250_000, fmt.Sprintf(`"đơn" \ {%d}`, id))
		transfer.Raw = []byte{0, 0xff, byte(id)}
		transfers = append(transfers, transfer, transfer, byList(transfer))
	}
	made := map[string]int{}
	for i, result := range s.burst(s.patient, func() {}, transfers...) {
		s.check(result.err)
		made[transfers[i].Memo] += result.made
	}
	for memo, n := range made {
		if stored := s.pg.Int(t, `
			SELECT count(*) FROM tingting.transactions t JOIN tingting.sightings s ON s.transaction_id = t.id
			JOIN tingting.task_queue q ON q.payload = to_jsonb(t.id) WHERE memo = $1 AND substr(raw, 1, 2) = '\x00ff'`, memo); n != 1 || stored != 2 {
			t.Errorf("%s made %d transactions, with %d sightings", memo, n, stored)
		}
	}
	if commits := s.pg.Int(t, `SELECT count(DISTINCT created_at) FROM tingting.task_queue`); commits > 10 {
		t.Errorf("40 transfers took %d commits", commits)
	}
}

func TestOneCallersTroubleFailsNoOtherInItsCommit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	leaving, leave := context.WithCancel(t.Context())
	defer leave()
	const gone, refused = 0, 1
	transfers := []bank.Transfer{credit(1, 1000, "a"), credit(2, -1000, "b"), credit(3, 1000, "c"), credit(4, 1000, "d")}
	results := s.burst(func(i int) context.Context {
		if i == gone {
			return leaving
		}
		return t.Context()
	}, func() {
		leave()
		pgtest.Eventually(t, "it has left", func() bool { return s.Waiting() == 3 })
	}, transfers...)
	for i, result := range results {
		if fails := i == gone || i == refused; (result.err != nil) != fails || (result.made == 0) != fails {
			t.Errorf("transfer %d: %+v", i, result)
		}
	}
	s.want("the books", s.pg.Strings(t, `SELECT memo FROM tingting.transactions ORDER BY memo`), "ahead", "ahead", "c", "d")
}
