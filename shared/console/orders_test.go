package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/ledger"
)

func (s shop) formKey(path string) string { return s.get(path).find(`name="key" value="([^"]+)"`) }

func TestADoubleTapMakesOneOrder(t *testing.T) {
	s := newShop(t)
	for i, reference := range []string{"", "", "Chị Lan"} {
		s.taps("/console/orders/new", "key", s.formKey("/console/orders/new"), "amount", "1.500.000", "deposit", "30%", "reference", reference)
		if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE amount = 1500000 AND deposit = 450000`); n != int64(i+1) {
			t.Fatalf("%d forms made %d orders", i+1, n)
		}
	}
}

func TestARefusedOrderKeepsWhatWasTyped(t *testing.T) {
	s := newShop(t)
	s.NewOrder(t, `{"reference":"Chị Lan","amount":100000}`)
	s.PG.Exec(t, `UPDATE tingting.orders SET created_at = now() - interval '1 day'`)
	for _, c := range []struct{ amount, deposit, reference, cause string }{
		{"1.500.00", "", "Anh Tú", "A digit seems to be missing"},
		{"100k", "200k", "Anh Tú", "cannot be more than the amount"},
		{"100k", "", strings.Repeat("ệ", 201), "longer than 200"},
		{"100k", "", "Chị Lan", "Another order has this reference"},
	} {
		s.post("/console/orders/new", "key", "k", "amount", c.amount, "deposit", c.deposit, "reference", c.reference).
			shows(c.cause, `value="`+c.amount+`"`, `value="`+c.reference+`"`)
	}
	s.post("/console/orders/new", "reference", strings.Repeat("x", 2<<20)).is(http.StatusRequestEntityTooLarge).shows("1 MiB")
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders`); n != 1 {
		t.Errorf("there are %d orders", n)
	}
}

func TestCashRefundChangeAndCancelAreEachBookedOnce(t *testing.T) {
	s := newShop(t)
	code := s.NewOrder(t, `{"reference":"vest","amount":2000000}`).Code
	path := "/console/orders/" + code
	s.taps(path+"/cash", "key", s.formKey(path), "cash", "1tr2", "cash_note", "at the counter")
	s.taps(path+"/refund", "key", s.formKey(path), "refund", "200k")
	s.post(path+"/refund", "key", s.formKey(path), "refund", "5tr").shows("refunded more than it was paid")
	s.taps(path+"/change", "amount", "1tr", "shown_amount", "2000000", "shown_deposit", "0")
	if order := s.Order(t, code); order.Status != ledger.OrderPaid || order.Paid != 1_000_000 || len(order.Transactions) != 2 {
		t.Fatalf("the order is %+v", order)
	}
	s.taps(path + "/cancel")
	s.get(path).shows("Order cancelled.")
	history := s.get(path).shows("at the counter", "+1.200.000đ", "−200.000đ").body
	if strings.Count(history, "Order cancelled") != 1 || strings.Count(history, "2.000.000đ → 1.000.000đ") != 1 {
		t.Errorf("the history is not of one change and one cancellation:\n%s", history)
	}
}

func TestAnOldFormDoesNotUndoAColleaguesChange(t *testing.T) {
	s := newShop(t)
	code := s.NewOrder(t, `{"reference":"vest","amount":2000000}`).Code
	s.Call(t, http.MethodPatch, "/v1/orders/"+code, `{"amount":2500000}`)
	s.post("/console/orders/"+code+"/change", "amount", "2.000.000đ", "deposit", "500k", "shown_amount", "2000000", "shown_deposit", "0").leadsTo("/")
	if order := s.Order(t, code); order.Amount != 2_500_000 || order.Deposit != 500_000 {
		t.Errorf("the order is %+v", order)
	}
}

func TestSearchNeedsNoAccents(t *testing.T) {
	s := newShop(t)
	lan := s.NewOrder(t, `{"reference":"Chị Lan, áo dài đỏ","amount":1850000}`).Code
	tu := s.NewOrder(t, `{"reference":"Anh Tú, vest","amount":2400000}`).Code
	s.Pay(t, standin.Payment{ID: 1, Amount: 1_850_000, Memo: lan + " tiền áo dài đỏ"})
	s.Pay(t, standin.Payment{ID: 2, Amount: 100_000, Memo: tu + " coc vest"})
	s.Settle(t)
	for _, list := range []string{"/console/orders?", "/console/transactions?"} {
		for _, search := range []string{"ao dai do", "ÁO DÀI", "a\u0301o da\u0300i", "đỏ áo", strings.ToLower(lan)} {
			s.get(list + "q=" + url.QueryEscape(search)).shows(lan).hides(tu)
		}
		for _, search := range []string{"%", "_", "' OR 1=1 --", "\x00\xffnothing"} {
			s.get(list+"q="+url.QueryEscape(search)).is(http.StatusOK).hides(lan, tu)
		}
		s.get(list+"from=2020-01-01&to=31/01/2020").is(http.StatusOK).hides(lan, tu)
		s.get(list + "from=yesterday").shows("That is not a date")
	}
	s.get("/console/orders?q=1850k").shows(lan).hides(tu)
	s.get("/console/orders?show=owing").shows(tu).hides(lan)
}

func TestPagesOfAListHoldEveryOrderOnce(t *testing.T) {
	s := newShop(t)
	var codes []string
	for i := range 65 {
		codes = append(codes, s.NewOrder(t, fmt.Sprintf(`{"reference":"web %d","amount":100000}`, i)).Code)
	}
	s.NewOrder(t, `{"reference":"other","amount":100000}`)
	p := s.get("/console/orders?q=web")
	all := p.body
	for strings.Contains(p.body, `rel="next"`) {
		p = s.get(p.find(`rel="next" href="([^"]+)"`)).hides(">other<")
		all += p.body
	}
	for _, code := range codes {
		if n := strings.Count(all, `href="/console/orders/`+code); n != 1 {
			t.Errorf("%s is listed %d times", code, n)
		}
	}
}
