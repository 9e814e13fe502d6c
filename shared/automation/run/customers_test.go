package run_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

// centre has both recipes for customers on, beside the rules for orders, and one customer.
func centre(t *testing.T, rules ...string) (s *ruletest.Shop, code string) {
	s = ruletest.New(t, append(rules, ruletest.Receipt, ruletest.Reminder)...)
	for name, amount := range map[string]string{"zalo-customer-receipt": "zalo_paid", "zalo-customer-reminder": "zalo_due_now"} {
		made := s.TurnOnRecipe(name, map[string]string{"template": "412345", "hours": "24", "zalo_name": "name", amount: "amount"})
		if preview, err := s.Rules().Preview(t.Context(), made, rulebook.Example{}); err != nil || !preview.WouldRun || preview.Actions[0].Reason != "" {
			t.Errorf("the preview of %s is %+v: %v", name, preview, err)
		}
	}
	customer, _, err := s.Live.Ledger.CreateCustomer(t.Context(), ruletest.Owner,
		ledger.NewCustomer{Reference: "HS1", Customer: ledger.Customer{Name: "Đặng Thuỳ Trâm", Phone: "0912345678", Email: "tram@example.com"}})
	if err != nil {
		t.Fatal(err)
	}
	return s, customer.Code
}

func billFor(s *ruletest.Shop, code string, amount int64, dueInDays int) ledger.Order {
	s.Count++
	return s.NewOrder(s.T, fmt.Sprintf(`{"reference":"bill %d","amount":%d,"customer_code":%q,"due_at":%q}`, s.Count, amount, code, ruletest.InDays(dueInDays)))
}

func TestACustomerGetsOneReminderAndOneReceiptForThreeBills(t *testing.T) {
	s, code := centre(t)
	for _, amount := range []int64{100_000, 200_000, 400_000} {
		billFor(s, code, amount, 3)
	}
	s.After(49 * time.Hour)
	s.ExpectZalo("700000")
	s.Receive(code, 900_000)
	s.Rest()
	s.ExpectZalo("700000", "900000")

	// Credit covers the next bill, and the one after it is not due yet.
	billFor(s, code, 200_000, 5)
	billFor(s, code, 300_000, 30)
	s.After(97 * time.Hour)
	s.ExpectZalo("700000", "900000")
	s.Unassign(1)
	if told := s.Telegram.Transcript(); !strings.Contains(told, "Its receipt has gone") {
		t.Errorf("the team was told:\n%s", told)
	}
}

func TestACustomersReminderAsksOnlyForWhatIsDueByItsDay(t *testing.T) {
	s, code := centre(t)
	billFor(s, code, 500_000, -5)
	billFor(s, code, 300_000, 3)
	billFor(s, code, 700_000, 30)
	s.After(49 * time.Hour)
	s.ExpectZalo("800000")

	preview, err := s.Rules().Preview(t.Context(), ruletest.Cook(t, i18n.English, "email-customer-reminder", nil), rulebook.Example{})
	said, _ := json.Marshal(preview.Actions)
	for _, want := range []string{"800.000đ is due by", "due later: 1.500.000đ"} {
		if !strings.Contains(string(said), want) {
			t.Errorf("%q is not in %s: %v", want, said, err)
		}
	}
}

func TestACustomersReminderWaitsForMoneyThatMayBeTheirsAndUndoStopsTheReceipt(t *testing.T) {
	s, code := centre(t)
	moved := billFor(s, code, 500_000, 9)
	s.Rest()
	s.MoveDue(moved, ruletest.InDays(3))
	s.Receive("dang thuy tram nop hoc phi", 510_000)
	s.After(49 * time.Hour)
	s.Expect("rule=zalo-customer-reminder", "waiting: money that may be for this order")
	assign := func() ledger.Transaction {
		return s.Did(s.Live.Ledger.AssignToCustomer(t.Context(), ruletest.Owner, ledger.Target{ID: 1}, code))
	}
	s.Undo(assign())
	s.After(time.Minute)
	s.ExpectZalo()
	assign()
	s.After(time.Minute)
	s.ExpectZalo("510000")
}

