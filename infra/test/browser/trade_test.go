package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/console"
)

// trade gives the shop a month of business, and returns the pages that this adds.
func trade(t *testing.T, r *rig.Rig, a *app.App) map[string]string {
	var id int64
	pay := func(amount int64, memo string, at time.Time) {
		id++
		r.Pay(t, standin.Payment{ID: id, Amount: amount, Memo: memo, At: at})
	}
	var orders int
	order := func(title string, amount, deposit int64, more ...string) string {
		orders++
		return r.NewOrder(t, fmt.Sprintf(`{"reference":"DH%d","title":%q,"amount":%d,"deposit":%d%s}`, 1000+orders, title, amount, deposit, strings.Join(more, ""))).Code
	}
	now := time.Now()
	for day := int64(29); day > 0; day-- {
		if amount := (day*day*7%23 + 30 - day/2) * 150_000; day != 17 {
			pay(amount, "ban le tai quay", now.AddDate(0, 0, -int(day)))
		}
	}
	r.Settle(t)
	for sale := range id {
		rig.Decode[struct{}](t, r.Call(t, http.MethodPost, fmt.Sprint("/v1/transactions/", sale+1, "/label"), `{"label":"sale"}`), http.StatusOK)
	}
	order("Học phí lớp cắt may", 900_000, 0, fmt.Sprintf(`,"customer":{"name":"Phạm Thu Hà"},"due_at":%q`, now.AddDate(0, 0, -3).Format(time.DateOnly)))
	refunded := order("Áo khoác dạ", 1_100_000, 0)
	pay(1_100_000, refunded, now.Add(-time.Hour))
	cancelled, overpaid := order("Anh Tú, vest xám", 2_400_000, 0), order("Cô Hạnh, khăn lụa", 450_000, 0)
	paid, deposited := order("Chị Mai, đầm dạ hội", 3_200_000, 1_000_000), order("Áo dài đỏ", 1_850_000, 500_000,
		`,"customer":{"name":"Nguyễn Thị Lan","phone":"0901234567","email":"lan@example.com"},"due_at":"2099-03-05","metadata":{"Số đo":"84-66-90","Vải":"Lụa Bảo Lộc"}`)
	pending := order("Anh Khoa, 2 sơ mi trắng", 1_500_000, 500_000)
	order("Bé Na, váy công chúa", 650_000, 0)
	rig.Decode[struct{}](t, r.Call(t, http.MethodPost, "/v1/orders/"+cancelled+"/cancel", ""), http.StatusOK)
	pay(-1_200_000, "Thanh toan tien vai thang nay", now)
	pay(2_400_000, cancelled+" chuyen tien vest", now)
	pay(650_000, "NGUYEN THI HOA chuyen tien vay cho be", now)
	unmatched := id
	pay(500_000, overpaid, now)
	pay(3_200_000, "MBVCB.9900000001."+paid+".CT tu 1000000001", now)
	pay(500_000, deposited+" coc ao dai", now)
	matched := id
	r.Settle(t)
	pay(3_000_000, "tien dam "+paid, now)
	r.Pay(t, standin.Payment{ID: 1000, Amount: 500_000, Memo: deposited + " coc ao dai", At: now, Reference: fmt.Sprintf(`ft%014d\BNK`, matched)})
	pay(2_000_000, "GHTK thanh toan COD", now)
	r.Settle(t)
	payout := r.PG.Int(t, `SELECT max(id) FROM tingting.transactions`)
	for path, body := range map[string]string{
		fmt.Sprint("/v1/transactions/", payout, "/assign"): fmt.Sprintf(`{"allocations":[{"order_code":%q,"amount":700000},{"order_code":%q,"amount":800000}]}`,
			order("Quần tây", 700_000, 0), order("Chân váy", 800_000, 0)),
		"/v1/orders/" + refunded + "/entries": `{"kind":"refund","amount":1100000,"idempotency_key":"a","note":"khách trả hàng"}`,
	} {
		if reply := r.Call(t, http.MethodPost, path, body); reply.Status >= http.StatusBadRequest {
			t.Fatalf("%s: %s", path, reply.Body)
		}
	}
	pay(-1_100_000, "hoan tien "+refunded, now)
	r.Settle(t)
	rig.Decode[struct{}](t, r.Call(t, http.MethodPatch, "/v1/orders/"+deposited, `{"amount":1950000}`), http.StatusOK)
	r.Zalo.AddOA(oaID, "Tiệm may Ngọc Lan")
	_, err := a.Tokens.Import(t.Context(), oaID, r.Zalo.Mint(oaID).Refresh)
	must(t, err)

	pages := map[string]string{
		"transaction-open": fmt.Sprint("/console/transactions/", unmatched), "transaction-matched": fmt.Sprint("/console/transactions/", matched),
		"transaction-split": fmt.Sprint("/console/transactions/", payout), "days": "/console/transactions?from=" + now.AddDate(0, 0, -2).Format(time.DateOnly),
	}
	for name, code := range map[string]string{"pending": pending, "deposited": deposited, "overpaid": overpaid, "cancelled": cancelled, "refunded": refunded} {
		pages["order-"+name], pages["pay-"+name] = "/console/orders/"+code, a.PayLinks.Path(code)
	}
	return pages
}

