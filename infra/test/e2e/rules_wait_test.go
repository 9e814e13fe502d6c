package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (s *ruleShop) moveDue(order ledger.Order, due string) {
	s.t.Helper()
	s.ok(http.MethodPatch, "/v1/orders/"+order.Code, fmt.Sprintf(`{"due_at":%q}`, due))
	s.rest()
}

func TestAReminderFollowsItsOrder(t *testing.T) {
	s := newRuleShop(t)
	owing, paid, cancelled, moved, cleared, doubted, other := s.book(), s.book(), s.book(), s.book(), s.book(), s.book(), s.book()
	s.rest()
	s.put(reminder)
	s.rest()
	if run := s.expect("order_code="+owing.Code, "waiting")[0]; !run.StartAt.Equal(owing.DueAt.Add(-24 * time.Hour)) {
		t.Errorf("it starts at %v", run.StartAt)
	}

	s.pay(owing.Code, 500_000)
	s.pay(paid.Code, 1_500_000)
	s.pay(doubted.Code+" "+other.Code, 100_000)
	s.ok(http.MethodPost, "/v1/orders/"+cancelled.Code+"/cancel", "")
	s.ok(http.MethodPatch, "/v1/orders/"+cleared.Code, `{"due_at":null}`)
	s.moveDue(moved, inDays(9))
	if run := s.expect("order_code="+moved.Code, "waiting")[0]; !run.StartAt.Equal(s.Order(t, moved.Code).DueAt.Add(-24 * time.Hour)) {
		t.Errorf("the moved one starts at %v", run.StartAt)
	}
	if timers := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE kind = 'rule.start' AND rides_sweep`); timers != 6 {
		t.Errorf("%d timers ride the sweep, want 6", timers)
	}
	s.timersEnd()
	s.rest()
	s.expectZalo("1000000", "1500000")
	s.expect("order_code="+paid.Code, "skipped: the rule's condition")
	s.expect("order_code="+cancelled.Code, "skipped: the rule's condition")
	s.expect("order_code="+doubted.Code, "skipped: a transfer that names this order waits in review")
	s.expect("order_code=" + cleared.Code)

	// Once for each due date, also after the rule has been off.
	s.moveDue(owing, inDays(8))
	s.moveDue(owing, owing.DueAt.Format(time.RFC3339))
	s.put(strings.Replace(reminder, "{", "{enabled: false, ", 1), reminder)
	s.rest()
	s.expect("status=waiting")
}

func TestAMomentThatHasPassedStartsOnlyAReminderThatWasWaiting(t *testing.T) {
	s := newRuleShop(t, reminder)
	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	late, pulled := s.NewOrder(t, `{"reference":"x","amount":9000,"customer":{"name":"Mai","phone":"0911111111"},"due_at":"`+soon+`"}`), s.book()
	s.rest()
	s.moveDue(pulled, soon)
	s.expect("order_code="+late.Code, "skipped: the rule's moment")
	s.expectZalo("1500000")

	s.put(strings.Replace(reminder, "24h", "30m", 1))
	s.rest()
	s.expect("order_code="+late.Code, "waiting")
	s.expect("order_code="+pulled.Code, "done")
}

func TestChangingARuleMovesOrDropsItsWaits(t *testing.T) {
	const cancel = `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`
	s := newRuleShop(t, cancel, reminder)
	order := s.book()
	s.rest()
	s.put(strings.Replace(cancel, "2h", "3d", 1))
	if run := s.expect("rule=cancel", "waiting")[0]; run.StartAt.Sub(order.CreatedAt).Round(time.Minute) != 72*time.Hour {
		t.Errorf("it starts at %v", run.StartAt)
	}
	s.ok(http.MethodDelete, "/v1/rules/cancel", "")
	s.put(strings.Replace(reminder, "{", "{enabled: false, ", 1))
	s.expect("", "skipped: the rule was turned off", "skipped: the rule was turned off")
	if timers := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE kind = 'rule.start'`); timers != 0 {
		t.Errorf("%d timers are left", timers)
	}
	s.put(cancel, reminder)
	s.rest()
	if runs := s.expect("status=waiting", "waiting"); runs[0].Rule != "remind" {
		t.Errorf("%s waits", runs[0].Rule)
	}
}

