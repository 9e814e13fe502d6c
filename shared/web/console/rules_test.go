package console_test

import (
	"html"
	"regexp"

	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

const sheetLink = "https://docs.google.com/spreadsheets/d/1AbCdEfGhIjK/edit?gid=0#gid=0"

type ruleShop struct {
	shop
	zalo   *standin.ZaloBusiness
	sheets *standin.Sheets
	mail   *standin.Mail
}

func newRuleShop(t *testing.T, language string) ruleShop {
	t.Helper()
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	zalo, sheets := r.AddZaloBusiness(), r.AddSheets()
	r.AddZaloBot()
	mail := r.AddMail()
	zalo.ApproveAny()
	zalo.AddTemplate("7", standin.ZaloParameter{Name: "ten_khach", MaxLength: 30}, standin.ZaloParameter{Name: "amount", Type: "NUMBER", MaxLength: 12})
	sheets.Create("1AbCdEfGhIjK")
	r.Telegram.Join("42")
	r.Settings["TINGTING_LANGUAGE"] = language
	r.Settings["TINGTING_ENDPOINT_SHOP_URL"], r.Settings["TINGTING_ENDPOINT_SHOP_SECRET"] = r.Settings["TINGTING_FORWARD_URL"], r.Settings["TINGTING_FORWARD_SECRET"]
	a := r.Start(t)
	_, err := a.Tokens.Import(t.Context(), "2", r.Zalo.Mint("2").Refresh)
	must(t, err)
	b := newBrowser(t, r.URL)
	b.login(a.Settings.AdminPassword).leadsTo("/console")
	return ruleShop{shop{r, b, a}, zalo, sheets, mail}
}

func (s ruleShop) rest() {
	pgtest.Eventually(s.t, "nothing is due", func() bool {
		return s.PG.Int(s.t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL AND run_at <= now() + interval '300 ms'`) == 0
	})
}

func (s ruleShop) booking(reference, phone string) ledger.Order {
	due := ruletest.InDays(5)
	return s.NewOrder(s.t, `{"reference":"`+reference+`","amount":9000000,"due_at":"`+due+`","customer":{"name":"Lan","phone":"`+phone+`","email":"`+reference+`@example.com"}}`)
}

// cook fills in a recipe's form, leaving the other fields as they are offered.
func (s ruleShop) cook(recipe string, answers ...string) page {
	s.t.Helper()
	form := s.get("/console/rules/recipes/" + recipe).is(http.StatusOK)
	fields := []string{"name", form.field("name"), "version", form.field("version")}
	if strings.Contains(form.body, "rule_letter") {
		fields = append(fields, "rule_letter", html.UnescapeString(form.find(`(?s)name="rule_letter"[^>]*>(.*?)</textarea>`)))
	}
	for _, name := range []string{"rule_hours", "rule_tab", "rule_subject", "rule_least", "rule_zalo_name", "rule_zalo_code", "rule_zalo_paid", "rule_zalo_owed", "rule_zalo_due", "rule_zalo_due_now", "rule_zalo_link"} {
		if strings.Contains(form.body, `name="`+name+`"`) {
			fields = append(fields, name, form.find(`name="`+name+`" value="([^"]*)"`))
		}
	}
	return s.post("/console/rules/recipes/"+recipe, append(fields, answers...)...)
}

func (s ruleShop) turnOn(name string) {
	s.t.Helper()
	path := "/console/rules/rule/" + name
	s.post(path+"/turn", "on", "true", "version", s.get(path).field("version")).leadsTo(path)
}

