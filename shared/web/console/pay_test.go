package console_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/config"
)

func scan(t *testing.T, image page) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "qr.png")
	must(t, os.WriteFile(path, []byte(image.is(http.StatusOK).body), 0o600))
	payload, err := exec.CommandContext(t.Context(), "zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", path).Output()
	must(t, err)
	return strings.TrimSpace(string(payload))
}

func TestTheQRImageHoldsThePayloadOfWhatIsDue(t *testing.T) {
	s := newShop(t)
	order := s.NewOrder(t, `{"reference":"áo dài","amount":1850000,"deposit":500000}`)
	customer := newBrowser(t, order.PayURL)
	if got := scan(t, customer.get("/qr.png")); got != order.QR || !strings.Contains(got, "5406500000") {
		t.Errorf("the image holds %s, and the order %s", got, order.QR)
	}
	s.Pay(t, standin.Payment{ID: 1, Amount: 500_000, Memo: order.Code})
	s.Settle(t)
	if got := scan(t, customer.get("/qr.png")); got != s.Order(t, order.Code).QR || !strings.Contains(got, "54071350000") {
		t.Errorf("after the deposit the image holds %s", got)
	}
	customer.get("").shows(`data-copy="1350000"`, `data-copy="`+standin.ShopAccount+`"`, `data-copy="`+order.Code+`"`)

	s.Call(t, http.MethodPost, "/v1/orders/"+order.Code+"/cancel", "")
	customer.get("/qr.png").is(http.StatusNotFound)
	customer.get("").shows("Order cancelled").hides(standin.ShopAccount)
}

func TestAPayLinkShowsOneOrderAndNobodysName(t *testing.T) {
	s := newShop(t)
	order, other := s.NewOrder(t, `{"reference":"difficult customer","amount":900000}`), s.NewOrder(t, `{"reference":"b","amount":123000}`)
	s.Pay(t, standin.Payment{ID: 1, Amount: 100_000, Memo: "NGUYEN VAN AN " + order.Code})
	s.Settle(t)
	for _, part := range []string{"", "/state", "/qr.png"} {
		newBrowser(t, order.PayURL).get(part).is(http.StatusOK).hides("difficult", "NGUYEN", other.Code, "/console", "/sandbox")
		newBrowser(t, strings.Replace(order.PayURL, order.Code, other.Code, 1)).get(part).is(http.StatusNotFound)
		newBrowser(t, order.PayURL[:len(order.PayURL)-1]).get(part).is(http.StatusNotFound)
	}
	newBrowser(t, s.URL).post("/sandbox" + s.app.PayLinks.Path(order.Code)).is(http.StatusNotFound)
}

func TestThePayPageNamesTheShopAndItsOwnAccountButNotTheCustomer(t *testing.T) {
	s := newShopWith(t, config.Values{
		"TINGTING_SHOP_NAME": "Tiệm may Ngọc Lan", "TINGTING_BANK_HOLDER": "TRAN NGOC LAN", "TINGTING_OTHER_ACCOUNTS": "VCB:0011223344",
	})
	order := s.NewOrder(t, `{"reference":"a","amount":900000,"account":"0011223344","title":"secret gift","metadata":{"room":"lotus"},
		"customer":{"name":"Hoàng Yến","phone":"0901234567","email":"yen@example.com"}}`)
	newBrowser(t, order.PayURL).get("").shows("Tiệm may Ngọc Lan", "Vietcombank", `data-copy="0011223344"`).
		hides(standin.ShopAccount, "TRAN NGOC LAN", "secret gift", "lotus", "Yến", "0901234567", "example.com")
	newBrowser(t, s.NewOrder(t, `{"reference":"b","amount":900000}`).PayURL).get("").shows("TRAN NGOC LAN", standin.ShopAccount)
}

func TestThePayPageLeadsBackToTheSiteOnlyAfterPayment(t *testing.T) {
	s := newShop(t)
	order := s.NewOrder(t, `{"reference":"a","amount":900000,"deposit":300000,"return_url":"https://example.com/học?z=1&order_code=X&a=%2f#top"}`)
	customer, back := newBrowser(t, order.PayURL), "https://example.com/h%E1%BB%8Dc?z=1&a=%2f&order_code="+order.Code+"#top"
	pay := func(id, amount int64) page {
		s.Pay(t, standin.Payment{ID: id, Amount: amount, Memo: order.Code})
		s.Settle(t)
		return customer.get("")
	}
	pay(1, 100_000).hides("example.com")
	pay(2, 200_000).shows(`href="` + back).hides("http-equiv")
	pay(3, 600_000).shows(`href="`+back, `content="3;url=`+back)

	change := func(address string) int {
		return s.Call(t, http.MethodPatch, "/v1/orders/"+order.Code, `{"return_url":"`+address+`"}`).Status
	}
	for _, bad := range []string{
		"http://example.com", "example.com", "//example.com", "https:example.com", "javascript:alert(1)",
		"https://shop.vn@example.com", "http://localhost.example.com", "https://example.com/" + strings.Repeat("a", 2000),
	} {
		if status := change(bad); status != http.StatusBadRequest {
			t.Errorf("%.40s is answered %d", bad, status)
		}
	}
	change("http://localhost:3000")
	customer.get("").shows("url=http://localhost:3000?order_code=" + order.Code)
	s.get("/console/orders/" + order.Code).shows("return address")
	s.Call(t, http.MethodPost, "/v1/orders/"+order.Code+"/erase", "")
	customer.get("").shows("Payment received").hides("localhost:3000", "http-equiv")
}
