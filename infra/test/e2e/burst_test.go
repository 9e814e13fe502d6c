package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/casso"
	"github.com/tingting/tingting/shared/service/sepay"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Each bound allows for a new connection and a ping, and none grows with the batch.
func TestABurstCostsAFewRoundTripsAtEachStep(t *testing.T) {
	t.Parallel()
	const burst = 400
	s := rig.New(t, pgtest.New(t))
	counted := line.Start(t, s.PG.URL, time.Now)
	s.Settings["TINGTING_DATABASE_URL"] = counted.URL
	a := s.App(t, app.Host{})
	within := func(most int, what string, step func() error) {
		t.Helper()
		counted.Trips()
		if err := step(); err != nil {
			t.Fatal(err)
		}
		if trips := len(counted.Trips()); trips > most {
			t.Errorf("%s took %d round trips", what, trips)
		}
	}

	var wanted []ledger.Wanted
	var payments []standin.Payment
	for i := range int64(burst) {
		code := fmt.Sprint("DH", 1000+i)
		wanted = append(wanted, ledger.Wanted{Reference: code, Code: code, Change: ledger.Change{Amount: new(int64(99_000))}})
		payments = append(payments, standin.Payment{ID: i + 1, Amount: 99_000, Memo: code, At: time.Now().Add(time.Minute)})
	}
	within(10, "making the orders", func() error {
		_, err := a.Ledger.Sync(t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
		return err
	})
	within(3, "recording Casso's batch", func() error {
		batch, err := casso.Webhook{}.Parse(http.Header{}, s.Casso.WebhookV1(payments...).Body)
		if err == nil {
			_, err = a.Recorder.Record(t.Context(), casso.Gateway, batch)
		}
		return err
	})
	within(20, "matching it", func() error { return a.Ledger.MatchPending(t.Context()) })
	if paid := s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE status = 'paid'`); paid != burst {
		t.Errorf("%d orders are paid", paid)
	}

	var unmatched bank.Batch
	for i := range burst {
		unmatched.Transfers = append(unmatched.Transfers, bookstest.Credit(i+1, 50_000, fmt.Sprint("hoc phi T2 hoc sinh ", i)))
	}
	within(20, "booking money without an order", func() error {
		_, err := a.Recorder.Record(t.Context(), sepay.Gateway, unmatched)
		return errors.Join(err, a.Ledger.MatchPending(t.Context()))
	})
	within(10, "making an order that all of it names", func() error {
		_, _, err := a.Ledger.CreateOrder(t.Context(), ledger.Actor{}, ledger.NewOrder{Reference: "February", Code: "T2", Amount: 70_000})
		return err
	})
}
