package neworder_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

const (
	key     = "the key of the form"
	booking = `{name: booking, when: custom.form, do: [{create_order: {
		amount: "{{ event.data.price }}", deposit: 30%, due_at: "{{ event.data.day }}", reference: "{{ event.data.id }}", code: "{{ event.data.code }}",
		customer: {name: "{{ event.data.name }}", phone: "{{ event.data.phone }}", email: "{{ event.data.email }}"}, metadata: {guests: "{{ event.data.guests }}"}}}]}`
)

type shop struct{ *ruletest.Shop }

func newShop(t *testing.T, settings config.Values, rules ...string) shop {
	s := ruletest.Prepare(t)
	s.Settings["TINGTING_HOOK_FORM_KEY"] = key
	maps.Copy(s.Settings, settings)
	s.Live = s.Start(t)
	s.Put(rules...)
	return shop{s}
}

func (s shop) submit(bodies ...string) {
	s.T.Helper()
	for _, body := range bodies {
		rig.Decode[struct{}](s.T, s.CallWith(s.T, key, http.MethodPost, "/webhooks/in/form", body), http.StatusOK)
	}
	s.Rest()
}

func (s shop) orders() []ledger.Order {
	orders := rig.Decode[struct{ Orders []ledger.Order }](s.T, s.Call(s.T, http.MethodGet, "/v1/orders", ""), http.StatusOK).Orders
	slices.Reverse(orders)
	return orders
}

func summary(o ledger.Order) string {
	var due string
	if o.DueAt != nil {
		due = o.DueAt.Format("2006-01-02 15:04")
	}
	return fmt.Sprintf("%d %d %s %v %v", o.Amount, o.Deposit, due, o.Customer, o.Metadata)
}

func TestValuesAreReadAsAnImportReadsThem(t *testing.T) {
	s := newShop(t, nil, booking)
	s.submit(
		`{"price":"1tr5","day":"5/3/2027","name":" Nguyễn\nLan ","phone":"+84 90 123 4567 (mẹ)","email":" lan@example.com","guests":2}`,
		`{"price":13200000.0000,"day":"2027-03-05 14:30","name":"{{ 1 + 1 }}","phone":901234567,"email":"-"}`,
		`{"price":"1.500.000 đ","day":"-","phone":null}`,
	)
	runs, orders := s.Expect("", "done", "done", "done"), s.orders()
	for i, want := range []string{
		"1500000 450000 2027-03-05 09:00 {Nguyễn Lan 0901234567 lan@example.com} map[guests:2]",
		"13200000 3960000 2027-03-05 14:30 {{{ 1 + 1 }} 0901234567 } map[guests:]",
		"1500000 450000  {  } map[guests:]",
	} {
		if got := summary(orders[i]); got != want || orders[i].Reference != runs[i].EventID || runs[i].Actions[0].OrderCode != orders[i].Code {
			t.Errorf("the order is %s with the reference %s, want %s", got, orders[i].Reference, want)
		}
	}
	if strings.Contains(s.Log.String(), key) {
		t.Error("the key is in the log")
	}
}

func TestAValueThatCannotBeReadFailsItsRunUntilAPersonCorrectsIt(t *testing.T) {
	s := newShop(t, nil, booking)
	s.submit(`{"price":"1500","phone":"0901"}`, `{}`, `{"price":"1tr","day":"thứ bảy"}`, `{"price":"1tr","email":"lan@gmail"}`, `{"price":"1tr","code":"123"}`,
		`{"price":"1tr","name":"`+strings.Repeat("a", 201)+`"}`)
	runs := s.Expect("", `failed: the amount or the deposit may be meant in thousands; correct it, then retry (amount "1500"`, "failed: the amount", "failed: the due date",
		"failed: the e-mail", "failed: the code", "failed: a text is too long")
	if len(s.orders()) > 0 || !slices.Contains(s.Problems(), "runs") {
		t.Fatalf("there are %d orders, and the alerts %q", len(s.orders()), s.Problems())
	}
	retry := ruletest.RetryPath(runs[0])
	s.Refused(retry, `{"values":{"return_url":"https://example.com"}}`, "invalid_values")
	s.OK(http.MethodPost, retry, `{"values":{"amount":"1tr5"}}`)
	s.Rest()
	if failed := s.Runs("")[0]; failed.Code != "order_phone" {
		t.Fatalf("the run is now %+v", failed)
	}
	// What the person has not given still follows the rule.
	s.Put(strings.Replace(booking, "30%", "50%", 1))
	s.OK(http.MethodPost, retry, `{"values":{"customer.phone":""}}`)
	s.OK(http.MethodPost, ruletest.RetryPath(runs[5]), `{"values":{"customer.name":"Lan"}}`)
	s.Rest()
	s.Refused(retry, `{"values":{"amount":"2tr"}}`, "wrong_state")
	if orders := s.orders(); len(orders) != 2 || summary(orders[0]) != "1500000 750000  {  } map[guests:]" || summary(orders[1]) != "1000000 500000  {Lan  } map[guests:]" {
		t.Errorf("the orders are %+v", orders)
	}
}

