package run_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
)

// turnOnRecipes takes each recipe's own answers.
func turnOnRecipes(s *ruletest.Shop, names ...string) {
	s.T.Helper()
	for _, name := range names {
		s.TurnOnRecipe(name, nil)
	}
}

func expectCancelled(s *ruletest.Shop, want ...string) {
	s.T.Helper()
	if got := s.PG.Strings(s.T, `SELECT code FROM tingting.orders WHERE cancelled ORDER BY id`); !slices.Equal(got, want) {
		s.T.Errorf("%q are cancelled, want %q", got, want)
	}
}

func TestOnlyAPersonCancelsACustomersBill(t *testing.T) {
	const cancelAndTell = `{name: cancel, when: order.created, after: 24h, if: "order.status == 'pending'", do: [cancel_order, {` + ruletest.ZaloOwed + `}]}`
	s := ruletest.New(t, ruletest.Off(cancelAndTell))
	code := newCustomer(s, "P1", ledger.Customer{Name: "Lan", Phone: "0912345678"})
	arrears, plain := billFor(s, code, 800_000, -20), s.NewOrder(t, `{"reference":"plain","amount":100000}`)
	s.After(2 * day)
	s.Put(cancelAndTell)
	if offer, err := s.Rules().OpenOrders(t.Context(), "cancel"); err != nil || offer != (run.Offer{Orders: 1, AtOnce: 1}) {
		t.Errorf("the offer is %+v: %v", offer, err)
	}
	if n, err := s.Rules().CoverOpenOrders(t.Context(), "Chủ", "cancel"); err != nil || n != 1 {
		t.Errorf("it covers %d orders: %v", n, err)
	}

	s.OK(http.MethodPut, "/v1/customers/"+code+"/plans/rent", `{"amount":3500000,"title":"Tiền nhà"}`)
	if err := s.Live.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.After(25 * time.Hour)
	const spared = "skipped: the order is a customer's debt"
	s.OK(http.MethodPost, ruletest.RetryPath(s.Expect("", "done", spared)[1]), "")
	s.Rest()
	last := s.Expect("", "done", spared)[1]
	if shown, err := s.Rules().Get(t.Context(), last.ID); err != nil || shown.Data != nil {
		t.Errorf("an order's run has the data %s of a call: %v", shown.Data, err)
	}
	expectCancelled(s, plain.Code)
	s.ExpectZalo()

	s.OK(http.MethodPost, "/v1/rules/cancel/run", `{"order_code":"`+arrears.Code+`","idempotency_key":"1"}`)
	s.Rest()
	expectCancelled(s, arrears.Code, plain.Code)
}

func TestTheRecipeCancelsABookingWithoutItsDepositButNoBillBeforeItIsOverdue(t *testing.T) {
	s := ruletest.New(t)
	turnOnRecipes(s, "cancel-unpaid")
	undated := s.NewOrder(t, `{"reference":"undated","amount":100000}`)
	late := s.NewOrder(t, fmt.Sprintf(`{"reference":"late","amount":200000,"due_at":%q}`, ruletest.InDays(-1)))
	booking := s.NewOrder(t, fmt.Sprintf(`{"reference":"booking","amount":900000,"deposit":300000,"due_at":%q}`, ruletest.InDays(10)))
	s.NewOrder(t, fmt.Sprintf(`{"reference":"bill","amount":400000,"due_at":%q}`, ruletest.InDays(10)))
	s.After(25 * time.Hour)
	s.Expect("", "done", "done", "done", "skipped: the rule's condition (if) is false: the order is not overdue")
	expectCancelled(s, undated.Code, late.Code, booking.Code)
}

func TestTheOrdersRecipesSayEachTrueThingOnceOfACustomersBills(t *testing.T) {
	s := ruletest.Prepare(t)
	mail := s.AddMail()
	s.Live = s.Start(t)
	turnOnRecipes(s, "email-pay-link", "email-reminder", "email-receipt", "cancel-unpaid")
	code := newCustomer(s, "P1", ledger.Customer{Name: "Lan", Email: "lan@example.com"})
	var read int
	// Each letter is known by its subject, up to the order's code or the date.
	expect := func(want map[string]int) {
		t.Helper()
		got := map[string]int{}
		for _, letter := range mail.Messages()[read:] {
			subject, _, _ := strings.Cut(letter.Subject, " order ")
			subject, _, _ = strings.Cut(subject, " by ")
			got[subject]++
			read++
		}
		if !maps.Equal(got, want) {
			t.Errorf("the letters are %v, want %v", got, want)
		}
	}

	// Credit pays the first bill, and part of the second.
	s.Receive(code, 500_000)
	s.Rest()
	billFor(s, code, 300_000, 3)
	billFor(s, code, 600_000, 3)
	s.After(time.Minute)
	expect(map[string]int{"We have received 300.000đ for": 1, "We have received 200.000đ for": 1, "Pay for": 1})
	s.After(49 * time.Hour)
	expect(map[string]int{"400.000đ is still owed on": 1})

	// A reminder that is turned on later, and applied to the open orders, adds nothing to the customer's own.
	s.OK(http.MethodDelete, "/v1/rules/email-reminder", "")
	turnOnRecipes(s, "email-customer-reminder", "email-customer-receipt")
	billFor(s, code, 100_000, 5)
	billFor(s, code, 200_000, 5)
	s.After(97 * time.Hour)
	turnOnRecipes(s, "email-reminder")
	if n, err := s.Rules().CoverOpenOrders(t.Context(), "Chủ", "email-reminder"); err != nil || n != 2 {
		t.Errorf("it covers %d orders: %v", n, err)
	}
	s.Rest()
	expect(map[string]int{"Pay for": 2, "700.000đ is due": 1})

	// The rest of one transfer pays the next bill, with no second receipt.
	s.Receive(code, 1_000_000)
	s.Rest()
	billFor(s, code, 300_000, 3)
	s.After(49 * time.Hour)
	expect(map[string]int{"We have received 1.000.000đ": 1})
	expectCancelled(s)
}

func TestTheBillOfAPlanThatIsSavedWaitsForItsSlipToBePutRight(t *testing.T) {
	s := ruletest.New(t, payLink)
	code := newCustomer(s, "P1", ledger.Customer{Name: "Lan", Phone: "0912345678"})
	saved, err := s.Live.Ledger.PutPlan(t.Context(), ruletest.Owner, code, "toan", ledger.PlanChange{Amount: 15_000_000})
	if err != nil {
		t.Fatal(err)
	}
	s.Rest()
	s.ExpectZalo()
	s.OK(http.MethodPatch, "/v1/orders/"+saved.Bills[0].Code, `{"amount":1500000}`)
	s.After(run.UndoTime)
	s.ExpectZalo("1500000")
}
