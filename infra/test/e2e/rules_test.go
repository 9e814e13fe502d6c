package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestARuleRunsOnceForEachEventAfterItIsTurnedOn(t *testing.T) {
	s := newRuleShop(t)
	early, order, noPhone := s.book(), s.book(), s.NewOrder(t, `{"reference":"x","amount":1500000,"deposit":500000}`)
	s.pay(early.Code, 500_000)
	s.rest()
	s.put(receipt, receipt)
	for range 3 {
		s.Pay(t, standin.Payment{ID: 99, Amount: 600_000, Memo: order.Code})
	}
	s.rest()
	s.pay(noPhone.Code, 500_000)
	s.rest()
	run := s.expect("rule=receipt", "done", "skipped: the customer has no phone")[0]
	s.expectZalo("600000")
	if a := run.Actions[0]; a.Answer != "msg_id zbs1" || a.Sent.Zalo.Phone != order.Customer.Phone || *run.OrderCode != order.Code {
		t.Errorf("the run is %+v", run)
	}

	s.refused(retryPath(run), "", "wrong_state")
	s.ok(http.MethodPatch, "/v1/orders/"+noPhone.Code, `{"customer":{"name":"Mai","phone":"0911111111"}}`)
	s.ok(http.MethodPost, retryPath(s.expect("status=skipped&order_code="+strings.ToLower(noPhone.Code), "skipped")[0]), "")
	s.rest()
	s.expectZalo("500000", "600000")
}

func TestABackfillAndAnImportMessageNoCustomerUnlessAsked(t *testing.T) {
	s := newRuleShop(t, receipt, reminder, `{name: welcome, when: order.created, if: "order.reference startsWith 'file'", do: [{`+zaloOwed+`}]}`)
	day := time.Now().AddDate(0, 0, -1)
	for i, flags := range [][]string{nil, {"--run-rules"}} {
		file := filepath.Join(t.TempDir(), "orders.csv")
		if err := os.WriteFile(file, fmt.Appendf(nil, "reference,amount,name,phone,due\nfile%d,700000,Mai,091111111%[1]d,%s\n", i, inDays(3)), 0o600); err != nil {
			t.Fatal(err)
		}
		s.MustRun(t, "", append([]string{"orders", "import", file}, flags...)...)
		s.SePay.Book(standin.Payment{ID: int64(100 + i), Amount: 500_000, Memo: s.book().Code, At: day})
		s.MustRun(t, "", append([]string{"reconcile", "--from", day.AddDate(0, 0, -1).Format(time.DateOnly)}, flags...)...)
		s.app.WakeDrainer(t.Context())
		s.rest()
		s.expectZalo([]string{"500000", "700000"}[:2*i]...)
	}
	s.expect("rule=remind", "waiting", "waiting", "waiting", "waiting")
}

func TestHostileTextStaysTextInEveryDestination(t *testing.T) {
	const name = `=1+1 "a" {{ order.amount }} <b>../x`
	s := newRuleShop(t, `
name: all
when: order.deposited
do:
  - telegram: {text: "[{{ order.customer.name }}] [{{ transaction.memo }}]"}
  - `+zaloOwed+`
  - sheet: {spreadsheet: `+ruleBook+`, tab: Sheet1, row: {Name: "{{ order.customer.name }}", Memo: "{{ transaction.memo }}"}}
  - http: {endpoint: crm, path: "/guests/{{ order.customer.name }}", body: {name: "{{ order.customer.name }}", owed: "{{ order.owed }}"}}`)
	order := s.NewOrder(t, fmt.Sprintf(`{"reference":"x","amount":9000,"deposit":2000,"customer":{"name":%q,"phone":"0911111111"}}`, name))
	s.pay("=HYPERLINK(1)\n"+order.Code, 2000)
	s.rest()
	s.expect("", "done")

	if want := "[" + name + "] [=HYPERLINK(1) " + order.Code + "]"; !strings.Contains(s.Telegram.Transcript(), want) {
		t.Errorf("Telegram got %s", s.Telegram.Transcript())
	}
	if row := s.sheets.Rows(ruleBook, "Sheet1")[1]; row[0] != name || !strings.HasPrefix(row[1], "=HYPERLINK(1)") || s.zalo.Sent()[0].Data["name"] != name {
		t.Errorf("the sheet got %q, and Zalo %v", row, s.zalo.Sent())
	}
	var body struct {
		Name string
		Owed int
	}
	sent, below := strings.CutPrefix(s.crm.all()[0], "POST /api/guests/"+url.PathEscape(name)+" ")
	if !below || json.Unmarshal([]byte(sent), &body) != nil || body.Name != name || body.Owed != 7000 {
		t.Errorf("the endpoint got %s", s.crm.all())
	}
}