func TestEveryRecipeMakesARuleThatWorks(t *testing.T) {
	s := newRuleShop(t, "vi")
	recipes := map[string][]string{
		"zalo-receipt": {"rule_template", "1"}, "zalo-reminder": {"rule_template", "2"}, "zalo-pay-link": {"rule_template", "3"},
		"payments-sheet": {"rule_spreadsheet", sheetLink}, "orders-sheet": {"rule_spreadsheet", sheetLink},
		"large-payments": {"rule_chat", "42"}, "own-notice": {"rule_text", "Ting {{ money(transaction.amount) }}"},
		"email-receipt": nil, "email-reminder": nil, "email-pay-link": nil, "zalo-bot-notice": {"rule_text", "Ting {{ transaction.id }}"},
		"cancel-unpaid": nil, "call-endpoint": {"rule_event", "order.created", "rule_endpoint", "shop"},
	}
	if offered := strings.Count(s.get("/console/rules").body, "/console/rules/recipes/"); offered != len(recipes) {
		t.Errorf("%d recipes are offered", offered)
	}
	for name, answers := range recipes {
		s.then(s.cook(name, answers...)).is(http.StatusOK).shows("đơn ví dụ").hides("notice bad")
		s.turnOn(name)
	}
	s.post("/console/rules/notices", "on", "false").leadsTo("/console/rules")

	paid, _ := s.booking("a", "0911111111"), s.booking("b", "")
	s.NewOrder(t, `{"reference":"abandoned","amount":70000}`)
	s.Pay(t, standin.Payment{ID: 1, Amount: 6_000_000, Memo: paid.Code})
	s.rest()
	s.Pay(t, standin.Payment{ID: 2, Amount: 1000, Memo: "khong ma"})
	s.rest()
	ruletest.Pass(t, s.PG.Superuser(t), 4*24*time.Hour+12*time.Hour)
	s.app.WakeDrainer(t.Context())
	s.rest()

	for name := range recipes {
		s.get("/console/rules/rule/" + name).shows("run-done").hides("run-failed")
	}
	s.get("/console/orders/"+paid.Code).shows("Biên nhận qua Zalo", "6000000", "3000000", "msg_id zbs", "Đơn "+paid.Code).hides("%!")
	s.get("/console/rules/runs?show=skipped").shows("khách chưa có số điện thoại")
	rows := s.sheets.Rows("1AbCdEfGhIjK", "Tiền vào")
	if len(s.zalo.Sent()) != 3 || len(rows) != 3 || rows[1][4] != "Lan" || rows[2][6] != "chưa khớp" {
		t.Errorf("Zalo took %v, and the sheet holds %q", s.zalo.Sent(), rows)
	}
	var letters string
	for _, m := range s.mail.Messages() {
		letters += m.To[0] + " " + m.Subject + "\n" + m.Text + "\n"
	}
	for _, want := range []string{"a@example.com Đã nhận 6.000.000đ", "Còn lại: 3.000.000đ", "a@example.com Đơn " + paid.Code + " còn 3.000.000đ", "b@example.com Thanh toán đơn", paid.PayURL} {
		if !strings.Contains(letters, want) {
			t.Errorf("no e-mail has %q:\n%s", want, letters)
		}
	}
	if told := s.Telegram.Transcript(); strings.Count(told, "6.000.000đ") != 2 || strings.Count(told, "1.000đ") != 1 {
		t.Errorf("with the built-in notices off, Telegram got:\n%s", told)
	}
}

func TestARecipeExplainsItsFaultsAndItsTestSparesTheCustomer(t *testing.T) {
	s := newRuleShop(t, "en")
	order := s.booking("a", "0911111111")
	s.cook("zalo-reminder", "rule_template", "7", "rule_hours", "1 ngày").is(http.StatusBadRequest).shows("whole number of hours", `value="1 ngày"`)
	s.cook("zalo-reminder", "rule_template", "7").is(http.StatusBadRequest).shows("field below: ten_khach")
	s.then(s.cook("zalo-reminder", "rule_template", "7", "rule_zalo_name", "<ten_khach>")).shows("On order "+order.Code, "9000000", "does nothing until")

	const path = "/console/rules/rule/zalo-reminder"
	s.post(path+"/test", "nonce", "a", "rule_tel", "09").is(http.StatusBadRequest).shows("such as 0901234567")
	s.taps(path+"/test", "nonce", "b", "rule_tel", "092 222 2222")
	s.rest()
	if sent := s.zalo.Sent(); len(sent) != 1 || sent[0].Phone != "84922222222" {
		t.Errorf("the test sent %v", sent)
	}
	s.get(path + "/preview?order=NONE1").is(http.StatusNotFound).shows("On order " + order.Code)
	s.get("/console/rules/recipes/zalo-reminder?rule=zalo-reminder").shows(`value="<ten_khach>"`)

	s.sheets.Edit("1AbCdEfGhIjK", func(f *standin.Spreadsheet) { f.Shared = false })
	s.then(s.cook("orders-sheet", "rule_spreadsheet", sheetLink)).shows("not shared with Tingting", standin.SheetsAccount)
}

func TestTwoPeopleWhoEditOneRuleLoseNothing(t *testing.T) {
	s := newRuleShop(t, "en")
	saying := func(text string) string {
		return "- name: a\r\n  enabled: false\r\n  when: order.paid\r\n  do:\r\n    - telegram: {text: \"" + text + "\"}\r\n"
	}
	const editor = "/console/rules/yaml?rule=a"
	s.taps("/console/rules/yaml", "version", "0", "yaml", saying("first"))
	s.post("/console/rules/yaml", "version", "0", "yaml", saying("other")).is(http.StatusConflict).shows("already has this name")
	s.post(editor, "version", "1", "yaml", saying("{{ order.cod }}")).is(http.StatusBadRequest).shows("do[0].telegram.text", `"{{ order.cod }}"`)
	s.post(editor, "version", "1", "yaml", saying("theirs")).leadsTo("/console/rules/rule/a/preview")
	stale := s.post(editor, "version", "1", "yaml", saying("mine")).is(http.StatusConflict).shows("theirs", "mine")
	s.post("/console/rules/rule/a/turn", "on", "true", "version", "1").is(http.StatusConflict).shows("changed meanwhile")
	s.then(s.post(editor, "version", stale.field("version"), "yaml", saying("mine"))).shows("mine")
	s.then(s.post("/console/rules/rule/a/delete")).shows("There are no rules yet")
}