func TestAKnownReferenceMakesNothing(t *testing.T) {
	s := newShop(t, nil, booking)
	s.submit(`{"id":"#1001","price":"1tr","phone":"0901234567"}`, `{"id":"#1001","price":"1tr","name":"Lan"}`,
		`{"id":"#1001","price":"2tr"}`, `{"id":"#1001","price":"1tr","phone":"0907654321"}`)
	runs := s.Expect("", "done", "skipped: an order has this reference", "failed: an order of another amount", "failed: an order of another amount")
	if orders := s.orders(); len(orders) != 1 || orders[0].Amount != 1_000_000 || runs[1].Actions[0].OrderCode != orders[0].Code {
		t.Errorf("the orders are %+v", orders)
	}
	s.OK(http.MethodPost, ruletest.RetryPath(runs[2]), `{"values":{"reference":"#1001b"}}`)
	s.OK(http.MethodPost, ruletest.RetryPath(runs[3]), "")
	s.Rest()
	s.Expect("", "done", "skipped", "done", "failed: an order of another amount")
}

func TestNoneIsBlankAndAProgramsSumIsDong(t *testing.T) {
	t.Parallel()
	rules, err := ruletest.Language.ParseYAML([]byte(booking))
	if err != nil {
		t.Fatal(err)
	}
	program, _ := ruletest.Language.Compile(rules[0])
	for data, want := range map[string]string{
		`"price":5000`: `"amount":5000,`, `"price":404999.1`: `"amount":404999,`, `"price":"450000.000"`: `"amount":450000,`, `"price":"404999.50"`: `"amount":405000,`,
		`"price":"5000"`: "order_sum_small", `"price":"1tr50"`: "order_sum_ambiguous", `"price":"1tr","email":"lân@x.example"`: "order_email",
		`"price":"1500.000"`: "order_amount", `"price":1.5`: "order_amount", `"price":1e300`: "order_amount", `"price":"không"`: "order_amount",
		`"price":"1tr","phone":"Không có ạ","email":"N/A","day":"chưa biết","name":"Na"`: `{"name":"Na","phone":"","email":""},"due_at":""`,
		`"price":"1tr","phone":"0905000016 / 0905000017"`:                                `"phone":"0905000016"`, `"price":"1tr","phone":"nhắn Zalo 09"`: "order_phone", `"price":"1tr","phone":"Zalo nhé"`: `"phone":""`,
		`"price":"Miễn phí"`: "nothing_to_bill", `"price":0`: "nothing_to_bill", `"price":"0 đ"`: "nothing_to_bill", `"price":"0k"`: "nothing_to_bill", `"price":"-"`: "order_amount",
		`"price":"1tr","phone":"ko","email":"..."`: `"phone":"","email":""`, `"price":"1tr","day":"明天"`: "order_due",
	} {
		step := program.Fill(0, rule.Data{Event: rule.Event{ID: "evt_1", Type: "custom.form", Data: rule.DecodeData([]byte("{" + data + "}"))}})
		got := step.Fields.String()
		if step.Err != nil {
			got = cause.Code(step.Err)
		} else if step.Skip != nil {
			got = step.Skip.Code
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", data, got, want)
		}
	}
}

func TestNoRuleMakesOrdersWithoutEnd(t *testing.T) {
	s := newShop(t, config.Values{"TINGTING_RULE_HOURLY_LIMIT": "3", "TINGTING_HOOK_FORM_KEY": key}, booking,
		`{name: echo, when: order.created, do: [{http: {endpoint: crm}}]}`)
	for _, event := range []string{"order.created", "[custom.a, order.updated]", "order.due", "order.cancelled", "order.pending"} {
		if _, err := ruletest.Language.ParseYAML([]byte(`{name: a, when: ` + event + `, do: [{create_order: {amount: 1tr}}]}`)); err == nil || !strings.Contains(err.Error(), "without end") {
			t.Errorf("on %s: %v", event, err)
		}
	}
	s.Settings["TINGTING_ENDPOINT_SELF_URL"] = s.URL + "/webhooks/in/form?key=" + url.QueryEscape(key)
	if _, err := config.From(s.Settings); err == nil || !strings.Contains(err.Error(), "without end") {
		t.Errorf("an endpoint that is the shop's own hook: %v", err)
	}
	// Another system answers each new order with a call to the hook.
	var calls int
	s.CRM.Answer(http.StatusOK, func() {
		calls++
		s.CallWith(t, key, http.MethodPost, "/webhooks/in/form", fmt.Sprintf(`{"price":"1tr","guests":%d}`, calls))
	})
	s.submit(`{"price":"1tr"}`)
	s.Expect("rule=booking", "done", "done", "done", "waiting: the rule has passed its hourly limit")
}

