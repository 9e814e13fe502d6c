package run_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestNobodyIsToldOfACancellationThatMoneyHasStopped(t *testing.T) {
	s := ruletest.New(t, `{name: cancel, when: order.created, after: 2h, if: "order.owed > 0", do: [cancel_order, {telegram: {text: "Đã huỷ {{ order.code }}"}}]}`)
	unpaid, inPart, refunded := s.Book(), s.Book(), s.Book()
	s.Receive(inPart.Code, 1000)
	s.Receive(refunded.Code, 1000)
	s.Rest()
	s.OK(http.MethodPost, "/v1/orders/"+refunded.Code+"/entries", `{"kind":"refund","amount":1000,"idempotency_key":"back"}`)
	s.After(2 * time.Hour)
	s.Expect("rule=cancel", "done", "skipped: money has come", "skipped: money has come")
	var told []string
	for _, message := range s.Telegram.Messages() {
		told = append(told, message.Text)
	}
	if all := strings.Join(told, "\n"); strings.Count(all, "Đã huỷ ") != 1 || !strings.Contains(all, "Đã huỷ "+unpaid.Code) {
		t.Errorf("the team was told:\n%s", all)
	}
}

func TestOnlyAnOrderWithoutMoneyIsCancelled(t *testing.T) {
	s := ruletest.New(t, `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`,
		`{name: again, when: [order.cancelled, order.updated], if: "order.status == 'cancelled'", do: [cancel_order]}`)
	unpaid, paid, spooled := s.Book(), s.Book(), s.Book()
	s.Receive(paid.Code, 1000)
	s.Rest()

	s.WhileSpooled(s.Payment(spooled.Code, 1000), func() {
		s.After(2 * time.Hour)
		s.Expect("rule=cancel", "waiting: money has come that is not booked yet", "skipped: money has come", "waiting")
	})
	s.Expect("rule=cancel", "done", "skipped: money has come", "skipped: money has come")
	if acts := s.PG.Strings(t, `SELECT actor || ' ' || person FROM tingting.audit_log WHERE act = 'cancel'`); len(acts) != 1 || acts[0] != "rule cancel" || s.Order(t, unpaid.Code).Status != ledger.OrderCancelled {
		t.Errorf("the cancellations are %v", acts)
	}
}

// pastBoth is past the reminder's moment, which is after the cancellation's.
const pastBoth = 6*day + time.Hour

// slip mistypes a code's last character.
func slip(code string) string {
	if strings.HasSuffix(code, "A") {
		return code[:len(code)-1] + "B"
	}
	return code[:len(code)-1] + "A"
}

func TestMoneyThatSuggestsAnOrderHoldsItsRunsUntilAPersonHasDecided(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder, ruletest.Cancel)
	slipped, named := s.Book(), s.Book()
	s.Receive(slip(slipped.Code), 1_500_000)
	s.Receive("LAN "+named.Customer.Phone, 1_500_000)
	s.After(pastBoth)
	s.Expect("", slices.Repeat([]string{"waiting: money that may be for this order"}, 4)...)

	s.Assign(1, slipped)
	s.After(run.UndoTime)
	s.Expect("order_code="+slipped.Code, "skipped", "skipped")
	mistake := s.Ignore(2)
	s.Undo(mistake)
	s.After(time.Minute)
	s.Expect("order_code="+named.Code, "waiting: money that may be", "waiting: money that may be")
	s.ExpectZalo()

	s.Put(ruletest.Off(ruletest.Cancel))
	s.Ignore(2)
	s.After(time.Minute)
	s.ExpectZalo("1500000")
}

func TestAReminderThatIsHeldPastTheDueTimeIsSkipped(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder)
	s.Receive(slip(s.Book().Code), 1_500_000)
	s.After(pastBoth)
	s.After(day)
	s.Ignore(1)
	s.After(time.Minute)
	s.Expect("", "skipped: it was held until after the due time")
}

func TestAPaymentThatCameWhileTheShopWasStoppedIsFoundFirst(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder, ruletest.Cancel)
	paid := s.Book()
	s.Rest()
	s.Restart(func() {
		s.SePay.Book(s.Payment(paid.Code, 1_500_000))
		s.Pass(pastBoth)
	})
	s.After(time.Minute)
	s.Expect("", "skipped", "skipped")
	if s.ExpectZalo(); s.Order(t, paid.Code).Status != ledger.OrderPaid {
		t.Errorf("the order is %s", s.Order(t, paid.Code).Status)
	}
}

