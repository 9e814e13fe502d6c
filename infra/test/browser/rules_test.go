package browser_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestAnOwnerSetsUpAReceiptOnAPhone(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = *language
	zalo := r.AddZaloBusiness()
	zalo.ApproveAny()
	r.AddSheets()
	a := r.Start(t)
	_, err := a.Tokens.Import(t.Context(), "2", r.Zalo.Mint("2").Refresh)
	must(t, err)
	order := r.NewOrder(t, `{"reference":"a","title":"Phòng Hoa Sen","amount":1500000,"deposit":500000,"customer":{"name":"Nguyễn Thị Lan","phone":"0911111111"}}`)
	r.Pay(t, standin.Payment{ID: 1, Amount: 500_000, Memo: order.Code, At: time.Now()})

	b := newTab(t)
	b.open(r.URL + "/console/rules")
	b.login(a.Settings.AdminPassword)
	b.inspect("rules-none")
	b.follow("a[href$=zalo-receipt]")
	b.fill("[name=rule_template]", "412346")
	b.inspect("rules-recipe")
	b.follow("#recipe button")
	b.sees("Nguyễn Thị Lan")
	b.inspect("rules-preview")
	b.fill("[name=rule_tel]", "0922222222")
	b.follow("#test button")
	b.sees("msg_id zbs1")
	b.inspect("rules-test")
	b.follow("#turn button")

	zalo.LoseReplies(1)
	r.Pay(t, standin.Payment{ID: 2, Amount: 1_000_000, Memo: order.Code, At: time.Now()})
	r.Settle(t)
	for name, path := range map[string]string{
		"list": "/rules", "rule": "/rules/rule/zalo-receipt", "yaml": "/rules/yaml?rule=zalo-receipt", "sheet": "/rules/recipes/orders-sheet", "runs": "/rules/runs",
	} {
		b.open(r.URL + "/console" + path)
		b.inspect("rules-" + name)
	}
	b.open(r.URL + "/console/orders/" + order.Code)
	b.inspect("rules-order")
	b.tap(".resend summary")
	b.follow("#runs .danger")
	b.sees("msg_id zbs3")

	b.open(r.URL + "/console/orders/" + order.Code)
	b.tap("#by-hand summary")
	b.inspect("rules-by-hand")
	b.follow("#by-hand form:last-child button")
	b.inspect("rules-ask")
	b.follow("#ask button")
	b.sees("msg_id zbs4")

	r.NewOrder(t, `{"reference":"b","amount":1000}`)
	b.open(r.URL + "/console/rules/recipes/own-notice")
	b.inspect("rules-wording")
	b.open(r.URL + "/console/rules/recipes/cancel-unpaid")
	b.follow("#recipe button")
	b.follow("#turn button")
	b.inspect("rules-open")
	b.follow("#open button")
	b.follow("#turn button")
	b.inspect("rules-ask-off")
}