// breakDown loses the OA's chain and fails a task, and returns the pages of other mishaps.
func breakDown(t *testing.T, r *rig.Rig, a *app.App) map[string]string {
	loseChain(t, r, a)
	r.Telegram.RefuseText("Nhắc khách")
	r.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text":"Nhắc khách đến thử áo lúc 15:00"}', NULL, now())`)
	a.Drainer.Wake()
	r.Settle(t)
	long := r.NewOrder(t, fmt.Sprintf(`{"reference":"%0200d","amount":9999999999999}`, 1))
	return map[string]string{
		"missing": "/console/orders/NOPE1", "bad-link": "/pay/NOPE1/x", "long": "/console/orders/" + long.Code,
		"today": "/console", "alerts": "/console/alerts", "queue": "/console/queue", "zalo": "/console/zalo",
		"runs": "/console/rules/runs", "consent": "/zalo/callback?state=old", "invitation": "/console/join/old",
	}
}

// automate gives the shop two rules, and returns their pages.
func automate(t *testing.T, r *rig.Rig) map[string]string {
	for name, rule := range map[string]string{
		"bao-don-du":   `{"when":"order.settled","do":[{"telegram":{"text":"Giao hàng đơn {{ order.code }}"}}]}`,
		"bao-tien-coc": `{"when":"order.deposited","do":[{"telegram":{"text":"Bắt đầu may {{ order.title }}"}}]}`,
	} {
		if reply := r.Call(t, http.MethodPut, "/v1/rules/"+name, rule); reply.Status >= http.StatusBadRequest {
			t.Fatalf("%s: %s", name, reply.Body)
		}
	}
	return map[string]string{
		"rule": "/console/rules/rule/bao-don-du", "rules-runs": "/console/rules/runs?show=all", "rules-run": "/console/rules/runs/1",
		"rules-yaml": "/console/rules/yaml", "rules-recipe": "/console/rules/recipes/zalo-reminder",
	}
}

// hire gives the shop its people, and returns their pages.
func hire(t *testing.T, a *app.App) map[string]string {
	lan, err := a.Staff.Add(t.Context(), "Lan thu ngân", staff.Staff)
	must(t, err)
	_, err = a.Staff.Accept(t.Context(), a.Staff.Invitation(lan), "her login")
	must(t, err)
	mai, err := a.Staff.Add(t.Context(), "Mai kế toán", staff.Viewer)
	must(t, err)
	return map[string]string{
		"person": fmt.Sprint("/console/people/", lan.ID), "person-invited": fmt.Sprint("/console/people/", mai.ID),
		"join": console.InvitationPath(a.Staff.Invitation(mai)),
	}
}
