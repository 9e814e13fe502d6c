package run_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestNoCorrectionSendsASecondReceipt(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order, sibling := s.Book(), s.Book()
	s.Receive(order.Code, 1_600_000)
	s.Rest()
	s.Undo(s.Ignore(1))
	s.Unassign(1)
	s.Assign(1, order)
	s.After(time.Minute)
	s.ExpectZalo("1600000")

	s.OK(http.MethodPost, "/v1/transactions/1/assign", fmt.Sprintf(`{"allocations":[{"order_code":%q,"amount":1500000},{"order_code":%q,"amount":100000}]}`, order.Code, sibling.Code))
	s.After(time.Minute)
	s.ExpectZalo("100000", "1600000")
}

func TestPaymentsThatAreBookedTogetherEachHaveAReceipt(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.Restart(func() { s.SePay.Book(s.Payment(order.Code, 500_000), s.Payment(order.Code, 1_000_000)) })
	pgtest.Eventually(t, "both are booked", func() bool { return s.Order(t, order.Code).Owed == 0 })
	s.Rest()
	s.ExpectZalo("1000000", "500000")
}

func TestUndoStopsAReceiptWhichGoesIfItsMoneyComesBack(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.Receive("tien phong", 700_000)
	s.Rest()
	s.Undo(s.Assign(1, order))
	s.After(time.Minute)
	s.Expect("", "skipped: its money has left the order")

	s.Assign(1, order)
	s.ExpectZalo()
	s.After(run.UndoTime)
	s.Expect("", "done")
	s.ExpectZalo("700000")

	s.Unassign(1)
	if told := s.Telegram.Transcript(); strings.Count(told, "Its receipt has gone") != 1 {
		t.Errorf("the team was told:\n%s", told)
	}
}

func TestAHeldReceiptTakesTheCorrectionsThatAreMadeMeanwhile(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	s.Business.FailAlways(standin.ZaloError(-115))
	wrongPhone, split, ignored := s.Book(), s.Book(), s.Book()
	for _, order := range []ledger.Order{wrongPhone, split, ignored} {
		s.Receive(order.Code, 500_000)
		s.Rest()
	}
	s.OK(http.MethodPatch, "/v1/orders/"+wrongPhone.Code, `{"customer":{"name":"Lan","phone":"0911111111"}}`)
	s.OK(http.MethodPost, "/v1/transactions/2/assign", `{"allocations":[{"order_code":"`+split.Code+`","amount":200000}]}`)
	s.Ignore(3)
	s.Business.Recover()
	s.SendNow()
	s.ExpectZalo("200000", "500000")
	if phone := s.Expect("order_code="+wrongPhone.Code, "done")[0].Actions[0].Sent.Text("phone"); phone != "0911111111" {
		t.Errorf("it went to %s", phone)
	}
}

func TestARetriedReceiptHasItsAmount(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.Business.FailNext(standin.ZaloError(-118))
	s.Receive(order.Code, 500_000)
	s.Rest()
	s.Receive(order.Code, 1_000_000)
	s.Rest()
	s.OK(http.MethodPost, ruletest.RetryPath(s.Expect("", "failed", "done")[0]), "")
	s.Rest()
	s.ExpectZalo("1000000", "500000")
}

func TestARuleIsRunByHandOnceForAKeyAndRepeatsAReceiptOnlyIfConfirmed(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt, ruletest.Reminder)
	order := s.Book()
	s.Receive(order.Code, 500_000)
	s.Receive(order.Code, 400_000)
	s.Rest()
	s.OK(http.MethodPatch, "/v1/orders/"+order.Code, `{"customer":{"name":"Lan","phone":"0911111111"}}`)
	ask := func(rest string) string {
		return `{"order_code":"` + order.Code + `","idempotency_key":"a"` + rest + `}`
	}
	s.Refused("/v1/rules/receipt/run", ask(``), "invalid_transaction_id")
	s.Refused("/v1/rules/receipt/run", ask(`,"transaction_id":2`), "confirmation_required")
	for range 2 {
		s.OK(http.MethodPost, "/v1/rules/receipt/run", ask(`,"transaction_id":2,"confirm":true`))
		s.OK(http.MethodPost, "/v1/rules/remind/run", ask(``))
		s.Rest()
	}
	s.ExpectZalo("400000", "400000", "500000", "600000")
	if last := s.Business.Sent()[3]; last.Phone != "84911111111" {
		t.Errorf("it went to %s", last.Phone)
	}

	s.Receive(order.Code, 600_000)
	s.Rest()
	s.OK(http.MethodPost, "/v1/rules/remind/run", strings.Replace(ask(``), `"a"`, `"b"`, 1))
	s.Rest()
	s.Expect("rule=remind", "waiting", "done", "skipped: the rule's condition (if) is false: the order owes nothing")
	s.Refused("/v1/rules/remind/run", `{"order_code":"`+s.Book().Code+`","idempotency_key":"a"}`, "idempotency_key_reused")
}

func TestTheTeamIsToldWhenASplitMakesAReceiptWrong(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.Receive(order.Code, 1_500_000)
	s.Rest()
	s.OK(http.MethodPost, "/v1/transactions/1/assign", `{"allocations":[{"order_code":"`+order.Code+`","amount":500000}]}`)
	s.Rest()
	if told := s.Telegram.Transcript(); strings.Count(told, "Its receipt has gone") != 1 {
		t.Errorf("the team was told:\n%s", told)
	}
	s.OK(http.MethodPost, "/v1/rules/receipt/run", `{"order_code":"`+order.Code+`","idempotency_key":"a","confirm":true}`)
	s.Rest()
	if wrong, err := s.Rules().ReceiptsWithoutMoney(t.Context(), order.Code); err != nil || len(wrong) > 0 {
		t.Errorf("after a new receipt, %v are wrong: %v", wrong, err)
	}
}

func TestAThankYouThatUndoStoppedGoesWhenOtherMoneySettlesTheOrder(t *testing.T) {
	s := ruletest.New(t, strings.Replace(ruletest.Receipt, "order.payment_received", "order.settled", 1))
	order := s.Book()
	s.Receive("tien phong", 1_600_000)
	s.Rest()
	s.Undo(s.Assign(1, order))
	s.After(time.Minute)
	s.ExpectZalo()
	s.Receive(order.Code, 1_500_000)
	s.Rest()
	s.ExpectZalo("1500000")
}

func TestAReceiptByHandEndsTheAlertOfTheOneThatFailed(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.Business.FailNext(standin.ZaloError(-118))
	s.Receive(order.Code, 500_000)
	s.Rest()
	s.OK(http.MethodPost, "/v1/rules/receipt/run", `{"order_code":"`+order.Code+`","idempotency_key":"a"}`)
	s.Rest()
	if s.Expect("", "failed", "done")[0].NeedsPerson {
		t.Error("the failed receipt still needs a person")
	}
}
