package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestTheRecipesForCustomersAreOfferedOnceThereIsOne(t *testing.T) {
	s := newRuleShop(t, "vi")
	s.get("/console/rules").hides("-customer-")
	customer, _, err := s.app.Ledger.CreateCustomer(t.Context(), ledger.ByAPI, ledger.NewCustomer{Reference: "HS1", Customer: ledger.Customer{Email: "lan@example.com"}})
	if err != nil {
		t.Fatal(err)
	}
	s.get("/console/rules").shows("zalo-customer-receipt", "zalo-customer-reminder")
	s.get("/console/rules/recipes/email-customer-reminder").shows("customer.bills").hides("order.title")
	for _, name := range []string{"email-customer-receipt", "email-customer-reminder", "email-receipt", "email-reminder"} {
		s.then(s.cook(name)).is(http.StatusOK).shows("chưa có gì hợp với quy tắc này").hides("notice bad")
		s.turnOn(name)
	}
	for _, reference := range []string{"a", "b"} {
		s.NewOrder(t, `{"reference":"`+reference+`","amount":500000,"due_at":"`+ruletest.InDays(2)+`","customer_code":"`+customer.Code+`"}`)
	}
	s.Pay(t, standin.Payment{ID: 1, Amount: 600_000, Memo: customer.Code})
	s.rest()
	ruletest.Pass(t, s.PG.Superuser(t), 25*time.Hour)
	s.app.WakeDrainer(t.Context())
	s.rest()
	var subjects []string
	for _, m := range s.mail.Messages() {
		subjects = append(subjects, m.Subject)
	}
	if got := strings.Join(subjects, "; "); len(subjects) != 2 || !strings.HasPrefix(got, "Đã nhận 600.000đ; Cần thanh toán 400.000đ, hạn ") {
		t.Errorf("the customer got %q", got)
	}
	s.get("/console/rules/rule/email-customer-receipt").shows(customer.Code)
	s.get("/console/rules/runs?show=skipped").shows("một tin chung")
}
