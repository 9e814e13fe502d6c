package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
)

const ruleOA, ruleBook = "2000000000000000002", "1AbCdEfGhIjKlMnOpQrStUvWxYz"

// ruleShop is a shop with every destination, and the templates 412345 and 412346.
type ruleShop struct {
	*rig.Rig
	t      *testing.T
	app    *app.App
	zalo   *standin.ZaloBusiness
	sheets *standin.Sheets
	crm    *endpointLog
	count  int64
}

// endpointLog is an endpoint that keeps each request as "METHOD /path body".
type endpointLog struct {
	mu     sync.Mutex
	calls  []string
	status int
	react  func()
}

func (e *endpointLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.calls = append(e.calls, r.Method+" "+r.RequestURI+" "+string(body))
	if e.react != nil {
		e.react()
	}
	w.WriteHeader(e.status)
}

func (e *endpointLog) answer(status int, react func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status, e.react = status, react
}

func (e *endpointLog) all() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.calls)
}

// prepareRuleShop starts nothing, so that its settings can still be changed.
func prepareRuleShop(t *testing.T) *ruleShop {
	t.Helper()
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	s := &ruleShop{Rig: r, t: t, zalo: r.AddZaloBusiness(), sheets: r.AddSheets(), crm: &endpointLog{status: http.StatusOK}}
	crm := httptest.NewServer(s.crm)
	t.Cleanup(crm.Close)
	r.Settings["TINGTING_ENDPOINT_CRM_URL"], r.Settings["TINGTING_LANGUAGE"] = crm.URL+"/api", "en"
	delete(r.Settings, "TINGTING_FORWARD_URL")
	delete(r.Settings, "TINGTING_FORWARD_SECRET")
	s.sheets.Create(ruleBook, "Sheet1")
	for _, id := range []string{"412345", "412346"} {
		s.zalo.AddTemplate(id, standin.ZaloParameter{Name: "name", Type: "STRING", MaxLength: 60}, standin.ZaloParameter{Name: "amount", Type: "NUMBER", MaxLength: 12})
	}
	s.app = r.App(t, app.Host{})
	if _, err := s.app.Tokens.Import(t.Context(), ruleOA, r.Zalo.Mint(ruleOA).Refresh); err != nil {
		t.Fatal(err)
	}
	return s
}

func newRuleShop(t *testing.T, rules ...string) *ruleShop {
	t.Helper()
	s := prepareRuleShop(t)
	s.app = s.Start(t)
	s.put(rules...)
	return s
}

const (
	zaloOwed = `zalo: {template: 412345, data: {name: "{{ order.customer.name }}", amount: "{{ order.owed }}"}}`
	reminder = `{name: remind, when: order.due, before: 24h, if: "order.owed > 0", do: [{` + zaloOwed + `}]}`
	receipt  = `{name: receipt, when: order.deposited, do: [{zalo: {template: 412346, data: {name: "{{ order.customer.name }}", amount: "{{ transaction.share }}"}}}]}`
	mirror   = `{name: mirror, when: [order.created, order.updated], do: [{sheet: {spreadsheet: ` + ruleBook + `, tab: Orders, key: Code, row: {Code: "{{ order.code }}", Paid: "{{ order.paid }}"}}}]}`
	payments = `{name: payments, when: transaction.received, do: [{sheet: {spreadsheet: ` + ruleBook + `, tab: Payments, row: {Memo: "{{ transaction.memo }}", Amount: "{{ transaction.amount }}"}}}]}`
)

// put saves rules, given as YAML, through the API.
func (s *ruleShop) put(rules ...string) {
	s.t.Helper()
	for _, text := range rules {
		parsed, err := rule.ParseYAML([]byte(text))
		if err != nil {
			s.t.Fatal(err)
		}
		for _, one := range parsed {
			body, _ := json.Marshal(one)
			if reply := s.Call(s.t, http.MethodPut, "/v1/rules/"+one.Name, string(body)); reply.Status/100 != 2 {
				s.t.Fatalf("%s: %s", one.Name, reply.Body)
			}
		}
	}
}

func inDays(days int) string { return time.Now().AddDate(0, 0, days).Format(time.RFC3339) }

// book makes an order of 1,500,000 with a deposit of 500,000 and a phone of its own, due in a week.
func (s *ruleShop) book() ledger.Order {
	s.t.Helper()
	s.count++
	return s.NewOrder(s.t, fmt.Sprintf(`{"reference":"r%d","amount":1500000,"deposit":500000,"due_at":%q,"customer":{"name":"Lan","phone":"09%08d"}}`, s.count, inDays(7), s.count))
}

func (s *ruleShop) pay(memo string, amount int64) {
	s.count++
	s.Pay(s.t, standin.Payment{ID: s.count, Amount: amount, Memo: memo, At: time.Now()})
}

func (s *ruleShop) ok(method, path, body string) {
	s.t.Helper()
	if reply := s.Call(s.t, method, path, body); reply.Status/100 != 2 {
		s.t.Fatalf("%s %s: %s", method, path, reply.Body)
	}
}

func (s *ruleShop) refused(path, body, code string) {
	s.t.Helper()
	if reply := s.Call(s.t, http.MethodPost, path, body); !strings.Contains(string(reply.Body), `"`+code+`"`) {
		s.t.Errorf("%s %s gave %d %s, want %s", path, body, reply.Status, reply.Body, code)
	}
}

// rest waits until all is done that is due, and that is not in one of these lanes.
func (s *ruleShop) rest(except ...string) {
	s.t.Helper()
	pgtest.Eventually(s.t, "nothing is due", func() bool {
		return s.PG.Int(s.t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL AND run_at <= clock_timestamp() AND lane <> ALL ($1::text[])`, append(except, "")) == 0
	})
}

// timersEnd lets the moment of every waiting run come.
func (s *ruleShop) timersEnd() {
	s.PG.Exec(s.t, `UPDATE tingting.task_queue SET run_at = now() WHERE kind = 'rule.start' AND status = 'pending'`)
	s.app.WakeDrainer(s.t.Context())
}

// runs returns runs, oldest first.
func (s *ruleShop) runs(query string) []automation.Run {
	s.t.Helper()
	runs := rig.Decode[struct{ Runs []automation.Run }](s.t, s.Call(s.t, http.MethodGet, "/v1/runs?limit=1000&"+query, ""), http.StatusOK).Runs
	slices.Reverse(runs)
	return runs
}

// expect checks runs, each as the start of "status: reason".
func (s *ruleShop) expect(query string, want ...string) []automation.Run {
	s.t.Helper()
	runs := s.runs(query)
	var got []string
	for _, run := range runs {
		got = append(got, string(run.Status)+": "+run.Reason)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		s.t.Fatalf("the runs of %s are %q, want %q", query, got, want)
	}
	return runs
}

// expectZalo checks the amounts of the messages that Zalo took, in any order.
func (s *ruleShop) expectZalo(amounts ...string) {
	s.t.Helper()
	var got []string
	for _, m := range s.zalo.Sent() {
		got = append(got, m.Data["amount"])
	}
	if slices.Sort(got); !slices.Equal(got, amounts) {
		s.t.Errorf("Zalo took the amounts %q, want %q", got, amounts)
	}
}

func (s *ruleShop) problems() (keys []string) {
	s.t.Helper()
	status, err := s.app.Alerts.Status(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	for _, p := range status.Problems {
		keys = append(keys, p.Key)
	}
	return keys
}

func retryPath(run automation.Run) string { return fmt.Sprintf("/v1/runs/%d/retry", run.ID) }