func TestASlowOrBrokenRuleFailsAloneAndRaisesOneAlert(t *testing.T) {
	const say = `do: [{telegram: {text: "{{ len(event.data.list) }} left"}}]`
	s := newRuleShop(t,
		`{name: a-slow, when: custom.stock, if: "all(event.data.list, all(event.data.list, all(event.data.list, true)))", `+say+`}`,
		`{name: b-broken, when: custom.stock, if: "event.data.none > 1", `+say+`}`,
		`{name: c-refused, when: custom.stock, do: [{http: {endpoint: crm}}, {telegram: {text: once}}]}`,
		`{name: d-good, when: custom.stock, `+say+`}`)
	s.crm.answer(http.StatusBadRequest, nil)
	s.ok(http.MethodPost, "/v1/events", `{"type":"custom.stock","data":{"list":[`+strings.Repeat("1,", 4999)+`1]}}`)
	s.rest()
	runs := s.expect("", "failed: if: the rule did too much work", "failed: if: in", "failed: the endpoint crm answered 400", "done")
	s.expect("status=failed", "failed", "failed", "failed")
	if got := s.problems(); !slices.Equal(got, []string{"runs"}) {
		t.Errorf("the alerts are %v", got)
	}

	s.crm.answer(http.StatusOK, nil)
	s.put(`{name: b-broken, when: custom.stock, ` + say + `}`)
	s.ok(http.MethodPost, fmt.Sprintf("/v1/runs/%d/dismiss", runs[0].ID), "")
	s.ok(http.MethodPost, retryPath(runs[1]), "")
	s.ok(http.MethodPost, retryPath(runs[2]), "")
	s.rest()
	s.expect("", "failed", "done", "done", "done")
	if told := s.Telegram.Transcript(); s.problems() != nil || strings.Count(told, "once") != 1 || strings.Count(told, "5000 left") != 2 {
		t.Errorf("the alerts are %v, and Telegram got %s", s.problems(), told)
	}
}

func TestAnEndpointThatChangesTheOrderAgainIsStopped(t *testing.T) {
	s := newRuleShop(t, `{name: echo, when: order.updated, do: [{http: {endpoint: crm}}]}`)
	order := s.book()
	change := func() {
		s.count++
		s.Call(t, http.MethodPatch, "/v1/orders/"+order.Code, fmt.Sprintf(`{"title":"%d"}`, s.count))
	}
	s.crm.answer(http.StatusOK, change)
	s.ok(http.MethodPatch, "/v1/orders/"+order.Code, `{"title":"first"}`)
	s.rest()
	if s.expect("status=failed", "failed: this rule has run 50 times"); len(s.crm.all()) != 50 {
		t.Errorf("%d calls", len(s.crm.all()))
	}
}

func TestARuleIsCheckedAgainstTheShopWhenItIsSaved(t *testing.T) {
	s := prepareRuleShop(t)
	delete(s.Settings, "TINGTING_GOOGLE_KEY")
	s.Settings["TINGTING_ENDPOINT_SELF_URL"] = s.Settings["TINGTING_ENDPOINT_CRM_URL"]
	s.Settings["TINGTING_ENDPOINT_SELF_HEADER"] = "Authorization: Bearer " + s.Settings["TINGTING_API_KEY"]
	s.Start(t)
	for action, want := range map[string]string{
		`{"http":{"endpoint":"erp"}}`:                            "do[0].http.endpoint: there is no endpoint erp",
		`{"http":{"endpoint":"self"}}`:                           "own API key",
		`{"sheet":{"spreadsheet":"a","tab":"b","row":{"c":1}}}`:  "do[0].sheet: is off until TINGTING_GOOGLE_KEY is set",
		`{"zalo":{"template":"412345","data":{"name":"Khách"}}}`: "do[0].zalo.data: template 412345 needs the parameter amount",
	} {
		reply := s.Call(t, http.MethodPut, "/v1/rules/a", `{"when":"order.paid","do":[`+action+`]}`)
		if reply.Status != http.StatusBadRequest || !strings.Contains(string(reply.Body), want) || !strings.Contains(string(reply.Body), "invalid_rule") {
			t.Errorf("%s gave %d %s", action, reply.Status, reply.Body)
		}
		s.ok(http.MethodPut, "/v1/rules/a", `{"enabled":false,"when":"order.paid","do":[`+action+`]}`)
	}
	s.ok(http.MethodDelete, "/v1/rules/a", "")
	if reply := s.Call(t, http.MethodGet, "/v1/rules", ""); strings.TrimSpace(string(reply.Body)) != `{"rules":[]}` {
		t.Errorf("the rules are %s", reply.Body)
	}
}