func TestAnUnknownMessageIsSentAgainOnceAndOnlyByAnOwnerWhoConfirms(t *testing.T) {
	s := newRuleShop(t, "en")
	s.cook("zalo-pay-link", "rule_template", "1").leadsTo("/console/rules/rule/")
	s.turnOn("zalo-pay-link")
	s.zalo.LoseReplies(3)
	order := s.booking("a", "0911111111")
	s.booking("b", "0922222222")
	s.rest()
	s.get("/console/rules").shows("Runs that need a person: 2")
	s.hire("Mai", staff.Staff).get("/console/orders/" + order.Code).shows("It is unknown whether the customer got this").hides("/retry")

	retry := s.get("/console/orders/" + order.Code).find(`action="([^"]+/retry)"`)
	s.post(retry, "action", "0", "retries", "0").is(http.StatusConflict).shows("must be confirmed")
	s.post(retry, "action", "0", "retries", "0", "confirm", "on").leadsTo("/console/rules/runs/")
	s.rest()
	s.post(retry, "action", "0", "retries", "0", "confirm", "on").is(http.StatusConflict).shows("has just changed")
	s.then(s.post("/console/rules/runs/dismiss", "newest", s.get("/console/rules/runs").field("newest"))).shows("There are no such runs")
	if sent := len(s.zalo.Sent()); sent != 3 {
		t.Errorf("Zalo took %d messages", sent)
	}
}

// confirm sends the form of a page that asks first.
func (s ruleShop) confirm(asking page) page {
	s.t.Helper()
	var fields []string
	form := asking.find(`(?s)(<form[^>]*id="ask".*?</form>)`)
	for _, field := range regexp.MustCompile(`name="([^"]+)" value="([^"]*)"`).FindAllStringSubmatch(form, -1) {
		fields = append(fields, field[1], html.UnescapeString(field[2]))
	}
	return s.post(asking.find(`id="ask" method="post" action="([^"]+)"`), fields...)
}

