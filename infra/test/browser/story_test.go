package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/token"
)

const oaID = "2000000000000000002"

// loseChain lets another system rotate the OA's tokens, and ours notice.
func loseChain(t *testing.T, r *rig.Rig, a *app.App) {
	t.Helper()
	r.Zalo.Mint(oaID)
	pgtest.Eventually(t, "the chain is lost", func() bool {
		_ = a.Refresh(t.Context()) // the loss is its error
		accounts, err := a.Tokens.Accounts(t.Context())
		return err == nil && accounts[0].State == token.Lost
	})
}

func TestADayInTheShop(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	a := r.Start(t)
	r.Zalo.AddOA(oaID, "Tiệm may")
	_, err := a.Tokens.Import(t.Context(), oaID, r.Zalo.Mint(oaID).Refresh)
	must(t, err)
	b := newTab(t)

	b.open(r.URL + "/console")
	b.login(a.Settings.AdminPassword)
	b.follow(".bar .primary")
	b.fill("[name=amount]", "1tr5")
	b.fill("[name=deposit]", "500k")
	b.follow("#new-order button")
	code := eval[string](b, `document.querySelector('h1').innerText`)

	b.follow("#pay-link")
	b.sees("Cần đặt cọc")
	if !eval[bool](b, `document.querySelector('.qr').naturalWidth > 0`) {
		t.Error("the QR image did not load")
	}
	r.Pay(t, standin.Payment{ID: 1, Amount: 500_000, Memo: code})
	b.sees("Đã nhận cọc 500.000đ")

	// The rest comes without a code. Its notice is opened by somebody who is not logged in.
	r.Pay(t, standin.Payment{ID: 2, Amount: 1_000_000, Memo: "chuyen tien"})
	r.Settle(t)
	_, link, _ := strings.Cut(r.Telegram.Transcript(), "Xử lý: ")
	colleague := newTab(t)
	colleague.open(strings.Fields(link)[0])
	colleague.login(a.Settings.AdminPassword)
	colleague.follow(fmt.Sprintf("button[value=%s]", code))
	colleague.sees("Đã gán 1.000.000đ vào đơn " + code)
	b.sees("Đã nhận thanh toán")
	if order := r.Order(t, code); order.Status != ledger.OrderPaid || order.Paid != 1_500_000 {
		t.Errorf("the order is %s, with %d paid", order.Status, order.Paid)
	}

	loseChain(t, r, a)
	b.open(r.URL + "/console")
	b.follow(".concern")
	b.sees("Mất kết nối")
	b.follow(".reconnect")
	b.follow("button[name=oa_id]")
	b.follow("main a")
	b.sees("Hoạt động")
	access := rig.Decode[token.Access](t, r.CallWith(t, a.Settings.ZaloReadKey, http.MethodGet, "/v1/zalo/"+oaID+"/token", ""), http.StatusOK)
	if access.Token != r.Zalo.Live(oaID).Access {
		t.Error("readers do not get the token that Zalo now honours")
	}
}

func TestTheSandboxPlaysTheBankWithoutJavaScript(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	sandbox := r.Spawn(t, r.Command(t, "serve", "--sandbox", "--listen", "127.0.0.1:0"))
	defer sandbox.Signal(syscall.SIGINT)
	printed := sandbox.Await(t, `Console +(\S+)\s+Password +(\S+)\s+Pay page +(\S+)`)
	b := newTab(t)
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)

	b.open(printed[1])
	b.sees("SANDBOX")
	b.login(printed[2])
	b.open(printed[3])
	b.inspect("sandbox-pay")
	b.sees("Kiểm tra lại")
	b.follow("#play-bank")
	b.sees("Đã nhận thanh toán")
	b.inspect("sandbox-paid")

	b.open(printed[1] + "/orders/new")
	b.fill("[name=amount]", "250k")
	b.follow("#new-order button")
	b.follow("#pay-link")
	b.follow("button[name=memo]")
	b.follow(".candidate button")
	b.sees("Không còn khoản nào chờ xử lý")
}
