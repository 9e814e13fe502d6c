package rulebook_test

import (
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestNoLettersPreviewHasABlank(t *testing.T) {
	s := ruletest.New(t)
	customer, _, err := s.Live.Ledger.CreateCustomer(t.Context(), ruletest.Owner, ledger.NewCustomer{Reference: "HS1", Customer: ledger.Customer{Email: "an@example.com"}})
	if err != nil {
		t.Fatal(err)
	}
	undated := s.NewOrder(t, `{"reference":"a","amount":100000,"customer_code":"`+customer.Code+`"}`)
	for name, want := range map[string]string{
		"email-pay-link": "/pay/" + undated.Code, "email-receipt": "500.000đ", "email-reminder": "/pay/VIDU1",
		"email-customer-receipt": "500.000đ", "email-customer-reminder": "/pay/VIDU1",
	} {
		made := ruletest.Cook(t, i18n.English, name, nil)
		p, err := s.Rules().Preview(t.Context(), made, rulebook.Example{})
		if err != nil {
			t.Fatal(err)
		}
		if text := p.Actions[0].Sent.Text("text"); !p.WouldRun || p.Actions[0].Reason != "" || !strings.Contains(text, want) || strings.Contains(text, " ,") {
			t.Errorf("%s: %+v says %q, want %q", name, p.Why, text, want)
		}
		if name == "email-reminder" {
			if p, err := s.Rules().Preview(t.Context(), made, rulebook.Example{OrderCode: undated.Code}); err != nil || p.WouldRun || p.Code != "no_due_date" {
				t.Errorf("on an order with no due date: %+v, %v", p.Why, err)
			}
		}
	}
}
