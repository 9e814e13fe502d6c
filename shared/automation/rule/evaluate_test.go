package rule_test

import (
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/plain"

	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/service/telegram"
)

const hostile = "=1+1 \"a\" {{ order.amount }}\n../x?y=#&"

func paidOrder() rule.Data {
	due := time.Date(2027, 3, 4, 18, 30, 0, 0, time.UTC)
	return rule.Data{
		Event: rule.Event{ID: "evt_1", Type: "order.deposited", Timestamp: due, Origin: "live"},
		Order: &rule.Order{
			Code: "DH1", Title: hostile, Amount: 1_500_000, Paid: 500_000, Owed: 1_000_000, Status: "deposited", DueAt: &due,
			Customer: rule.Customer{Name: "Lan", Phone: "0901234567"}, Metadata: map[string]string{"phòng": "A2", "phí": "20000"},
		},
		Transaction: &rule.Transaction{ID: 7, Amount: 500_000, Allocations: []rule.Allocation{{OrderCode: "DH1", Amount: 300_000}, {OrderCode: "DH2", Amount: 200_000}}},
	}
}

var language = ruletest.Language

// result is what a rule makes of an event.
type result struct {
	Skip  *cause.Cause
	Err   error
	Steps []rule.Step
}

func resultOf(program *rule.Program, data rule.Data) (r result) {
	if r.Skip, r.Err = program.Test(data); r.Skip == nil && r.Err == nil {
		for i := range program.Do {
			r.Steps = append(r.Steps, program.Fill(i, data))
		}
	}
	return r
}

func evaluate(t *testing.T, rest string, data rule.Data) result {
	t.Helper()
	rules, err := language.ParseYAML([]byte("name: a\nwhen: [order.deposited, custom.x]\n" + rest))
	if err != nil {
		t.Fatal(err)
	}
	program, err := language.Compile(rules[0])
	if err != nil {
		t.Fatal(err)
	}
	return resultOf(program, data)
}

func step(t *testing.T, action string, data rule.Data) rule.Step {
	t.Helper()
	result := evaluate(t, "do:\n- "+action, data)
	if len(result.Steps) != 1 {
		t.Fatalf("%s gave %+v", action, result)
	}
	return result.Steps[0]
}

func say(text string) string { return "telegram:\n    text: |\n      " + text }

func TestTemplatesWriteValuesAsPeopleReadThem(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`{{ money(order.owed) }} {{ money(order.amount / 4) }} {{ money(order.metadata["phí"]) }}`:                             "1.000.000đ 375.000đ 20.000đ",
		`{{ date(order.due_at) }}, {{ date(order.due_at, "HH:mm dd/mm") }}, {{ order.due_at }}`:                                "05/03/2027, 01:30 05/03, 01:30 05/03/2027",
		`{{ date(order.due_at + duration("24h")) }} {{ date("2027-01-02") }}`:                                                  "06/03/2027 02/01/2027",
		`{{ order.amount * 1000 / 1 }} {{ order.metadata.phòng }}{{ order.metadata.none }}`:                                    "1500000000 A2",
		`{{ transaction.order_code ?? "none" }}{{ transaction.order_code }}`:                                                   "none",
		`{{ join(map(transaction.allocations, {.order_code}), "}}") }} {{ "{{" }}`:                                             "DH1}}DH2 {{",
		`{{ date(order.due_at, "HHhmm") }}, {{ date(order.due_at, "HH giờ mm, dd/mm") }}, {{ date(order.due_at, "mm/yyyy") }}`: "01h30, 01 giờ 30, 05/03, 03/2027",
		`{{ order.amount * 0.07 }} {{ 0.1 + 0.2 }} {{ order.amount * 1.1 == 1650000 }}`:                                        "105000 0.3 true",
		`{{ sum(transaction.allocations, .amount) }} {{ event.data.code }}`:                                                    "500000 DH1",
	} {
		if got := step(t, say(source), paidOrder()); got.Err != nil || got.Text("text") != want {
			t.Errorf("%s gave %q, %v", source, got.Text("text"), got.Err)
		}
	}
}

