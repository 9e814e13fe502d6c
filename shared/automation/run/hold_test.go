package run_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestOnlyAnOrderWithoutMoneyIsCancelled(t *testing.T) {
	s := ruletest.New(t, `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`,
		`{name: again, when: [order.cancelled, order.updated], if: "order.status == 'cancelled'", do: [cancel_order]}`)
	unpaid, paid, spooled := s.Book(), s.Book(), s.Book()
	s.Receive(paid.Code, 1000)
	s.Rest()

	// A payment that is on its way through the spool holds the wait back.
	webhook := s.SePay.Webhook(standin.Payment{ID: 77, Amount: 1000, Memo: spooled.Code, At: time.Now()})
	s.PG.Exec(t, `ALTER TABLE tingting.sightings RENAME TO away`)
	if answer, err := webhook.Deliver(t.Context(), s.URL+"/webhooks/sepay"); err != nil || !answer.Accepted() {
		t.Fatal(answer, err)
	}
	s.After(2 * time.Hour)
	s.Expect("rule=cancel", "waiting: money has come that is not booked yet", "waiting", "waiting")
	s.PG.Exec(t, `ALTER TABLE tingting.away RENAME TO sightings`)
	if _, err := s.Live.ReplaySpool(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.After(time.Minute)

	s.Expect("rule=cancel", "done", "skipped: money has come", "skipped: money has come")
	if acts := s.PG.Strings(t, `SELECT actor || ' ' || person FROM tingting.audit_log WHERE act = 'cancel'`); len(acts) != 1 || acts[0] != "rule cancel" || s.Order(t, unpaid.Code).Status != ledger.OrderCancelled {
		t.Errorf("the cancellations are %v", acts)
	}
}