func TestARuleIsRefusedForWhatWouldFailEveryRun(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`title: a`: "amount: is missing", `amount: 1500`: "amount: the amount may be meant in thousands", `amount: 1tr, deposit: half`: "deposit:",
		`amount: 1tr, customer: {tel: "1"}`: `unknown field "tel"`, `amount: 1tr, customer: Lan`: "customer: must map", `amount: 1tr, due_at: soon`: "due_at:",
		`amount: "{{ order.amount }}"`: "needs an order",
	} {
		if _, err := ruletest.Language.ParseYAML([]byte(`{name: a, when: custom.a, do: [{create_order: {` + fields + `}}]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func TestErasingACustomerClearsTheEventThatMadeTheirOrder(t *testing.T) {
	forward := standin.NewShop("")
	s := newShop(t, config.Values{
		"TINGTING_FORWARD_URL": lanetest.Serve(t, forward), "TINGTING_FORWARD_SECRET": "whsec_" + strings.Repeat("A", 32), "TINGTING_FORWARD_EVENTS": "custom.*",
	}, booking, `{name: tell, when: custom.form, do: [{http: {endpoint: crm}}]}`, `{name: later, when: custom.form, after: 1h, do: [{http: {endpoint: crm}}]}`)
	s.submit(
		`{"price":"1500","name":"Hoàng Lan","phone":"090 123 4567","address":"12 Hàng Bạc"}`,
		`{"price":"none","name":"Hoàng Lan","phone":"0901234567"}`,
		`{"price":"1tr","name":"Mai","phone":"0907654321","address":"34 Hàng Gai"}`)
	s.OK(http.MethodPost, ruletest.RetryPath(s.Runs("rule=booking")[0]), `{"values":{"amount":"1tr5","customer.name":"Hoàng Thị Lan"}}`)
	s.Rest()
	s.OK(http.MethodPost, "/v1/orders/"+s.orders()[1].Code+"/erase", "")
	s.Rest()
	s.Refused(ruletest.RetryPath(s.Runs("rule=booking")[1]), "", "wrong_state")
	var kept string
	for _, table := range s.PG.Strings(t, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'tingting'`) {
		kept += strings.Join(s.PG.Strings(t, `SELECT to_jsonb(t)::text FROM tingting.`+table+` t`), "\n")
	}
	for detail, want := range map[string]bool{"Thị Lan": false, "123 4567": false, "0901234567": false, "Hàng Bạc": false, "Hàng Gai": true, "0907654321": true} {
		if at := strings.Index(kept, detail); at >= 0 != want {
			t.Errorf("%q is at %d in the database: %s", detail, at, kept[max(at-300, 0):max(at, 0)])
		}
	}
}

func FuzzValuesGiveAnOrderThatTheLedgerCanJudgeOrACause(f *testing.F) {
	f.Add(`{"price":"1tr5","day":"5 tháng 3","phone":"0901234567","guests":[1,{"a":null}]}`)
	f.Add(`{"price":1e3,"day":45000,"phone":true,"email":"\u0000","code":{}}`)
	rules, err := ruletest.Language.ParseYAML([]byte(booking))
	if err != nil {
		f.Fatal(err)
	}
	program, _ := ruletest.Language.Compile(rules[0])
	f.Fuzz(func(t *testing.T, data string) {
		step := program.Fill(0, rule.Data{Event: rule.Event{ID: "evt_1", Type: "custom.form", Timestamp: time.Now(), Data: rule.DecodeData([]byte(data))}})
		var request ledger.NewOrder
		if step.Err != nil && cause.Code(step.Err) == "" || !step.Stopped() && (json.Unmarshal(step.Fields.JSON(), &request) != nil || request.Amount <= 0 || request.Reference == "") {
			t.Errorf("the step is %s, %v", step.Fields.JSON(), step.Err)
		}
	})
}

func TestAReturnAddressTakesNoParameterFromACustomer(t *testing.T) {
	s := newShop(t, nil, `{name: course, when: custom.form, do: [{create_order: {amount: 1tr, return_url: "{{ event.data.site }}/thanks?name={{ event.data.name }}"}}]}`)
	s.submit(`{"site":"https://example.com","name":"Lê An&admin=1#"}`)
	s.submit(`{"site":"javascript:alert(1)"}`)
	if orders := s.orders(); len(orders) != 1 || orders[0].ReturnURL != "https://example.com/thanks?name=L%C3%AA%20An%26admin%3D1%23" {
		t.Errorf("the orders are %+v", orders)
	}
	if failed := s.Expect("status=failed", "failed"); failed[0].Code != "order_return_url" {
		t.Errorf("the run is %+v", failed[0])
	}
}