func TestHostileTextStaysAValueWhereverItLands(t *testing.T) {
	t.Parallel()
	oneLine, _ := json.Marshal(strings.ReplaceAll(hostile, "\n", " "))
	whole, _ := json.Marshal(hostile)
	for action, want := range map[string]string{
		`telegram: {text: "{{ order.title }}"}`: `{"telegram":{"text":` + string(oneLine) + `}}`,
		`zalo: {template: 1, data: {a: "{{ order.title }}", b: "{{ order.owed }}", c: "{{ order.due_at }}"}}`: `{"zalo":{"template":"1","data":{"a":` +
			string(oneLine) + `,"b":1000000,"c":"05/03/2027"},"phone":"0901234567"}}`,
		`sheet: {spreadsheet: s, tab: t, row: {b: "{{ order.title }}", a: "{{ order.customer.phone }}", c: "{{ transaction.order_code }}"}}`: `{"sheet":{"spreadsheet":"s","tab":"t","row":{"b":` +
			string(whole) + `,"a":"0901234567","c":""}}}`,
		`http: {endpoint: e, body: {a: ["{{ order.title }}", "{{ order.owed > 0 }}", "{{ order.owed }}đ", "{{ order.customer }}"]}}`: `{"http":{"endpoint":"e","body":{"a":[` +
			string(whole) + `,true,"1000000đ",{"name":"Lan","phone":"0901234567","email":""}]},"method":"POST"}}`,
		`http: {endpoint: e, method: GET, path: "/a/{{ order.title[-9:] }}?q={{ order.title[-9:] }}"}`: `{"http":{"endpoint":"e","method":"GET","path":"/a/..%2Fx%3Fy=%23\u0026?q=..%2Fx%3Fy%3D%23%26"}}`,
	} {
		got := step(t, action, paidOrder())
		if encoded, _ := json.Marshal(got.Action); got.Err != nil || string(encoded) != want {
			t.Errorf("%s\ngave %s, %v\nwant %s", action, encoded, got.Err, want)
		}
	}
}

func TestAValueCannotMoveAPath(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/orders/{{ order.title }}", "/orders/{{ order.title }}/paid"} {
		for _, title := range []string{"..", ".", ""} {
			data := paidOrder()
			data.Order.Title = title
			if got := step(t, `http: {endpoint: e, path: "`+path+`"}`, data); got.Err == nil {
				t.Errorf("%q made the path %s", title, got.Text("path"))
			}
		}
	}
}

func TestWhatAnEventLacksIsBlankOrSkipped(t *testing.T) {
	t.Parallel()
	noOrder, noPhone := paidOrder(), paidOrder()
	noOrder.Order, noPhone.Order.Customer.Phone, noPhone.Order.DueAt = nil, "", nil
	if got := step(t, say("{{ transaction.id }} {{ order.code }}{{ order?.code ?? '-' }}"), noOrder); got.Text("text") != "7 -" {
		t.Errorf("gave %+v, %v", got.Action, got.Err)
	}
	for _, c := range []struct {
		got  *cause.Cause
		want string
	}{
		{evaluate(t, "if: order.owed > 0\ndo: [cancel_order]", noOrder).Skip, "no_order"},
		{evaluate(t, "if: order.due_at != nil\ndo: [cancel_order]", noPhone).Skip, "condition_false"},
		{step(t, "cancel_order", noOrder).Skip, "no_order"},
		{step(t, "zalo: {template: 1, data: {}}", noPhone).Skip, "no_phone"},
		{step(t, say("{{ date(order.due_at) }}"), noPhone).Skip, "no_text"},
		{step(t, `sheet: {spreadsheet: s, tab: t, key: a, row: {a: "{{ order.code }}"}}`, noOrder).Skip, "no_key"},
	} {
		if c.got == nil || c.got.Code != c.want {
			t.Errorf("skipped for %q, want %q", c.got, c.want)
		}
	}
}