func TestTheSweepBillsPlansAndAnErasureLeavesNothingOfACustomer(t *testing.T) {
	s, code := centre(t,
		`{name: new-bill, when: order.created, do: [{http: {endpoint: crm, body: {who: "{{ customer.reference }}", owed: "{{ customer.owed }}"}}}]}`,
		`{name: paid, when: customer.payment_received, do: [{telegram: {text: "{{ customer.name }} {{ customer.phone }}"}}]}`)
	s.OK(http.MethodPut, "/v1/customers/"+code+"/plans/toan", `{"amount":800000,"title":"Toán của Trâm"}`)
	if err := s.Live.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.Rest()
	if calls := s.CRM.Calls(); len(calls) != 1 || !strings.Contains(calls[0], `{"who":"HS1","owed":800000}`) {
		t.Errorf("the calls are %q", calls)
	}
	s.Receive(code, 900_000)
	s.OK(http.MethodPost, "/v1/customers/"+code+"/entries", `{"kind":"cash","amount":5000,"note":"mẹ Trâm đưa","idempotency_key":"1"}`)
	s.After(time.Minute)
	s.OK(http.MethodPost, "/v1/customers/"+code+"/erase", "")
	s.Rest()
	for _, table := range s.PG.Strings(t, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'tingting'`) {
		if left := s.PG.Strings(t, `SELECT x::text FROM tingting.`+table+` x WHERE x::text ~* 'Trâm|\mTRAM\M|912345678'`); len(left) > 0 {
			t.Errorf("%s still has %q", table, left)
		}
	}
}

func newCustomer(s *ruletest.Shop, reference string, contact ledger.Customer) string {
	s.T.Helper()
	customer, _, err := s.Live.Ledger.CreateCustomer(s.T.Context(), ruletest.Owner, ledger.NewCustomer{Reference: reference, Customer: contact})
	if err != nil {
		s.T.Fatal(err)
	}
	return customer.Code
}

func TestMoneyForTwoChildrenUnderOneCodeHoldsTheOthersReminders(t *testing.T) {
	s, _ := centre(t, `{name: chase, when: order.created, after: 48h, if: "order.owed > 0", do: [{`+ruletest.ZaloOwed+`}]}`)
	// Each family's first child owes 800.000, and the second 700.000, on the same day.
	families := []struct {
		name string
		held bool
		pay  func(first string, bill ledger.Order)
	}{
		{"credit", true, func(first string, _ ledger.Order) { s.Receive(first, 1_500_000) }},
		{"the bill's code", true, func(_ string, bill ledger.Order) { s.Receive(bill.Code, 1_500_000) }},
		{"a later bill", true, func(first string, _ ledger.Order) { billFor(s, first, 800_000, 30); s.Receive(first, 1_500_000) }},
		{"a bill made later", true, func(first string, _ ledger.Order) {
			s.Receive(first, 1_500_000)
			s.Rest()
			billFor(s, first, 700_000, 30)
		}},
		{"a second transfer", true, func(first string, _ ledger.Order) {
			billFor(s, first, 700_000, 30)
			s.Receive(first, 800_000)
			s.Receive(first, 700_000)
		}},
		{"a little too much", false, func(first string, _ ledger.Order) { s.Receive(first, 900_000) }},
		{"arrears", false, func(first string, _ ledger.Order) { billFor(s, first, 700_000, -20); s.Receive(first, 1_500_000) }},
		{"a later bill by its code", false, func(first string, _ ledger.Order) { s.Receive(billFor(s, first, 700_000, 30).Code, 1_500_000) }},
		{"refunded", false, func(first string, _ ledger.Order) {
			s.Receive(first, 1_500_000)
			s.Rest()
			s.OK(http.MethodPost, "/v1/customers/"+first+"/entries", `{"kind":"refund","amount":700000,"idempotency_key":"1"}`)
		}},
	}
	var firsts, seconds, bills []string
	for i, family := range families {
		parent := ledger.Customer{Name: "Minh", Phone: fmt.Sprint("091111111", i)}
		first, second := newCustomer(s, fmt.Sprint("A", i), parent), newCustomer(s, fmt.Sprint("B", i), parent)
		firsts, seconds, bills = append(firsts, first), append(seconds, second), append(bills, billFor(s, second, 700_000, 3).Code)
		family.pay(first, billFor(s, first, 800_000, 3))
	}
	s.Rest()
	s.After(49 * time.Hour)
	for i, family := range families {
		for _, about := range []string{"rule = 'chase' AND order_code = '" + bills[i], "rule = 'zalo-customer-reminder' AND customer_code = '" + seconds[i]} {
			holds := s.PG.Strings(t, `SELECT a.detail FROM tingting.runs r JOIN tingting.run_actions a ON run_id = r.id WHERE a.code = 'money_waits' AND `+about+`'`)
			if held := slices.Equal(holds, []string{"customer " + firsts[i]}); held != family.held {
				t.Errorf("%s: %s' is held by %q", family.name, about, holds)
			}
		}
	}
	if money := heldBy(s, s.Runs("rule=chase&order_code=" + bills[0])[0]); money.CustomerCode != firsts[0] {
		t.Errorf("it is held by %+v", money)
	}
	s.Did(s.Live.Ledger.MoveCredit(t.Context(), ruletest.Owner, ledger.Target{ID: 1}, seconds[0]))
	s.After(time.Minute)
	s.Expect("rule=chase&order_code="+bills[0], "skipped")
}