func TestTheOwnerIsAskedBeforeWaitsAreDroppedOrEndAtOnce(t *testing.T) {
	s := newRuleShop(t, "vi")
	const path = "/console/rules/rule/cancel-unpaid"
	cancelled := func() int64 { return s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE status = 'cancelled'`) }
	s.cook("cancel-unpaid", "rule_hours", "48")
	s.turnOn("cancel-unpaid")
	undated := func(reference string) ledger.Order {
		return s.NewOrder(t, `{"reference":"`+reference+`","amount":9000000}`)
	}
	paid, _, _ := undated("a"), undated("b"), undated("c")
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: paid.Code})
	s.rest()
	ruletest.Pass(t, s.PG.Superuser(t), 5*time.Hour)

	asking := s.post(path+"/turn", "on", "false").is(http.StatusOK).shows("Việc đang chờ sẽ bị bỏ: 3")
	s.get(path).shows("Đang bật")
	s.confirm(asking).leadsTo(path)
	offer := s.then(s.post(path+"/turn", "on", "true", "version", s.get(path).field("version"))).shows("chưa theo dõi: 3").hides("chạy ngay")
	s.then(s.post(path+"/open", "version", offer.field("version"))).shows("cho 3 đơn")
	s.get(path + "/open").shows("không bỏ sót")

	asking = s.cook("cancel-unpaid", "rule_hours", "4").is(http.StatusOK).shows("thời gian chờ mới: 2")
	if s.rest(); cancelled() != 0 {
		t.Error("orders were cancelled before the answer")
	}
	s.confirm(asking).leadsTo(path)
	pgtest.Eventually(t, "two are cancelled", func() bool { return cancelled() == 2 })
	s.get("/console/orders/" + paid.Code).shows("khách đã trả một phần")
}

func TestARecipeMakesASecondRuleOnlyWhenAnotherIsAskedFor(t *testing.T) {
	s := newRuleShop(t, "en")
	const recipe = "/console/rules/recipes/zalo-pay-link"
	for _, template := range []string{"1", "2"} { // the second is the same form, after Back
		s.post(recipe, "name", "zalo-pay-link", "version", "0", "rule_template", template).leadsTo("/console/rules/rule/zalo-pay-link/preview")
	}
	s.turnOn("zalo-pay-link")
	s.get(recipe).shows("changing the rule that you have, and it is on", `value="2"`)
	s.post(recipe, "name", "zalo-pay-link", "version", "0", "rule_template", "3").is(http.StatusConflict)
	another := s.get(recipe + "?another=1").field("name")
	s.then(s.post(recipe+"?another=1", "name", another, "version", "0", "rule_template", "2")).shows("this very rule already")
	s.post(recipe+"?another=1", "name", another, "version", "0", "rule_template", "3").leadsTo("/console/rules/rule/zalo-pay-link-2/preview")
	if rules := s.PG.Int(t, `SELECT count(*) FROM tingting.rules`); rules != 2 {
		t.Errorf("%d rules", rules)
	}
}

func TestATestLeavesTheShopsOwnTabAloneAndEveryListedBlankWorks(t *testing.T) {
	s := newRuleShop(t, "vi")
	s.cook("payments-sheet", "rule_spreadsheet", sheetLink)
	s.post("/console/rules/rule/payments-sheet/test", "nonce", "a")
	var text string
	for _, blank := range recipe.Blanks(i18n.Vietnamese) {
		s.get("/console/rules/recipes/own-notice").shows(blank.Label)
		text += blank.Template + "|"
	}
	s.cook("own-notice", "rule_text", text)
	s.turnOn("own-notice")
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: "khong ma"})
	s.rest()
	if own, test := s.sheets.Rows("1AbCdEfGhIjK", "Tiền vào"), s.sheets.Rows("1AbCdEfGhIjK", "Thử: Tiền vào"); len(own) != 0 || len(test) != 2 {
		t.Errorf("the shop's tab has %q, and the test's %q", own, test)
	}
	if told := s.Telegram.Transcript(); !strings.Contains(told, "1.000đ|khong ma|") {
		t.Errorf("Telegram got %s", told)
	}
}

func TestRetryingAReceiptThatAnotherRunHasSentAsksFirst(t *testing.T) {
	s := newRuleShop(t, "en")
	s.cook("zalo-receipt", "rule_template", "1")
	s.turnOn("zalo-receipt")
	order := s.booking("a", "")
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: order.Code})
	s.rest()
	s.Call(t, http.MethodPatch, "/v1/orders/"+order.Code, `{"customer":{"name":"Lan","phone":"0922222222"}}`)
	s.post("/console/rules/rule/zalo-receipt/run", "order", order.Code, "transaction", "1", "nonce", "a").leadsTo("/console/rules/runs/")
	pgtest.Eventually(t, "it has gone", func() bool { return len(s.zalo.Sent()) == 1 })

	asking := s.post("/console/rules/runs/1/retry", "action", "0", "retries", "0").shows("has had its receipt")
	s.confirm(asking).leadsTo("/console/rules/runs/1")
	pgtest.Eventually(t, "it has gone again", func() bool { return len(s.zalo.Sent()) == 2 })
}

func TestStaffSendAReceiptAgainToACorrectedPhoneAndSeeWhenItHasBecomeWrong(t *testing.T) {
	s := newRuleShop(t, "en")
	s.cook("zalo-receipt", "rule_template", "1")
	s.cook("orders-sheet", "rule_spreadsheet", sheetLink)
	s.turnOn("zalo-receipt")
	s.turnOn("orders-sheet")
	order := s.booking("a", "0911111111")
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: order.Code})
	s.rest()
	s.Call(t, http.MethodPatch, "/v1/orders/"+order.Code, `{"customer":{"name":"Lan","phone":"0922222222"}}`)
	s.rest()

	s.browser = s.hire("Mai", staff.Staff)
	s.get("/console/orders/"+order.Code).shows("which need nobody: 3", "Send again, or run").hides("Tell them")
	asking := s.post("/console/rules/rule/zalo-receipt/run", "order", order.Code, "transaction", "1", "nonce", "a").shows("has had its receipt")
	for range 2 {
		s.confirm(asking).leadsTo("/console/rules/runs/")
	}
	pgtest.Eventually(t, "it has gone", func() bool { return len(s.zalo.Sent()) > 1 })
	if s.rest(); len(s.zalo.Sent()) != 2 || s.zalo.Sent()[1].Phone != "84922222222" {
		t.Errorf("Zalo took %v", s.zalo.Sent())
	}
	s.Call(t, http.MethodPost, "/v1/transactions/1/ignore", "")
	s.get("/console/orders/" + order.Code).shows("Tell them")
}