func TestOneReadingOfTheListServesEveryWaitThatEnds(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	for range 5 {
		s.Book()
	}
	s.Rest()
	before := s.SePay.Requests()
	s.After(2 * day)
	if s.Expect("status=done", slices.Repeat([]string{"done"}, 5)...); s.SePay.Requests()-before != 1 {
		t.Errorf("the list was read %d times", s.SePay.Requests()-before)
	}
}

func TestAFailingListHoldsMessagesForAnHourAndCancellationsUntilItWorks(t *testing.T) {
	s := ruletest.Prepare(t)
	works := s.Settings["TINGTING_SEPAY_API_TOKEN"]
	s.Settings["TINGTING_SEPAY_API_TOKEN"] = "a token that SePay refuses"
	s.Live = s.Start(t)
	s.Put(ruletest.Reminder, strings.Replace(ruletest.Cancel, "48h", "6d", 1))
	order := s.Book()
	s.Rest()
	s.Pass(pastBoth)
	s.PG.Exec(t, `UPDATE tingting.reconciliations SET failing_since = now() WHERE failing_since IS NOT NULL`)
	s.After(0)
	s.Expect("", "waiting: the gateway's list is still to be read", "waiting: the gateway's list is still to be read")

	s.After(61 * time.Minute)
	s.ExpectZalo("1500000")
	s.Expect("rule=cancel", "waiting: the gateway's list has been failing")
	if !slices.Contains(s.Problems(), "runs-held:list_failing") {
		t.Errorf("the alerts are %v", s.Problems())
	}
	s.Restart(func() { s.Settings["TINGTING_SEPAY_API_TOKEN"] = works })
	s.After(time.Minute)
	if status := s.Order(t, order.Code).Status; status != ledger.OrderCancelled {
		t.Errorf("the order is %s", status)
	}
}

func TestAParentWhoPaysTwoOrdersWithOneCodeIsNotRemindedOfTheSecond(t *testing.T) {
	s := ruletest.New(t, ruletest.Reminder)
	first, second := s.Book(), s.Book()
	s.OK(http.MethodPatch, "/v1/orders/"+second.Code, `{"customer":{"name":"Minh","phone":"`+first.Customer.Phone+`"}}`)
	s.Receive(first.Code, 3_000_000)
	s.After(pastBoth)
	s.Expect("order_code="+second.Code, "waiting: money that may be for this order")
	s.OK(http.MethodPost, "/v1/transactions/1/assign", fmt.Sprintf(`{"allocations":[{"order_code":%q,"amount":1500000},{"order_code":%q,"amount":1500000}]}`, first.Code, second.Code))
	s.After(time.Minute)
	s.Expect("", "skipped", "skipped")
	s.ExpectZalo()
}

