package alert_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
)

func TestARestoreAsksForTheListsKeyAndFetchesHoweverLateThatComes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	atSePay, reconcileWith := withSePay(t, s)
	s.opts.Checks = []alert.Check{alert.Restore()}
	s.opts.Gateways = gateway.All(&config.Settings{SepayAPIKey: "key", PayosChecksumKey: "key"})
	restore := func() {
		if err := backup.Declare(t.Context(), s.DB); err != nil {
			t.Fatal(err)
		}
	}
	resumed := func(daysAgo int) {
		s.Exec(t, `UPDATE tingting.restores SET held = false, resumed_at = now() - $1::integer * interval '1 day'`, daysAgo)
	}
	s.expect()

	s.Exec(t, `UPDATE tingting.restores SET whole_until = now() - interval '20 days'`)
	atSePay.Book(standin.Payment{ID: 1, Amount: 1000, At: time.Now().AddDate(0, 0, -19)}, standin.Payment{ID: 2, Amount: 2000, At: time.Now().AddDate(0, 0, -25)})
	restore()
	s.expect("SePay's transfers since the backup are NOT in the books", "SePay's API token", "payOS's transfers since the backup cannot be fetched", "plans and their pauses")
	resumed(0)
	s.expect("may lack the transfers", "SePay's API token")
	resumed(8)
	s.expect()

	// A second restore, of a later backup, does not hide what the first has lost.
	s.Exec(t, `UPDATE tingting.restores SET whole_until = now()`)
	restore()
	s.expect("are NOT in the books")
	resumed(0)
	if err := reconcileWith("right"); err != nil {
		t.Fatal(err)
	}
	if found := s.Int(t, `SELECT coalesce(sum(amount), 0)::bigint FROM tingting.transactions`); found != 1000 {
		t.Errorf("%d was fetched, want only what came after the first backup", found)
	}
	s.expect()

	s.Exec(t, `UPDATE tingting.reconciliations SET checked_at = NULL, pass_began_at = now()`) // that reading, half way
	s.expect()
}