func TestOnlyAnOrderWithoutMoneyIsCancelled(t *testing.T) {
	s := newRuleShop(t, `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`,
		`{name: again, when: [order.cancelled, order.updated], if: "order.status == 'cancelled'", do: [cancel_order]}`)
	unpaid, paid, spooled := s.book(), s.book(), s.book()
	s.pay(paid.Code, 1000)
	s.rest()

	// A payment that is on its way through the spool holds the wait back.
	webhook := s.SePay.Webhook(standin.Payment{ID: 77, Amount: 1000, Memo: spooled.Code, At: time.Now()})
	s.PG.Exec(t, `ALTER TABLE tingting.sightings RENAME TO away`)
	if answer, err := webhook.Deliver(t.Context(), s.URL+"/webhooks/sepay"); err != nil || !answer.Accepted() {
		t.Fatal(answer, err)
	}
	s.timersEnd()
	pgtest.Eventually(t, "the timers are held", func() bool {
		return s.PG.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE kind = 'rule.start' AND cause LIKE '%spool%'`) == 1
	})
	s.PG.Exec(t, `ALTER TABLE tingting.away RENAME TO sightings`)
	if _, err := s.app.ReplaySpool(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.rest()

	s.expect("rule=cancel", "done", "skipped: money has come", "skipped: money has come")
	if acts := s.PG.Strings(t, `SELECT actor || ' ' || person FROM tingting.audit_log WHERE act = 'cancel'`); len(acts) != 1 || acts[0] != "rule cancel" || s.Order(t, unpaid.Code).Status != ledger.OrderCancelled {
		t.Errorf("the cancellations are %v", acts)
	}
}

func TestAMessageThatWasHeldUpIsTestedAgain(t *testing.T) {
	s := newRuleShop(t, reminder)
	pays, paysPart := s.book(), s.book()
	s.rest()
	s.zalo.FailAlways(standin.ZaloError(-133))
	s.timersEnd()
	s.rest()
	s.expect("status=waiting", "waiting: Zalo does not take this message before 07:00", "waiting")
	s.pay(pays.Code, 1_500_000)
	s.pay(paysPart.Code, 500_000)
	s.rest()
	s.zalo.Recover()
	s.PG.Exec(t, `UPDATE tingting.task_queue SET run_at = now() WHERE lane = 'zalo'`)
	s.app.WakeDrainer(t.Context())
	s.rest()
	s.expectZalo("1000000")
	s.expect("status=skipped&order_code="+pays.Code, "skipped: the rule's condition")
	if sent := s.expect("order_code="+paysPart.Code, "done")[0].Actions[0].Sent; sent.Zalo.Data.Get("amount").String() != "1000000" {
		t.Errorf("the run says that it sent %s", sent.Zalo.Data)
	}
}

func TestOnlyAConfirmedRetrySendsAnUnknownMessageAgain(t *testing.T) {
	s := newRuleShop(t, `{name: a, when: order.created, do: [{telegram: {text: once}}, {`+zaloOwed+`}]}`)
	s.zalo.LoseReplies(2)
	s.book()
	s.rest()
	run := s.expect("status=unknown", "unknown")[0]
	s.refused(retryPath(run), "", "confirmation_required")
	s.MustRun(t, "", "tasks", "retry", "--all")
	s.app.WakeDrainer(t.Context())
	s.rest()
	s.expectZalo("1500000")

	const confirmed = `{"action":1,"confirm":true,"retries":0}`
	s.ok(http.MethodPost, retryPath(run), confirmed)
	s.rest()
	s.refused(retryPath(run), confirmed, "run_changed")
	s.expectZalo("1500000", "1500000")
	s.ok(http.MethodPost, retryPath(run), `{"action":1,"confirm":true}`)
	s.rest()
	if s.expect("", "done"); s.problems() != nil || strings.Count(s.Telegram.Transcript(), "once") != 1 {
		t.Errorf("the alerts are %v, and Telegram got %s", s.problems(), s.Telegram.Transcript())
	}
}

func TestAfterARestoreOnlyWhatIsNewIsSent(t *testing.T) {
	s := newRuleShop(t, receipt, reminder)
	reminded, foundAgain, fresh := s.book(), s.book(), s.book()
	s.rest()
	// The lost database may have sent one reminder, and the receipt of a payment that this one never had.
	s.PG.Exec(t, `UPDATE tingting.runs SET start_at = now() - interval '1 hour' WHERE order_code = $1`, reminded.Code)
	s.PG.Exec(t, `UPDATE tingting.restores SET identity = 'another', checked_for = 'another'`)
	s.Pay(t, standin.Payment{ID: 100, Amount: 600_000, Memo: foundAgain.Code, At: time.Now().Add(-time.Hour)})
	s.pay(fresh.Code, 500_000)
	s.rest()
	s.expectZalo("500000")
	runs := s.expect("status=unknown", "unknown: it dates from before", "unknown: it dates from before")
	s.ok(http.MethodPost, retryPath(runs[1]), `{"confirm":true}`)
	s.rest()
	s.expectZalo("500000", "600000")
}
