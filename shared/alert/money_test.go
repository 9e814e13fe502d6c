package alert_test

import (
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestUnreadableBodyIsReportedAndSoIsTheNextOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	keep := func(body, cause string) {
		var batch bank.Batch
		batch.Add(bank.Transfer{Raw: []byte(body)}, errors.New(cause))
		if _, err := intake.NewRecorder(s.DB, nil).Record(t.Context(), "sepay", batch); err != nil {
			t.Fatal(err)
		}
	}
	keep("{", "not JSON")
	s.expect("from SePay could not be read", "not JSON")
	s.acknowledge()
	s.pass(7 * time.Hour)
	s.expect()
	keep("{}", "no amount")
	s.expect("no amount")
}

func TestMoneyThatBeginsToWaitIsNewsWhateverItsKindOrAge(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	books := bookstest.On(t, s.Database)
	books.Bill("DH1", 150_000)
	books.Receive(bookstest.Credit(1, 150_000, "DH1"), bookstest.Debit(2, 70_000, "tien dien"))
	s.expect()
	books.Receive(bookstest.Credit(3, 150_000, "no order"))
	s.expect("awaiting review: 1, 150.000đ", "To review")
	s.acknowledge()
	s.expect()
	books.Did(books.Unassign(t.Context(), ledger.ByAPI, ledger.Target{ID: 1}))
	s.expect("awaiting review: 2, 300.000đ")
	s.acknowledge()
	books.Receive(bookstest.Credit(4, 1000, "DH1"))
	s.expect("awaiting review: 3, 301.000đ")
}

// withSePay has the shop reconcile with a SePay that takes only the key "right".
func withSePay(t *testing.T, s *shop) (atSePay *standin.SePay, reconcileWith func(key string) error) {
	atSePay = &standin.SePay{APIToken: "right"}
	server := httptest.NewServer(atSePay)
	t.Cleanup(server.Close)
	books := bookstest.On(t, s.Database)
	return atSePay, func(key string) error {
		settings := &config.Settings{SepayAPIKey: "key", SepayAPIToken: key, SepayURL: server.URL}
		s.opts.Gateways = gateway.All(settings)
		_, err := intake.NewReconciler(books.Recorder, books.Ledger, gateway.Lists(settings)).Reconcile(t.Context())
		return err
	}
}

func TestFailingReconciliationIsReportedUntilItSucceeds(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	_, reconcileWith := withSePay(t, s)
	_ = reconcileWith("wrong")
	s.expect("Reconciliation with SePay is failing", "401")
	_ = reconcileWith("wrong")
	s.expect()
	if err := reconcileWith("right"); err != nil {
		t.Fatal(err)
	}
	s.pass(6 * time.Hour)
	s.expect()

	s.Exec(t, `UPDATE tingting.reconciliations SET checked_at = now() - interval '25 hours'`)
	s.expect("Reconciliation with SePay is failing", "not been read to the end")
}

func TestASweepThatHasStoppedIsReported(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Exec(t, `INSERT INTO tingting.sweeps (last_at) VALUES (now() - interval '2 hours')`)
	s.expect()
	s.Exec(t, `UPDATE tingting.sweeps SET last_at = now() - interval '4 hours'`)
	s.expect("The hourly sweep has stopped")
}

func TestMoneyThatOnlyReconciliationFindsIsReportedUntilAWebhookComes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	atSePay, reconcileWith := withSePay(t, s)
	s.Exec(t, `INSERT INTO tingting.reconciliations (gateway, turned_on_at, checked_at) VALUES ('sepay', now() - interval '9 days', now())`)
	for id := range int64(3) {
		s.expect()
		atSePay.Book(standin.Payment{ID: id + 1, Amount: 1000 + id, At: time.Now().Add(-time.Hour)})
		if err := reconcileWith("right"); err != nil {
			t.Fatal(err)
		}
	}
	s.expect("SePay's webhooks are not arriving", "key")

	bookstest.On(t, s.Database).Record(bookstest.At(bookstest.Credit(9, 5000, "by webhook"), time.Now().Add(-30*time.Minute)))
	s.pass(7 * time.Hour)
	s.expect()
}
