package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/outbound"
)

// submitGoogleForm runs the page's script against Apps Script's objects, as Google documents them, and makes the call that it asks for.
func (b tab) submitGoogleForm(script, answers string) {
	b.t.Helper()
	call := eval[struct {
		URL, Method, ContentType, Payload string
		Headers                           map[string]string
	}](b, `(() => {
		let handler, failures = 1;
		const trigger = {forForm: () => trigger, onFormSubmit: () => trigger, create() {}};
		const ScriptApp = {newTrigger: (name) => (handler = name, trigger)}, FormApp = {getActiveForm() {}}, Utilities = {sleep() {}};
		const UrlFetchApp = {fetch(url, options) { if (failures--) throw new Error('503'); return {url, ...options}; }};
		`+script+`
		connect();
		return {sendToTingting}[handler]({source: {getItems: () => [{getTitle: () => 'Ghi chú'}]}, response: {
			getRespondentEmail: () => 'lan@example.com',
			getItemResponses: () => Object.entries(`+answers+`).map(([title, answer]) => ({getItem: () => ({getTitle: () => title}), getResponse: () => answer})),
		}});
	})()`)
	request, err := http.NewRequestWithContext(b.t.Context(), strings.ToUpper(call.Method), call.URL, strings.NewReader(call.Payload))
	must(b.t, err)
	request.Header.Set("Content-Type", call.ContentType)
	for name, value := range call.Headers {
		request.Header.Set(name, value)
	}
	reply, err := outbound.Do(http.DefaultClient, request, 1<<10)
	must(b.t, err)
	rig.Decode[struct{}](b.t, reply, http.StatusOK)
}

func TestAnOwnerTurnsAGoogleFormIntoOrdersWithNoExpressionTyped(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	zalo := r.AddZaloBot()
	r.Settings["TINGTING_LANGUAGE"] = *language
	for _, name := range []string{"TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID", "ZALO_BOT_TOKEN", "ZALO_BOT_CHAT_ID"} {
		delete(r.Settings, "TINGTING_"+name)
	}
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console/rules")
	b.login(a.Settings.AdminPassword)
	b.follow("a[href$=hooks]")
	b.fill("[name=hook_name]", "đặt phòng")
	b.inspect("hooks")
	b.follow("#new-hook button")
	b.inspect("hook-key")
	script := eval[string](b, `document.querySelector('#script').textContent`)
	b.follow("#copied")
	b.inspect("hook-waiting")
	const answers = `{"Họ và tên": "Nguyễn Thị Lan", "Số điện thoại": "0901 234 567", "Phòng": ["Hoa Sen"], "Ngày đến": "2027-03-05", "Tổng tiền": "1tr5"}`
	b.submitGoogleForm(script, answers)
	b.sees("Nguyễn Thị Lan")
	b.fill("[name=rule_deposit]", "30%")
	b.fill("[name=rule_pick_due]", "Ng")
	b.inspect("hook-fields")
	b.follow("#recipe button")
	b.sees("450.000đ")
	b.inspect("hook-preview")
	b.submitGoogleForm(script, strings.Replace(answers, "Thị Lan", "Văn Nam", 1))
	r.Settle(t)
	b.follow("#turn button")
	b.inspect("hook-missed")
	b.follow("#missed button")

	b.submitGoogleForm(script, strings.Replace(answers, "1tr5", "1500", 1))
	r.Settle(t)
	b.open(r.URL + "/console/rules/runs")
	b.inspect("hook-failed")
	b.fill("[name='value.amount']", kb.End+"k")
	b.follow("[action$=retry] button")
	b.sees("1.500.000đ")
	b.inspect("hook-done")
	b.follow(".action a")
	b.sees("lan@example.com")

	course := r.NewOrder(t, `{"reference":"course","amount":600000,"deposit":300000,"return_url":"`+r.URL+`/console"}`)
	for i, name := range []string{"back-after-deposit", "back-when-overpaid"} {
		r.Pay(t, standin.Payment{ID: int64(i + 1), Amount: 400_000, Memo: course.Code})
		r.Settle(t)
		b.open(course.PayURL)
		b.await(`document.querySelector('#back') !== null`)
		b.inspect(name)
	}

	for name, path := range map[string]string{"email-step": "/setup/email", "email-recipe": "/rules/recipes/email-receipt", "checklist-either": "/setup", "haravan": "/rules/hooks/dat_phong?for=haravan-order"} {
		b.open(r.URL + "/console" + path)
		b.inspect(name)
	}
	b.open(r.URL + "/console/setup")
	b.follow("#or-zalobot")
	b.fill("[name=ZALO_BOT_TOKEN]", zalo.Token)
	b.inspect("zalobot-token")
	b.follow("#save-token")
	code := eval[string](b, `document.querySelector('#code code').textContent`)
	pgtest.Eventually(t, "the open page hears the code", func() bool { return zalo.Hear(t.Context(), "zgr-1a2b3c4d5e6f", "@Bot "+code) })
	b.await(`document.querySelector('#chats') !== null`)
	b.inspect("zalobot-found")
	b.follow("#chats button")
	b.open(r.URL + "/console/setup/zalobot")
	b.inspect("zalobot-proven")
	if len(zalo.Messages()) != 1 {
		t.Errorf("the bot sent %v", zalo.Messages())
	}
}