func TestOnlyNamesMayBeShortened(t *testing.T) {
	t.Parallel()
	got := step(t, `zalo: {template: 1, data: {a: "Chị {{ order.customer.name }}", b: "{{ order.code }}", c: "{{ order.title }} {{ order.code }}", d: x}}`, paidOrder())
	if !slices.Equal(got.Prose, []string{"a"}) {
		t.Errorf("may shorten %v", got.Prose)
	}
}

func custom(data string) rule.Data {
	return rule.Data{Event: rule.Event{ID: "evt_2", Type: "custom.x", Data: rule.DecodeData([]byte(data))}}
}

func TestACustomEventKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	data := custom(`{"id":9007199254740993,"left":2,"price":1.5}`)
	result := evaluate(t, "if: event.data.left < 3\ndo: [{http: {endpoint: e}}]", data)
	if body := result.Steps[0].Fields.Get("body"); body.Get("data").String() != `{"id":9007199254740993,"left":2,"price":1.5}` {
		t.Errorf("sent %s", body)
	}
	if result := evaluate(t, "if: event.data.none > 3\ndo: [{http: {endpoint: e}}]", data); result.Err == nil {
		t.Errorf("comparing a missing value gave %+v", result)
	}
}

func TestASlowOrHugeEvaluationIsCutOff(t *testing.T) {
	t.Parallel()
	data := custom(`{"list":[` + strings.Repeat("1,", 999) + `1],"text":"` + strings.Repeat("😀", 25_000) + `"}`)
	nested := "all(event.data.list, all(event.data.list, all(event.data.list, # == 1)))"
	if result := evaluate(t, "if: '"+nested+"'\ndo: [{http: {endpoint: e}}]", data); !errors.Is(result.Err, rule.ErrTooSlow) {
		t.Errorf("three nested loops gave %v", result.Err)
	}
	// The count decides, and no clock: a loop may do little with much, or much with little.
	for condition, tooMuch := range map[string]bool{
		`all(event.data.list, lower(event.data.text) != "")`:       true,
		`none(event.data.list, event.data.text contains "x")`:      true,
		`all(event.data.list, # * 2 < len(event.data.list))`:       false,
		`all(event.data.list, # == 1) && event.data.text != "abc"`: false,
	} {
		if result := evaluate(t, "if: '"+condition+"'\ndo: [{http: {endpoint: e, body: 1}}]", data); errors.Is(result.Err, rule.ErrTooSlow) != tooMuch || result.Skip != nil {
			t.Errorf("%s gave %v, %v", condition, result.Skip, result.Err)
		}
	}
	for _, source := range []string{
		"map(event.data.list, event.data)",
		"join(map(event.data.list, event.data.text))",
		"string(map(event.data.list, event.data.text))",
		`replace(event.data.text, "", event.data.text)`,
		"1 / 0",
	} {
		if got := step(t, say("{{ "+source+" }}"), data); got.Err == nil {
			t.Errorf("%s was not refused", source)
		}
	}
	if text := step(t, say("{{ event.data.text }}"), data).Text("text"); plain.Units(text) > telegram.MaxText || !strings.HasSuffix(text, "😀…") {
		t.Errorf("a long text became %d units", plain.Units(text))
	}
}

func TestWhatIsSentCanBeReadBackHoweverDeepItsData(t *testing.T) {
	t.Parallel()
	for depth := range 70 {
		data := custom(strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth))
		got := step(t, `http: {endpoint: e, body: [[[[[[[[[["{{ event }}"]]]]]]]]]]}`, data)
		encoded, _ := json.Marshal(got.Action)
		if err := json.Unmarshal(encoded, &rule.Action{}); err != nil || depth < 30 && got.Err != nil {
			t.Errorf("at depth %d: %v, %v", depth, err, got.Err)
		}
	}
}