func TestAPreviewPicksAnOrderThatFitsAndSendsNothing(t *testing.T) {
	s := newRuleShop(t, `{name: a, enabled: false, when: order.updated, if: "order.paid > 0", do: [{`+zaloOwed+`}, {telegram: {text: "{{ order.pay_token }}"}}]}`)
	preview := func(body string) automation.Preview {
		return rig.Decode[automation.Preview](t, s.Call(t, http.MethodPost, "/v1/rules/a/preview", body), http.StatusOK)
	}
	if p := preview(""); !p.MadeUp || !p.WouldRun {
		t.Errorf("with empty books: %+v", p)
	}
	paid, unpaid := s.book(), s.book()
	s.pay(paid.Code, 500_000)
	s.rest()
	p := preview("{}")
	if p.OrderCode != paid.Code || p.Actions[0].Sent.Zalo.Data.Get("amount").String() != "1000000" {
		t.Errorf("by itself: %+v", p)
	}
	if p := preview(`{"order_code":"` + unpaid.Code + `"}`); p.WouldRun || p.Reason != string(rule.ConditionFalse) {
		t.Errorf("on the unpaid order: %+v", p)
	}
	s.expect("")
	s.expectZalo()

	token := p.Actions[1].Sent.Telegram.Text
	if page := s.CallWith(t, "", http.MethodGet, "/pay/"+token, ""); page.Status != http.StatusOK || !strings.Contains(string(page.Body), paid.Code) {
		t.Errorf("the pay token %s leads to HTTP %d", token, page.Status)
	}
	if page := s.CallWith(t, "", http.MethodGet, "/pay/"+strings.Replace(token, paid.Code, unpaid.Code, 1), ""); page.Status != http.StatusNotFound {
		t.Errorf("another order's token gives HTTP %d", page.Status)
	}
}

func TestTheCommandAppliesAllRulesOrNoneAndExportsThem(t *testing.T) {
	s := prepareRuleShop(t)
	file := "- " + reminder + "\n- " + mirror + "\n"
	if out, code := s.Run(t, file+"- {name: z, when: order.paid, do: [{http: {endpoint: erp}}]}", "rules", "apply", "-"); code == 0 || !strings.Contains(out, `rule "z": do[0].http.endpoint`) {
		t.Errorf("a bad file gave %d: %s", code, out)
	}
	says := func(out string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(out, want) {
				t.Errorf("%q is not in: %s", want, out)
			}
		}
	}
	if out := s.MustRun(t, file, "rules", "apply", "-"); out != "mirror: created\nremind: created\n" {
		t.Errorf("applying them printed: %s", out)
	}
	says(s.MustRun(t, s.MustRun(t, "", "rules", "export"), "rules", "apply", "-"), "mirror: unchanged", "remind: unchanged")
	says(s.MustRun(t, "", "rules", "preview", "remind"), "amount: 1000000", "Nothing was sent")
	s.sheets.Edit(ruleBook, func(f *standin.Spreadsheet) { f.Shared = false })
	report, _ := s.Run(t, "", "doctor")
	says(strings.Join(strings.Fields(report), " "), "FAULT Rules mirror, do[0].sheet: share the spreadsheet with "+standin.SheetsAccount, "ok Rules remind, do[0].zalo")
	refusal, _ := s.Run(t, "", "rules", "apply", "--prune", "-")
	says(refusal, "is empty")
	says(s.MustRun(t, reminder, "rules", "apply", "--prune", "-"), "mirror: deleted")
}

func TestRunsForgetAnErasedCustomerAndArePrunedWithTheirEvents(t *testing.T) {
	s := newRuleShop(t, receipt, reminder)
	order := s.book()
	s.zalo.LoseReplies(1)
	s.pay(order.Code, 500_000)
	s.rest()
	s.expect("", "waiting", "unknown")
	if _, err := s.app.Ledger.EraseCustomer(t.Context(), ledger.ByAPI, order.Code); err != nil {
		t.Fatal(err)
	}
	s.rest()
	for _, table := range []string{"runs", "run_actions", "zalo_sends", "task_queue"} {
		if s.PG.Int(t, `SELECT count(*) FROM tingting.`+table+` r WHERE r::text ~ ('Lan|' || $1)`, order.Customer.Phone) > 0 {
			t.Errorf("%s still names the customer", table)
		}
	}

	s.PG.Exec(t, `UPDATE tingting.runs SET start_at = now() - interval '31 days' WHERE rule = 'receipt'`)
	s.PG.Exec(t, `UPDATE tingting.zalo_sends SET created_at = now() - interval '31 days'`)
	if err := s.app.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.expect("", "waiting")
	if left := s.PG.Int(t, `SELECT (SELECT count(*) FROM tingting.zalo_sends) + count(*) FROM tingting.task_queue WHERE status = 'failed'`); left > 0 {
		t.Errorf("%d rows outlive their run", left)
	}
}

func TestATransactionsRuleSeesItsOrderEvenIfThatDidNotChange(t *testing.T) {
	s := newRuleShop(t, `{name: a, when: transaction.updated, if: "transaction.label == 'private'", do: [{telegram: {text: "Rest of {{ order.code }}: {{ transaction.share }}"}}]}`)
	order := s.book()
	s.Pay(t, standin.Payment{ID: 1, Amount: 700_000, Memo: "khong ma"})
	s.rest()
	s.ok(http.MethodPost, "/v1/transactions/1/assign", `{"allocations":[{"order_code":"`+order.Code+`","amount":500000}]}`)
	s.rest()
	s.ok(http.MethodPost, "/v1/transactions/1/label", `{"label":"private"}`)
	s.rest()
	if want := "Rest of " + order.Code + ": 500000"; !strings.Contains(s.Telegram.Transcript(), want) {
		t.Errorf("Telegram got %s", s.Telegram.Transcript())
	}
}
