package rule_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
)

const everyAction = `
- name: remind-balance
  when: order.due
  before: 1d12h
  if: order.owed > 0 && order.status != "cancelled"
  do:
    - zalo: {template: 412345, phone: 0901234567, data: {name: "{{ order.customer.name }}", amount: "{{ order.owed }}"}}
    - telegram: {text: "Đã nhắc {{ order.code }}:\ncòn {{ money(order.owed) }}\n", chat: -1001234567890}
    - sheet:
        spreadsheet: https://docs.google.com/spreadsheets/d/1AbCdEfGhIjK/edit#gid=0
        tab: Đơn
        key: Mã
        row: {Mã: "{{ order.code }}", Đã trả: "{{ order.paid }}", A: 1.50}
    - http: {endpoint: crm, method: put, path: "/orders/{{ order.code }}", body: {z: [1, true, null], a: "007"}}
    - cancel_order: {}
- name: second
  enabled: false
  when: [order.paid, custom.stock.low]
  do: {telegram: {text: hi}}
`

func TestYAMLAndJSONHoldTheSameRule(t *testing.T) {
	t.Parallel()
	rules, err := language.ParseYAML([]byte(everyAction))
	if err != nil {
		t.Fatal(err)
	}
	first := rules[0]
	if !first.Enabled || rules[1].Enabled || first.Do[0].Text("phone") != "0901234567" || first.Do[2].Text("spreadsheet") != "1AbCdEfGhIjK" {
		t.Errorf("read as %+v", rules)
	}
	if program, _ := language.Compile(first); program.Offset != -36*time.Hour {
		t.Errorf("the offset is %v", program.Offset)
	}
	encoded, _ := json.Marshal(first)
	if want := `"row":{"Mã":"{{ order.code }}","Đã trả":"{{ order.paid }}","A":1.50}`; !strings.Contains(string(encoded), want) {
		t.Errorf("the columns lost their order: %s", encoded)
	}
	if again, err := language.ParseJSON(encoded, first.Name); err != nil || !reflect.DeepEqual(again, first) {
		t.Errorf("through JSON: %+v, %v", again, err)
	}
	file, _ := rule.YAML(rules...)
	if again, err := language.ParseYAML(file); err != nil || !reflect.DeepEqual(again, rules) {
		t.Errorf("through YAML: %v\n%s", err, file)
	}
}

