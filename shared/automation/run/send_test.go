package run_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

func TestAMessageThatWasHeldUpIsTestedAgain(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder)
	pays, paysPart := s.Book(), s.Book()
	s.Rest()
	s.Business.FailAlways(standin.ZaloError(-133))
	s.After(6 * day)
	s.Expect("status=waiting", "waiting: Zalo does not take this message before 07:00", "waiting")
	s.Receive(pays.Code, 1_500_000)
	s.Receive(paysPart.Code, 500_000)
	s.Rest()
	s.Business.Recover()
	s.PG.Exec(t, `UPDATE tingting.task_queue SET run_at = now() WHERE lane = 'zalo'`)
	s.Live.WakeDrainer(t.Context())
	s.Rest()
	s.ExpectZalo("1000000")
	s.Expect("status=skipped&order_code="+pays.Code, "skipped: the rule's condition")
	if sent := s.Expect("order_code="+paysPart.Code, "done")[0].Actions[0].Sent; sent.Fields.Get("data").Get("amount").String() != "1000000" {
		t.Errorf("the run says that it sent %s", sent.Fields)
	}
}

func TestOnlyAConfirmedRetrySendsAnUnknownMessageAgain(t *testing.T) {
	s := ruletest.New(t, `{name: a, when: order.created, do: [{telegram: {text: once}}, {`+ruletest.ZaloOwed+`}]}`)
	s.Business.LoseReplies(2)
	s.Book()
	s.Rest()
	one := s.Expect("status=unknown", "unknown")[0]
	s.Refused(ruletest.RetryPath(one), "", "confirmation_required")
	if _, err := queue.RetryFailed(t.Context(), s.Live.DB); err != nil {
		t.Fatal(err)
	}
	s.Live.WakeDrainer(t.Context())
	s.Rest()
	s.ExpectZalo("1500000")

	const confirmed = `{"action":1,"confirm":true,"retries":0}`
	s.OK(http.MethodPost, ruletest.RetryPath(one), confirmed)
	s.Rest()
	s.Refused(ruletest.RetryPath(one), confirmed, "run_changed")
	s.ExpectZalo("1500000", "1500000")
	s.OK(http.MethodPost, ruletest.RetryPath(one), `{"action":1,"confirm":true}`)
	s.Rest()
	if s.Expect("", "done"); s.Problems() != nil || strings.Count(s.Telegram.Transcript(), "once") != 1 {
		t.Errorf("the alerts are %v, and Telegram got %s", s.Problems(), s.Telegram.Transcript())
	}
}

func TestRunsForgetAnErasedCustomerAndArePrunedWithTheirEvents(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt, ruletest.Reminder)
	order := s.Book()
	s.Business.LoseReplies(1)
	s.Receive(order.Code, 500_000)
	s.Rest()
	s.Expect("", "waiting", "unknown")
	if _, err := s.Live.Ledger.EraseCustomer(t.Context(), ledger.ByAPI, order.Code); err != nil {
		t.Fatal(err)
	}
	s.Rest()
	for _, table := range []string{"runs", "run_actions", "task_queue"} {
		if s.PG.Int(t, `SELECT count(*) FROM tingting.`+table+` r WHERE r::text ~ ('Lan|' || $1)`, order.Customer.Phone) > 0 {
			t.Errorf("%s still names the customer", table)
		}
	}

	s.PG.Exec(t, `UPDATE tingting.runs SET start_at = now() - interval '31 days' WHERE rule = 'receipt'`)
	if err := s.Live.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.Expect("", "waiting")
	if left := s.PG.Int(t, `SELECT count(*) FROM tingting.run_actions`); left > 0 {
		t.Errorf("%d rows outlive their run", left)
	}
}
