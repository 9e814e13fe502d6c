package console_test

import (
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

const hooks = "/console/rules/hooks"

func (s ruleShop) callHook(address, body string, status int) {
	s.t.Helper()
	rig.Decode[struct{}](s.t, s.CallWith(s.t, "", http.MethodPost, strings.TrimPrefix(address, s.URL), body), status)
	s.rest()
}

func (p page) hookAddress() string { return html.UnescapeString(p.find(`<code class="memo">([^<]+)`)) }

func TestAnOwnerMakesAHookAndItsRuleByPickingFields(t *testing.T) {
	s := newRuleShop(t, "en")
	key := s.get(hooks).field("key")
	address := s.post(hooks, "key", key, "hook_name", "Đặt phòng").is(http.StatusOK).shows("UrlFetchApp.fetch").hookAddress()
	s.post(hooks, "key", key, "hook_name", "Đặt phòng").is(http.StatusOK)
	s.post(hooks, "key", key+"2", "hook_name", "dat phong").is(http.StatusConflict).shows("has this name")
	const mine = hooks + "/dat_phong"
	waiting := s.get(mine).shows("Fill in every field", "the Apps Script again", "data-watch").hides("rule_pick_name", key)

	s.callHook(address, `{"Họ tên":"Thử <b>","SĐT":"0901234567","Phòng":{"giá":"1tr5"}}`, http.StatusOK)
	s.get(mine + "/state").hides(`"` + waiting.find(`data-version="([^"]*)"`) + `"}`)
	if fields := s.get(mine).shows("Phòng › giá: 1tr5", `" selected>Họ tên: Thử`); strings.Contains(fields.body, "Thử <b>") {
		t.Error("a caller's text is markup")
	}
	picks := []string{"rule_pick_name", `["Họ tên"]`, "rule_pick_phone", `["SĐT"]`, "rule_deposit", "30%", "version", "0"}
	s.post(mine, picks...).is(http.StatusBadRequest).shows("or type one price")
	s.post(mine, append(picks, "rule_pick_amount", `[0]+1`)...).is(http.StatusBadRequest)
	for range 2 {
		s.then(s.post(mine, append(picks, "rule_pick_amount", `["Phòng"]["giá"]`)...)).shows("1.500.000đ", "450.000đ").hides("Send one test")
	}
	s.turnOn("hook-dat_phong")
	s.get("/console/rules/rule/hook-dat_phong").shows("“dat_phong” calls", mine+"?for=form-order")

	s.callHook(address, `{"Họ tên":"Lan","Ghi chú":"đến muộn","Phòng":{"giá":"một triệu"}}`, http.StatusOK)
	failed := s.get("/console/rules/runs").shows("the amount cannot be read", `name="value.amount" value="một triệu"`)
	s.hire("Mai", staff.Staff).get("/console/rules/runs").shows("một triệu").hides("value.amount")
	retry := failed.find(`action="([^"]*/retry)"`)
	s.post(retry, "action", "0", "retries", "0", "value.amount", "1tr", "value.deposit", "30%", "value.customer.name", "Lan").leadsTo("/console/rules/runs/")
	s.rest()
	s.get(strings.TrimSuffix(retry, "/retry")).shows("lacks a field that was picked", "đến muộn")
	s.post(retry, "value.customer.phone", "").leadsTo("/console/rules/runs/")
	s.rest()
	orders := rig.Decode[struct{ Orders []ledger.Order }](t, s.Call(t, http.MethodGet, "/v1/orders", ""), http.StatusOK).Orders
	if len(orders) != 1 || orders[0].Deposit != 300_000 || orders[0].Customer.Name != "Lan" {
		t.Fatalf("the orders are %+v", orders)
	}
	s.get("/console/rules/runs?show=done").shows("/console/orders/" + orders[0].Code)
	// A pick stays, though the last call lacks its field.
	s.get(mine).shows(`SĐT"]" selected`)
	s.get("/console/settings/checks").shows("Hook dat_phong", "its last call came")

	renew := []string{"key", s.get(mine).shows("The old one stops at once").field("key")}
	s.post(mine+"/key", renew...).shows("password")
	renewed := s.post(mine+"/key", append(renew, "password", s.app.Settings.AdminPassword)...).is(http.StatusOK).hookAddress()
	s.callHook(address, `{}`, http.StatusUnauthorized)
	s.callHook(renewed, `{}`, http.StatusOK)
	if strings.Contains(s.Log.String()+s.Telegram.Transcript(), key) {
		t.Error("the key is in the log, or in the chat")
	}
}

func TestAPlatformsRuleNeedsNoFirstCall(t *testing.T) {
	s := newRuleShop(t, "vi")
	address := s.post(hooks, "key", s.get(hooks).field("key"), "for", "haravan-order").shows("Thêm webhook").hides("UrlFetchApp").hookAddress()
	form := s.get(hooks + "/haravan").shows("Tạo đơn từ Haravan")
	s.then(s.post(hooks+"/haravan", "version", "0", "rule_method", form.field("rule_method"))).is(http.StatusOK).shows("Chưa nhận đơn nào để xem trước").hides(`class="notice bad"`, `class="stack action"`)
	s.turnOn("hook-haravan")
	s.follow(s.get(hooks+"/haravan").shows("cũng tạo đơn thật"), "Cần lại địa chỉ").shows(`id="renew" open`)
	s.callHook(address, `{"name":"#100020","total_price":250000.0000,"financial_status":"pending","gateway":"Chuyển khoản qua ngân hàng"}`, http.StatusOK)
	s.get("/console/orders").shows("Haravan #100020", "250.000đ")
	s.get("/console/rules/rule/hook-haravan/preview").shows("Haravan #100020")
}

func TestCallsWhileTheRuleIsOffAreOfferedAndAHookKeepsOneRule(t *testing.T) {
	s := newRuleShop(t, "en")
	address := s.post(hooks, "key", s.get(hooks).field("key")).hookAddress()
	const mine, made = hooks + "/form", "/console/rules/rule/hook-form"
	s.callHook(address, `{"name":"Sample"}`, http.StatusOK)
	answers := []string{"version", "0", "rule_pick_name", `["name"]`, "rule_price", "1tr", "rule_return_url"}
	s.post(mine, append(answers, "example.com")...).is(http.StatusBadRequest).shows("starting with https://")
	answers = append(answers, "https://example.com/thanks")
	s.then(s.post(mine, answers...)).shows("https://example.com/thanks")
	s.callHook(address, `{"name":"Trial"}`, http.StatusOK)
	s.callHook(address, `{"name":"Hoa"}`, http.StatusOK)
	s.get(made).shows("came while the rule was off")

	offer := s.then(s.post(made+"/turn", "on", "true", "version", "1")).shows("Trial", "Hoa").hides("Sample")
	trial, hoa := offer.find(`(?s)name="shown" value="(\d+)".*Hoa`), offer.find(`(?s)Trial.*name="shown" value="(\d+)"`)
	for range 2 {
		s.post(made+"/open", "version", "2", "shown", hoa, "chosen", hoa).leadsTo(made + "/open")
		s.rest()
	}
	s.post(made+"/open", "version", "2", "shown", trial)
	s.get(made + "/open").shows("No call is left over")
	orders := rig.Decode[struct{ Orders []ledger.Order }](t, s.Call(t, http.MethodGet, "/v1/orders", ""), http.StatusOK).Orders
	if len(orders) != 1 || orders[0].Customer.Name != "Hoa" || orders[0].ReturnURL != "https://example.com/thanks" {
		t.Fatalf("the orders are %+v", orders)
	}

	rig.Decode[struct{}](t, s.Call(t, http.MethodPut, "/v1/rules/hook-form", `{"when":"custom.form","do":[{"create_order":{"amount":"2tr"}}]}`), http.StatusOK)
	s.get(mine).shows("A rule in YAML").hides("rule_price")
	s.post(mine, answers...).is(http.StatusConflict)
}
