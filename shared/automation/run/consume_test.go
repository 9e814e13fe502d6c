package run_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestARuleRunsOnceForEachEventAfterItIsTurnedOn(t *testing.T) {
	s := ruletest.New(t)
	early, order, noPhone := s.Book(), s.Book(), s.NewOrder(t, `{"reference":"x","amount":1500000,"deposit":500000}`)
	s.Receive(early.Code, 500_000)
	s.Rest()
	s.Put(ruletest.Receipt, ruletest.Receipt)
	for range 3 {
		s.Pay(t, standin.Payment{ID: 99, Amount: 600_000, Memo: order.Code})
	}
	s.Rest()
	s.Receive(noPhone.Code, 500_000)
	s.Rest()
	one := s.Expect("rule=receipt", "done", "skipped: the customer has no phone")[0]
	s.ExpectZalo("600000")
	if a := one.Actions[0]; a.Answer != "msg_id zbs1" || a.Sent.Text("phone") != order.Customer.Phone || *one.OrderCode != order.Code {
		t.Errorf("the run is %+v", one)
	}

	s.Refused(ruletest.RetryPath(one), "", "wrong_state")
	s.OK(http.MethodPatch, "/v1/orders/"+noPhone.Code, `{"customer":{"name":"Mai","phone":"0911111111"}}`)
	s.OK(http.MethodPost, ruletest.RetryPath(s.Expect("status=skipped&order_code="+strings.ToLower(noPhone.Code), "skipped")[0]), "")
	s.Rest()
	s.ExpectZalo("500000", "600000")
}

func TestHostileTextStaysTextInEveryDestination(t *testing.T) {
	const name = `=1+1 "a" {{ order.amount }} <b>../x`
	s := ruletest.New(t, `
name: all
when: order.deposited
do:
  - telegram: {text: "[{{ order.customer.name }}] [{{ transaction.memo }}]"}
  - `+ruletest.ZaloOwed+`
  - sheet: {spreadsheet: `+ruletest.Spreadsheet+`, tab: Sheet1, row: {Name: "{{ order.customer.name }}", Memo: "{{ transaction.memo }}"}}
  - http: {endpoint: crm, path: "/guests/{{ order.customer.name }}", body: {name: "{{ order.customer.name }}", owed: "{{ order.owed }}"}}`)
	order := s.NewOrder(t, fmt.Sprintf(`{"reference":"x","amount":9000,"deposit":2000,"customer":{"name":%q,"phone":"0911111111"}}`, name))
	s.Receive("=HYPERLINK(1)\n"+order.Code, 2000)
	s.Rest()
	s.Expect("", "done")

	if want := "[" + name + "] [=HYPERLINK(1) " + order.Code + "]"; !strings.Contains(s.Telegram.Transcript(), want) {
		t.Errorf("Telegram got %s", s.Telegram.Transcript())
	}
	if row := s.Sheets.Rows(ruletest.Spreadsheet, "Sheet1")[1]; row[0] != name || !strings.HasPrefix(row[1], "=HYPERLINK(1)") || s.Business.Sent()[0].Data["name"] != name {
		t.Errorf("the sheet got %q, and Zalo %v", row, s.Business.Sent())
	}
	var body struct {
		Name string
		Owed int
	}
	sent, below := strings.CutPrefix(s.CRM.Calls()[0], "POST /api/guests/"+url.PathEscape(name)+" ")
	if !below || json.Unmarshal([]byte(sent), &body) != nil || body.Name != name || body.Owed != 7000 {
		t.Errorf("the endpoint got %s", s.CRM.Calls())
	}
}

func TestASlowOrBrokenRuleFailsAloneAndRaisesOneAlert(t *testing.T) {
	const say = `do: [{telegram: {text: "{{ len(event.data.list) }} left"}}]`
	s := ruletest.New(t,
		`{name: a-slow, when: custom.stock, if: "all(event.data.list, all(event.data.list, all(event.data.list, true)))", `+say+`}`,
		`{name: b-broken, when: custom.stock, if: "event.data.none > 1", `+say+`}`,
		`{name: c-refused, when: custom.stock, do: [{http: {endpoint: crm}}, {telegram: {text: once}}]}`,
		`{name: d-good, when: custom.stock, `+say+`}`)
	s.CRM.Answer(http.StatusBadRequest, nil)
	s.OK(http.MethodPost, "/v1/events", `{"type":"custom.stock","data":{"list":[`+strings.Repeat("1,", 49)+`1]}}`)
	s.Rest()
	runs := s.Expect("", "failed: the rule could not be worked out; correct it, then retry (if: the rule did too much work", "failed: the rule could not", "failed: the endpoint did not take it (the endpoint crm answered 400", "done")
	s.Expect("status=failed", "failed", "failed", "failed")
	if got := s.Problems(); !slices.Equal(got, []string{"runs"}) {
		t.Errorf("the alerts are %v", got)
	}

	s.CRM.Answer(http.StatusOK, nil)
	s.Put(`{name: b-broken, when: custom.stock, ` + say + `}`)
	s.OK(http.MethodPost, fmt.Sprintf("/v1/runs/%d/dismiss", runs[0].ID), "")
	s.OK(http.MethodPost, ruletest.RetryPath(runs[1]), "")
	s.OK(http.MethodPost, ruletest.RetryPath(runs[2]), "")
	s.Rest()
	s.Expect("", "failed", "done", "done", "done")
	if told := s.Telegram.Transcript(); s.Problems() != nil || strings.Count(told, "once") != 1 || strings.Count(told, "50 left") != 2 {
		t.Errorf("the alerts are %v, and Telegram got %s", s.Problems(), told)
	}
}