func TestAnOrdersMessageGoesUnlessARuleForCustomersReachesThem(t *testing.T) {
	const (
		zalo  = `{zalo: {template: 412345, data: {name: x, amount: 1}}}`
		email = `{email: {subject: Hello, text: Hello}}`
	)
	s := ruletest.Prepare(t)
	mail := s.AddMail()
	s.Live = s.Start(t)
	s.Put(ruletest.Receipt, ruletest.Reminder,
		`{name: paid, when: customer.payment_received, if: "payment.amount > 100000", do: [`+email+`, `+zalo+`]}`,
		`{name: due, when: customer.due, before: 48h, if: "customer.reference != 'left out'", do: [`+email+`, `+zalo+`]}`)
	bill := func(reference string, contact ledger.Customer, amount int64, due time.Duration) ledger.Order {
		return s.NewOrder(t, fmt.Sprintf(`{"reference":%q,"amount":%d,"customer_code":%q,"due_at":%q,"customer":{"name":"Lan","phone":"09%d00"}}`,
			reference, amount, newCustomer(s, reference, contact), time.Now().Add(due).Format(time.RFC3339), amount))
	}
	bills := []ledger.Order{
		bill("reached", ledger.Customer{Phone: "0920000000"}, 200_000, 3*day),
		bill("no address", ledger.Customer{Name: "Lan"}, 300_000, 3*day),
		bill("only e-mail", ledger.Customer{Email: "lan@example.com"}, 400_000, 3*day),
		bill("left out", ledger.Customer{Phone: "0910000000"}, 100_000, 3*day),
	}
	s.Rest()
	s.After(49 * time.Hour)
	s.ExpectZalo("1", "100000", "300000")
	for _, order := range bills {
		s.Receive(order.Code, order.Amount)
	}
	bill("too late", ledger.Customer{Phone: "0950000000"}, 500_000, 30*time.Hour)
	s.Rest()
	s.After(7 * time.Hour)
	s.ExpectZalo("1", "1", "100000", "100000", "300000", "300000", "500000")
	if letters := mail.Messages(); len(letters) != 2 {
		t.Errorf("the letters are %+v", letters)
	}
}

func TestTheTeamHearsHowMuchCreditMovedAndWhoseReceiptIsNowWrong(t *testing.T) {
	s, first := centre(t)
	second := newCustomer(s, "HS2", ledger.Customer{Phone: "0987654321"})
	const warning = ". ⚠️ Its receipt has gone: tell the customer."
	says := func(deed, end string) {
		t.Helper()
		s.Rest()
		messages := s.Telegram.Messages()
		if said := messages[len(messages)-1].Text; !strings.Contains(said, deed) || !strings.HasSuffix(said, end) {
			t.Errorf("the team was told:\n%s\nwant %q and %q", said, deed, end)
		}
	}
	billFor(s, first, 500_000, 9)
	s.Receive(first, 1_200_000)
	s.Rest()
	moved := s.Did(s.Live.Ledger.MoveCredit(t.Context(), ruletest.Owner, ledger.Target{ID: 1}, second))
	says("1.200.000đ: Chủ gave the remaining 700.000đ to customer "+second, "Customer "+first+": 700.000đ less credit"+warning)
	s.Undo(moved) // before the second's receipt has gone
	says("gave the remaining 700.000đ to customer "+first, "Customer "+second+": 700.000đ less credit")
	s.OK(http.MethodPost, "/v1/transactions/1/label", `{"label":"sale"}`)
	says("API labelled the remaining 700.000đ “Sale”", "Customer "+first+": 700.000đ less credit"+warning)

	s.Receive(second, 300_000)
	s.Rest()
	ignored := s.Ignore(2)
	says("300.000đ: Chủ ignored it", "Customer "+second+": 300.000đ less credit"+warning)
	s.Undo(ignored)
	says("300.000đ: Chủ assigned it", "to customer "+second)

	_, cash, _, err := s.Live.Ledger.AddCustomerEntry(t.Context(), ruletest.Owner, second, ledger.Entry{Kind: ledger.Cash, Amount: 50_000, Key: "1"})
	s.Did(cash, err)
	s.After(time.Minute)
	s.Undo(cash)
	says("50.000đ: Chủ", "Customer "+second+": 50.000đ less credit"+warning)
}

func TestAnOrdersReceiptAfterTheCustomersNeedsAConfirmation(t *testing.T) {
	s, code := centre(t)
	bill := billFor(s, code, 100_000, 30)
	s.Receive(code, 100_000)
	s.Rest()
	retry := ruletest.RetryPath(s.Expect("rule=receipt", "skipped")[0])
	s.Refused(retry, "", "confirmation_required")
	s.Refused("/v1/rules/receipt/run", fmt.Sprintf(`{"order_code":%q,"idempotency_key":"again"}`, bill.Code), "confirmation_required")
	s.OK(http.MethodPost, retry, `{"confirm":true}`)
	s.Rest()
	s.ExpectZalo("100000", "100000")
}
