package e2e_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestEveryRuleInTheManualRuns(t *testing.T) {
	s := newRuleShop(t)
	s.Telegram.Join("123456789")
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDoc(t, "docs/automations.md"), -1) {
		s.put(example[1])
	}
	deposited, settled, unpaid := s.book(), s.book(), s.NewOrder(t, `{"reference":"x","amount":1000}`)
	s.pay(deposited.Code, 500_000)
	s.pay(settled.Code, 1_500_000)
	s.pay("tien nha", 9_000_000)
	s.ok(http.MethodPost, "/v1/events", `{"type":"custom.stock_low","data":{"item":"khăn","left":2}}`)
	s.rest("sheet:" + ruleBook)
	s.timersEnd()
	s.rest()

	runs := s.runs("")
	for _, name := range s.PG.Strings(t, `SELECT name FROM tingting.rules`) {
		if !slices.ContainsFunc(runs, func(run automation.Run) bool { return run.Rule == name && run.Status == automation.Done }) {
			t.Errorf("%s did nothing", name)
		}
	}
	s.expect("status=failed")
	s.expectZalo("1000000", "500000")
	for _, want := range []string{"Đã nhắc " + deposited.Code + ": còn 1.000.000đ", "9.000.000đ for no order\ntien nha", "Sắp hết khăn: còn 2"} {
		if !strings.Contains(s.Telegram.Transcript(), want) {
			t.Errorf("Telegram did not get %q", want)
		}
	}
	if calls := s.crm.all(); len(calls) != 1 || !strings.HasPrefix(calls[0], "PUT /api/orders/"+settled.Reference) || s.Order(t, unpaid.Code).Status != ledger.OrderCancelled {
		t.Errorf("the endpoint got %q, and the unpaid order is %s", calls, s.Order(t, unpaid.Code).Status)
	}
}