func TestAnUnreadableSpoolHoldsWhatWaitedAndIsAFault(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	order := s.Book()
	s.Rest()
	spool := filepath.Join(s.Live.Settings.DataDir, "spool")
	if err := errors.Join(os.RemoveAll(spool), os.WriteFile(spool, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	s.After(2 * day)
	s.Expect("", "waiting: the spool cannot be read")
	if !slices.Contains(s.Problems(), "runs-held:spool_unreadable") {
		t.Errorf("the alerts are %v", s.Problems())
	}
	if err := os.Remove(spool); err != nil {
		t.Fatal(err)
	}
	if s.After(time.Minute); s.Order(t, order.Code).Status != ledger.OrderCancelled {
		t.Error("the order is not cancelled")
	}
}

func heldBy(s *ruletest.Shop, held run.Run) find.LikelyMoney {
	held, err := s.Rules().Get(s.T.Context(), held.ID)
	if err != nil {
		s.T.Fatal(err)
	}
	money, _ := held.HeldBy()
	return money
}

// siblings books orders with one phone.
func siblings(s *ruletest.Shop, n int) (orders []ledger.Order) {
	for range n {
		orders = append(orders, s.Book())
		s.OK(http.MethodPatch, "/v1/orders/"+orders[len(orders)-1].Code, `{"customer":{"name":"Minh","phone":"0911111111"}}`)
	}
	return orders
}

func TestAPhoneInAMemoHoldsAllItsOrdersHoweverMany(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	siblings(s, 4)
	s.Receive("me be Minh 0911111111", 1_500_000)
	s.After(2 * day)
	held := s.Expect("", slices.Repeat([]string{"waiting: money that may be for this order"}, 4)...)
	if money := heldBy(s, held[0]); money.TransactionID != 1 {
		t.Errorf("it is held by %+v", money)
	}
}

func TestTwoDepositsUnderOneCodeHoldTheSecondOrderUntilAPersonAsks(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	orders := siblings(s, 2)
	s.Receive(orders[0].Code, 990_000)
	s.After(2 * day)
	held := s.Expect("", "skipped", "waiting: money that may be for this order")
	if money := heldBy(s, held[1]); money.SiblingCode != orders[0].Code {
		t.Errorf("it is held by %+v", money)
	}
	s.OK(http.MethodPost, "/v1/rules/cancel/run", `{"order_code":"`+orders[1].Code+`","idempotency_key":"a"}`)
	s.After(time.Minute)
	s.Expect("", "skipped", "skipped", "done")
}

func TestUndoingAnAssignmentLeavesAHeldRunWaiting(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	order := s.Book()
	s.Receive(slip(order.Code), 1_500_000)
	s.After(2 * day)
	s.Undo(s.Assign(1, order))
	s.After(time.Minute)
	s.Expect("", "waiting: money that may be for this order")
}

func TestACallThatWaitedGoesLateOnlyIfItIsStillTrueOrReportsWhatWasDone(t *testing.T) {
	const call = `{http: {endpoint: crm}}`
	s := ruletest.New(t, `{name: chase, when: order.created, after: 1h, if: "order.status == 'pending'", do: [`+call+`]}`,
		`{name: release, when: order.created, after: 2h, if: "order.status == 'pending'", do: [`+call+`, cancel_order]}`)
	s.CRM.Answer(http.StatusUnprocessableEntity, nil)
	s.Book()
	s.After(time.Hour)
	s.After(time.Hour)
	s.CRM.Answer(http.StatusOK, nil)
	for _, failed := range s.Expect("", "failed", "failed") {
		s.OK(http.MethodPost, ruletest.RetryPath(failed), "")
	}
	s.Rest()
	s.Expect("", "skipped: the rule's condition (if) is false", "done")
}

const cancelAndTell = `{name: cancel, when: order.created, after: 48h, if: "order.paid == 0", do: [{` + ruletest.ZaloOwed + `}, cancel_order]}`

func withCounterSales(t *testing.T, rules ...string) *ruletest.Shop {
	s := ruletest.Prepare(t)
	s.Settings["TINGTING_COUNTER_SALES_UP_TO"] = "500000"
	s.Live = s.Start(t)
	s.Put(rules...)
	return s
}

func TestACounterSaleOfAnOrdersSumHoldsItsCancellationUntilAPersonHasDecided(t *testing.T) {
	const held = "waiting: a transfer of just this order's sum"
	s := withCounterSales(t, cancelAndTell)
	s.Receive("ca phe", 300_000) // before its order
	s.Rest()
	deposit := s.Book()
	whole, older := s.NewOrder(t, `{"reference":"whole","amount":410000}`), s.NewOrder(t, `{"reference":"older","amount":300000}`)
	s.Receive("coc phong", 500_000)
	s.Receive("banh mi", 410_000)
	s.Rest()
	s.PG.Superuser(t).Exec(t, `UPDATE tingting.transactions SET created_at = created_at - interval '49 hours'`)
	s.After(49 * time.Hour)
	s.Expect("order_code="+older.Code, "done")
	s.Expect("order_code="+whole.Code, held)
	if money := heldBy(s, s.Expect("order_code="+deposit.Code, held)[0]); money.TransactionID != 2 {
		t.Errorf("it is held by %+v", money)
	}
	if s.ExpectZalo(); !slices.Contains(s.Problems(), "runs-held:sale_may_pay") {
		t.Errorf("the alerts are %v", s.Problems())
	}
	s.Assign(2, deposit)
	s.OK(http.MethodPost, "/v1/rules/cancel/run", fmt.Sprintf(`{"order_code":%q,"idempotency_key":"sure"}`, whole.Code))
	s.After(time.Minute)
	s.Expect("order_code="+deposit.Code, "skipped")
	if s.Order(t, whole.Code).Status != ledger.OrderCancelled {
		t.Error("running the rule by hand did not cancel the order")
	}
	if s.Problems() != nil {
		t.Errorf("the alerts are still %v", s.Problems())
	}
}

func TestNobodyIsToldOfACancellationThatAFailingListHolds(t *testing.T) {
	s := ruletest.Prepare(t)
	s.Settings["TINGTING_SEPAY_API_TOKEN"] = "no longer the token"
	s.Live = s.Start(t)
	s.Put(cancelAndTell)
	s.Book()
	s.After(48 * time.Hour)
	s.After(2 * time.Hour)
	s.Expect("", "waiting: the gateway's list has been failing")
	s.ExpectZalo()
}
