package alert_test

import (
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/gateway/sepay"
	"github.com/tingting/tingting/shared/ledger"
)

func TestUnreadableBodyIsReportedAndSoIsTheNextOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	keep := func(body, cause string) {
		if err := s.opts.Ledger.KeepUnreadable(t.Context(), "sepay", []byte(body), errors.New(cause)); err != nil {
			t.Fatal(err)
		}
	}
	keep("{", "not JSON")
	s.expect("from sepay could not be read", "not JSON", "tingting reconcile")
	s.acknowledge()
	s.pass(7 * time.Hour)
	s.expect()
	keep("{}", "no amount")
	s.expect("no amount")
}

func TestMoneyComingIntoReviewIsNewsWhateverItsAge(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, id := range []string{"1", "2"} {
		_, err := s.opts.Ledger.Record(t.Context(), bank.Transfer{
			Gateway: "sepay", Road: "sepay.webhook", ID: id, Direction: bank.In, Amount: 150_000, Memo: id, BookedAt: time.Now(),
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	s.expect()
	s.Exec(t, `UPDATE tingting.transactions SET status = 'review' WHERE memo = '2'`)
	s.expect("awaiting review: 1, 150.000đ", "open the console")
	s.acknowledge()
	s.expect()
	s.Exec(t, `UPDATE tingting.transactions SET status = 'review' WHERE memo = '1'`)
	s.expect("awaiting review: 2, 300.000đ")
}

func TestFailingReconciliationIsReportedUntilItSucceeds(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	atSePay := httptest.NewServer(&standin.SePay{APIToken: "right"})
	defer atSePay.Close()
	reconcileWith := func(key string) error {
		s.opts.Ledger = ledger.New(s.DB, ledger.Options{Lists: []gateway.List{sepay.NewList(atSePay.URL, key)}})
		_, err := s.opts.Ledger.Reconcile(t.Context())
		return err
	}
	_ = reconcileWith("wrong")
	s.expect("Reconciliation with sepay is failing", "tingting reconcile")
	_ = reconcileWith("wrong")
	s.expect()
	if err := reconcileWith("right"); err != nil {
		t.Fatal(err)
	}
	s.pass(6 * time.Hour)
	s.expect()
}