func TestATransactionsRuleSeesItsOrderEvenIfThatDidNotChange(t *testing.T) {
	s := ruletest.New(t, `{name: a, when: transaction.updated, if: "transaction.label == 'private'", do: [{telegram: {text: "Rest of {{ order.code }}: {{ transaction.share }}"}}]}`)
	order := s.Book()
	s.Pay(t, standin.Payment{ID: 1, Amount: 700_000, Memo: "khong ma"})
	s.Rest()
	s.OK(http.MethodPost, "/v1/transactions/1/assign", `{"allocations":[{"order_code":"`+order.Code+`","amount":500000}]}`)
	s.Rest()
	s.OK(http.MethodPost, "/v1/transactions/1/label", `{"label":"private"}`)
	s.Rest()
	if want := "Rest of " + order.Code + ": 500000"; !strings.Contains(s.Telegram.Transcript(), want) {
		t.Errorf("Telegram got %s", s.Telegram.Transcript())
	}
}

var payers = flag.Int("payers", 27, "how many orders are paid, five times each, in the rush: 27 is past one batch of calls")

func TestARushOfPaymentsTakesFewCallsToSheetsAndPassesADeadEndpoint(t *testing.T) {
	payments, sheet := 5**payers, "sheet:"+ruletest.Spreadsheet
	s := ruletest.Prepare(t)
	silence := make(chan struct{})
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-silence }))
	defer dead.Close()
	defer close(silence)
	s.Settings["TINGTING_ENDPOINT_DEAD_URL"] = dead.URL
	s.Settings["TINGTING_ZALO_DAILY_LIMIT"] = strconv.Itoa(payments)
	s.Live = s.Start(t)
	var orders []ledger.Order
	for range *payers {
		orders = append(orders, s.Book())
	}
	s.Rest()
	s.Put(ruletest.Payments, ruletest.Mirror, ruletest.Receipt,
		`{name: dead, when: transaction.received, do: [{http: {endpoint: dead}}]}`,
		`{name: alive, when: transaction.received, do: [{http: {endpoint: crm, body: "{{ transaction.id }}"}}]}`)

	// The rows gather as they do in a rush, however slowly this machine takes the payments.
	s.PG.Exec(t, `INSERT INTO tingting.task_lanes (kind, cause, closed_until) VALUES ($1, 'a rush', now() + interval '1 hour')`, sheet)
	var paying sync.WaitGroup
	for first := range 5 {
		paying.Go(func() {
			for i, order := range orders {
				s.Pay(t, standin.Payment{ID: int64(1000 + 5*i + first), Amount: int64(250_000 + first), Memo: order.Code})
			}
		})
	}
	paying.Wait()
	s.Rest("endpoint:dead", "telegram.send", sheet)
	s.PG.Exec(t, `UPDATE tingting.task_queue SET created_at = created_at - interval '1 minute' WHERE lane = $1`, sheet)
	s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now() WHERE kind = $1`, sheet)
	s.Live.WakeDrainer(t.Context())
	s.Rest("endpoint:dead", "telegram.send")

	mirrored := s.Sheets.Rows(ruletest.Spreadsheet, "Orders")
	if rows := s.Sheets.Rows(ruletest.Spreadsheet, "Payments"); len(rows) != 1+payments || len(mirrored) != 1+len(orders) || len(s.CRM.Calls()) != payments {
		t.Errorf("%d payment rows, %d order rows, %d calls to the live endpoint", len(rows), len(mirrored), len(s.CRM.Calls()))
	}
	if receipts := len(s.Business.Sent()); receipts != payments {
		t.Errorf("%d receipts", receipts)
	}
	if i := slices.IndexFunc(mirrored[1:], func(row []string) bool { return row[1] != "1250010" }); i >= 0 {
		t.Errorf("the mirror holds %v", mirrored[i+1])
	}
	if calls := s.Sheets.Requests(); calls > 20 {
		t.Errorf("%d calls to Sheets", calls)
	}
	if waiting := len(s.Runs("rule=dead&status=waiting")); waiting != min(payments, 1000) {
		t.Errorf("%d calls to the dead endpoint are kept; the others: %q", waiting, s.PG.Strings(t, `
			SELECT DISTINCT concat_ws(' ', state, r.detail, status, a.detail) FROM tingting.runs r LEFT JOIN tingting.run_actions a ON run_id = id
			WHERE rule = 'dead' AND status IS DISTINCT FROM 'waiting'`))
	}
}