func TestAFaultNamesItsPlace(t *testing.T) {
	t.Parallel()
	const paid, say = "when: order.paid\n", "do: [{telegram: {text: hi}}]\n"
	do := func(action string) string { return paid + "do: [" + action + "]" }
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for text, want := range map[string]string{
		say:                             "when: is missing",
		"when: order.payed\n" + say:     `when: "order.payed" is not an event type`,
		paid:                            "do: needs at least one action",
		paid + say + "iff: true":        `unknown field "iff"`,
		paid + say + paid:               "when: is given twice",
		paid + say + "enabled: no":      "enabled: must be true or false",
		paid + say + "before: 1h":       "before: works only with when: order.due",
		paid + say + "after: 24":        `after: "24" is not a length of time`,
		paid + say + "after: -1h":       "after:",
		paid + say + "after: 400d":      "after: is longer than",
		paid + say + "if: order.owed":   "if: in \"order.owed\": expected bool",
		paid + say + "if: order.ow > 1": "order has no field ow; it has code,",

		paid + say + `if: order.owed > "1"`:                   "mismatched types number and string",
		paid + say + `if: order.status != "canceled"`:         `order.status is never "canceled"`,
		paid + say + `if: order.status in ["paid", "done"]`:   `order.status is never "done"`,
		paid + say + `if: order.status == paid`:               "text needs quotes",
		paid + say + `if: "{{ order.owed > 0 }}"`:             "if: is written without {{ }}",
		paid + say + `if: !order.paid`:                        "put quotes around a value that starts with !",
		paid + say + `if: ! (order.owed > 0)`:                 "put quotes around a value that starts with !",
		paid + say + `if: len(1..99999999) > 0`:               "ranges are not allowed",
		paid + say + `if: let a = 1; a > 0`:                   "let and ; are not allowed",
		paid + say + `if: repeat("a", 99) == ""`:              "repeat is not a function",
		paid + say + `if: order.created_at.Unix() > 0`:        "is not a function",
		paid + say + `if: $env["count a step"] != nil`:        "$env is not allowed",
		paid + say + `if: order.title matches order.code`:     "matches takes a short pattern",
		paid + say + `if: order.title matches "(a?){1000}"`:   "matches takes a short pattern",
		paid + say + "if: 1" + strings.Repeat("+1", 400):      "exceeds maximum allowed nodes",
		paid + say + "if: " + strings.Repeat("(", 5000):       "longer than the limit",
		paid + say + laughs:                                   "larger than the limit of 32 KiB",
		"when: order.due\nif: transaction.amount > 0\n" + say: "if: reads transaction, and order.due has none",
		"when: custom.x\ndo: [cancel_order]":                  "do[0].cancel_order: needs an order",

		paid + say + "if: order.title != 'Đặt' && order.amount > 500.000":              "500.000 would be read as a fraction; write 500000",
		paid + say + "if: order.amount > 5.000.000":                                    "if: in",
		paid + "do:\n\t- cancel_order":                                                 "indent with spaces",
		paid + say + "```":                                                             "remove the lines",
		do(`{zalo: {template: 1, data: {a: 150.000}}}`):                                "do[0].zalo.data.a: 150.000 would be read as a fraction",
		do(`{sms: {to: a}}`):                                                           `do[0]: unknown field "sms"`,
		do(`{telegram: {text: a}, cancel_order: {}}`):                                  "do[0]: must hold exactly one action",
		do(strings.Repeat("cancel_order, ", 11)):                                       "the limit is 10",
		do(`{telegram: {text: {{ order.code }}}}`):                                     "line 3: put quotes around a value that starts with {{",
		do(`{telegram: {text: "{{ order.code"}}`):                                      "do[0].telegram.text: a {{ has no }}",
		do(`{telegram: {text: "{{ money(order) }}"}}`):                                 "do[0].telegram.text: in",
		do(`{telegram: {text: a, chat: "{{ order.title }}"}}`):                         "do[0].telegram.chat: cannot hold {{ }}",
		do(`{zalo: {template: "{{ 1 }}", data: {}}}`):                                  "do[0].zalo.template: cannot hold {{ }}",
		do(`cancel_order, {zalo: {template: 1, data: {a: "{{ order.customer.x }}"}}}`): "do[1].zalo.data.a: in",
		do(`{sheet: {spreadsheet: "a/../b", tab: a, row: {a: 1}}}`):                    "do[0].sheet.spreadsheet: must be",
		do(`{sheet: {spreadsheet: a, tab: a, key: b, row: {a: 1}}}`):                   "do[0].sheet.key:",
		do(`{sheet: {spreadsheet: a, tab: a, row: {a: 1, "A ": 2}}}`):                  `the header "A " is taken`,
		do(`{http: {endpoint: "https://shop.example"}}`):                               "do[0].http.endpoint: must be the NAME",
		do(`{http: {endpoint: a, path: "//shop.example/"}}`):                           "do[0].http.path:",
		do(`{http: {endpoint: a, path: "http://127.0.0.1/b"}}`):                        "do[0].http.path:",
		do(`{http: {endpoint: a, path: "/a#b"}}`):                                      "do[0].http.path:",
		do(`{http: {endpoint: a, path: "/100%"}}`):                                     "do[0].http.path:",
		do(`{http: {endpoint: a, method: TRACE}}`):                                     "do[0].http.method:",
		do(`{http: {endpoint: a, path: "@shop.example"}}`):                             "do[0].http.path:",
		do(`{http: {endpoint: a, path: "/a/%2e%2e/b"}}`):                               "do[0].http.path:",
		do(`{http: {endpoint: a, body: 1e-99999}}`):                                    "too large a number",
		do(`{http: {endpoint: a, headers: {a: b}}}`):                                   `do[0].http: unknown field "headers"`,
		do(`{http: {endpoint: a, body: [[[[[[[[[[[[1]]]]]]]]]]]]}}`):                   "nested deeper",
	} {
		_, err := language.ParseYAML([]byte("name: a\n" + text))
		if fault.Code(err) != "invalid_rule" || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestJSONThatIsNoRuleIsRefused(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		``:                                "cannot be read as JSON",
		`{} {}`:                           "more follows",
		`[]`:                              "expected an object",
		`{"name":"b"}`:                    `name: is "b", but the rule is being saved as "a"`,
		"{\"if\":\"\xff\"}":               "not UTF-8",
		strings.Repeat("[", 100_000):      "nested too deeply",
		strings.Repeat(" ", rule.MaxFile): "larger than the limit",
	} {
		if _, err := language.ParseJSON([]byte(body), "a"); fault.Code(err) != "invalid_rule" || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", body, err, want)
		}
	}
}

func FuzzRule(f *testing.F) {
	f.Add(everyAction, hostile)
	f.Add(`{name: a, when: order.paid, do: [{http: {endpoint: a, path: "/{{ order.title }}/b?c={{ order.title }}"}}]}`, "..")
	f.Add(`{name: a, when: order.paid, do: [{telegram: {text: "{{ join(map(split(order.title, ''), upper(#))) }}"}}]}`, "{{")
	f.Fuzz(func(t *testing.T, file, title string) {
		rules, err := language.ParseYAML([]byte(file))
		if err != nil {
			if fault.Code(err) != "invalid_rule" {
				t.Fatalf("an uncoded error: %v", err)
			}
			return
		}
		exported, err := rule.YAML(rules...)
		if err != nil {
			t.Fatal(err)
		}
		again, err := language.ParseYAML(exported)
		if err != nil || !reflect.DeepEqual(again, rules) {
			t.Fatalf("the export reads differently: %v\n%s", err, exported)
		}
		for _, r := range rules {
			program, err := language.Compile(r)
			if err != nil {
				t.Fatal(err)
			}
			data := paidOrder()
			data.Order.Title = title
			for _, step := range resultOf(program, data).Steps {
				if encoded, err := json.Marshal(step.Action); err != nil || json.Unmarshal(encoded, &rule.Action{}) != nil {
					t.Fatalf("a step cannot be stored: %s, %v", encoded, err)
				}
			}
		}
	})
}

func TestAFaultInATextHasACauseForThePage(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"{{ order.code }": "template_braces", "{{ }}": "template_braces", "{{ order.ma }}": "template_blank", "{{ payment.amount }}": "template_blank",
	} {
		_, err := language.ParseJSON([]byte(`{"when":"order.paid","do":[{"telegram":{"text":"`+text+`"}}]}`), "a")
		if cause.Code(err) != want || fault.Code(err) != rule.CodeInvalid || !strings.HasPrefix(err.Error(), "do[0].telegram.text: ") {
			t.Errorf("%s gave %q: %v", text, cause.Code(err), err)
		}
	}
}
