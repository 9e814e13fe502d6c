package console_test

import (
	"net/http"
	"testing"

	"github.com/tingting/tingting/infra/standin"
)

func TestTodayAndTheExportShowTheDaysMoney(t *testing.T) {
	s := newShop(t)
	code := s.NewOrder(t, `{"reference":"vest","amount":2000000}`).Code
	s.Pay(t, standin.Payment{ID: 1, Amount: 300_000, Memo: code})
	s.Pay(t, standin.Payment{ID: 2, Amount: 45_000, Memo: "=no code"})
	s.Pay(t, standin.Payment{ID: 3, Amount: -70_000, Memo: "rent"})
	s.Settle(t)
	s.get("/console").shows(`<b class="amount">345.000đ</b>`, "<b>1</b><small>1.700.000đ</small>", "<b>1</b><small>45.000đ</small>")
	file := s.get("/console/export").is(http.StatusOK).shows(code, "rent")
	if want := s.Call(t, http.MethodGet, "/v1/export", ""); file.body != string(want.Body) {
		t.Errorf("the console's file:\n%s\nthe API's:\n%s", file.body, want.Body)
	}
}
