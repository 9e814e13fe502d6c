// Package ruletest gives a test a running shop with every destination of a rule, and a clock to turn.
package ruletest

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
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

// The shop's Official Account, and its spreadsheet.
const (
	OA          = "2000000000000000002"
	Spreadsheet = "1AbCdEfGhIjKlMnOpQrStUvWxYz"
)

// Language reads rules without a shop.
var Language = (&app.App{Settings: &config.Settings{}}).Actions().Language()

// Shop is a shop with every destination, and the templates 412345 and 412346.
type Shop struct {
	*rig.Rig
	T        *testing.T
	Live     *app.App
	Business *standin.ZaloBusiness
	Sheets   *standin.Sheets
	CRM      *Endpoint
	clock    *pgtest.Database
	Count    int64
}

// Endpoint is an endpoint that keeps each request as "METHOD /path body".
type Endpoint struct {
	mu     sync.Mutex
	calls  []string
	status int
	react  func()
}

func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.calls = append(e.calls, r.Method+" "+r.RequestURI+" "+string(body))
	if e.react != nil {
		e.react()
	}
	w.WriteHeader(e.status)
}

// Answer sets the status of what follows, and what else a call causes.
func (e *Endpoint) Answer(status int, react func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status, e.react = status, react
}

// Calls returns them all, oldest first.
func (e *Endpoint) Calls() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.calls)
}

// Prepare starts nothing, so that its settings can still be changed.
func Prepare(t *testing.T) *Shop {
	t.Helper()
	t.Parallel()
	return PrepareOn(t, pgtest.New(t))
}

// PrepareOn is Prepare on a database that may have data.
func PrepareOn(t *testing.T, pg *pgtest.Database) *Shop {
	t.Helper()
	r := rig.New(t, pg)
	s := &Shop{Rig: r, T: t, clock: r.PG.Superuser(t), Business: r.AddZaloBusiness(), Sheets: r.AddSheets(), CRM: &Endpoint{status: http.StatusOK}}
	crm := httptest.NewServer(s.CRM)
	t.Cleanup(crm.Close)
	r.Settings["TINGTING_ENDPOINT_CRM_URL"], r.Settings["TINGTING_LANGUAGE"] = crm.URL+"/api", "en"
	delete(r.Settings, "TINGTING_FORWARD_URL")
	delete(r.Settings, "TINGTING_FORWARD_SECRET")
	s.Sheets.Create(Spreadsheet, "Sheet1")
	for _, id := range []string{"412345", "412346"} {
		s.Business.AddTemplate(id, standin.ZaloParameter{Name: "name", Type: "STRING", MaxLength: 60}, standin.ZaloParameter{Name: "amount", Type: "NUMBER", MaxLength: 12})
	}
	s.Live = r.App(t, app.Host{})
	if _, err := s.Live.Tokens.Import(t.Context(), OA, r.Zalo.Mint(OA).Refresh); err != nil {
		t.Fatal(err)
	}
	return s
}

// New is Prepare, started and with these rules.
func New(t *testing.T, rules ...string) *Shop {
	t.Helper()
	s := Prepare(t)
	s.Live = s.Start(t)
	s.Put(rules...)
	return s
}

// The usual rules.
const (
	ZaloOwed = `zalo: {template: 412345, data: {name: "{{ order.customer.name }}", amount: "{{ order.owed }}"}}`
	Reminder = `{name: remind, when: order.due, before: 24h, if: "order.owed > 0", do: [{` + ZaloOwed + `}]}`
	Receipt  = `{name: receipt, when: order.payment_received, do: [{zalo: {template: 412346, data: {name: "{{ order.customer.name }}", amount: "{{ transaction.share }}"}}}]}`
	Cancel   = `{name: cancel, when: order.created, after: 48h, if: "order.status == 'pending'", do: [cancel_order]}`
	Mirror   = `{name: mirror, when: [order.created, order.updated], do: [{sheet: {spreadsheet: ` + Spreadsheet + `, tab: Orders, key: Code, row: {Code: "{{ order.code }}", Paid: "{{ order.paid }}"}}}]}`
	Payments = `{name: payments, when: transaction.received, do: [{sheet: {spreadsheet: ` + Spreadsheet + `, tab: Payments, row: {Memo: "{{ transaction.memo }}", Amount: "{{ transaction.amount }}"}}}]}`
)

// Put saves rules, given as YAML, through the API.
func (s *Shop) Put(texts ...string) {
	s.T.Helper()
	for _, text := range texts {
		parsed, err := Language.ParseYAML([]byte(text))
		if err != nil {
			s.T.Fatal(err)
		}
		for _, one := range parsed {
			body, _ := json.Marshal(one)
			if reply := s.Call(s.T, http.MethodPut, "/v1/rules/"+one.Name, string(body)); reply.Status/100 != 2 {
				s.T.Fatalf("%s: %s", one.Name, reply.Body)
			}
		}
	}
}

// InDays is a time from now, as the API takes it.
func InDays(days int) string { return time.Now().AddDate(0, 0, days).Format(time.RFC3339) }

// Book makes an order of 1,500,000 with a deposit of 500,000 and a phone of its own, due in a week.
func (s *Shop) Book() ledger.Order {
	s.T.Helper()
	s.Count++
	return s.NewOrder(s.T, fmt.Sprintf(`{"reference":"r%d","amount":1500000,"deposit":500000,"due_at":%q,"customer":{"name":"Lan","phone":"09%08d"}}`, s.Count, InDays(7), s.Count))
}

// Payment is a new transfer, of which nobody has been told.
func (s *Shop) Payment(memo string, amount int64) standin.Payment {
	s.Count++
	return standin.Payment{ID: s.Count, Amount: amount, Memo: memo, At: time.Now()}
}

// Rules are those of the running shop.
func (s *Shop) Rules() rulebook.Book {
	s.T.Helper()
	rules, err := s.Live.Rules()
	if err != nil {
		s.T.Fatal(err)
	}
	return rules
}

// Off is a rule that is turned off.
func Off(rule string) string { return strings.Replace(rule, "{", "{enabled: false, ", 1) }

// MoveDue changes an order's due time.
func (s *Shop) MoveDue(order ledger.Order, due string) {
	s.T.Helper()
	s.OK(http.MethodPatch, "/v1/orders/"+order.Code, fmt.Sprintf(`{"due_at":%q}`, due))
	s.Rest()
}

// Receive delivers a new transfer by webhook.
func (s *Shop) Receive(memo string, amount int64) {
	s.T.Helper()
	s.Pay(s.T, s.Payment(memo, amount))
}

// OK makes a call that must succeed.
func (s *Shop) OK(method, path, body string) {
	s.T.Helper()
	if reply := s.Call(s.T, method, path, body); reply.Status/100 != 2 {
		s.T.Fatalf("%s %s: %s", method, path, reply.Body)
	}
}

// Refused makes a POST that must be refused with this code.
func (s *Shop) Refused(path, body, code string) {
	s.T.Helper()
	if reply := s.Call(s.T, http.MethodPost, path, body); !strings.Contains(string(reply.Body), `"`+code+`"`) {
		s.T.Errorf("%s %s gave %d %s, want %s", path, body, reply.Status, reply.Body, code)
	}
}

// Rest waits until all is done that is due, and that is not in one of these lanes or in a blocked one.
func (s *Shop) Rest(except ...string) {
	s.T.Helper()
	pgtest.Eventually(s.T, "nothing is due", func() bool {
		return s.PG.Int(s.T, `
			WITH unpaced AS (UPDATE tingting.telegram_chats SET sent_at = '{}' WHERE sent_at <> '{}') -- so that no notice waits for company
			SELECT count(*) FROM tingting.task_queue t WHERE finished_at IS NULL AND lane <> ALL ($1::text[])
			AND run_at <= clock_timestamp() + CASE kind WHEN 'rule.look' THEN interval '300 ms' ELSE '0' END -- a second look at what was held for a moment
			AND NOT (status = 'pending' AND EXISTS (SELECT FROM tingting.task_lanes l WHERE l.kind = t.lane AND problem <> '' AND owner IS NULL AND closed_until > now()))`, append(except, "")) == 0
	})
}

// Runs returns runs, oldest first.
func (s *Shop) Runs(query string) []run.Run {
	s.T.Helper()
	runs := rig.Decode[struct{ Runs []run.Run }](s.T, s.Call(s.T, http.MethodGet, "/v1/runs?limit=1000&"+query, ""), http.StatusOK).Runs
	slices.Reverse(runs)
	return runs
}

// Expect checks runs, each as the start of "status: reason". A held run has no reason for the moment
// in which its lane is tried again, so it looks more than once.
func (s *Shop) Expect(query string, want ...string) (runs []run.Run) {
	s.T.Helper()
	var got []string
	pgtest.Eventually(s.T, fmt.Sprintf("the runs of %s are %q", query, want), func() bool {
		runs, got = s.Runs(query), nil
		for _, one := range runs {
			got = append(got, string(one.Status)+": "+one.Reason)
		}
		return slices.EqualFunc(got, want, strings.HasPrefix) || !slices.Contains(got, "waiting: ")
	})
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		s.T.Fatalf("the runs of %s are %q, want %q", query, got, want)
	}
	return runs
}

// ExpectZalo checks the amounts of the messages that Zalo took, in any order.
func (s *Shop) ExpectZalo(amounts ...string) {
	s.T.Helper()
	var got []string
	for _, m := range s.Business.Sent() {
		got = append(got, m.Data["amount"])
	}
	if slices.Sort(got); !slices.Equal(got, amounts) {
		s.T.Errorf("Zalo took the amounts %q, want %q", got, amounts)
	}
}

// Problems returns the keys of the open alerts.
func (s *Shop) Problems() (keys []string) {
	s.T.Helper()
	status, err := s.Live.Alerts.Status(s.T.Context())
	if err != nil {
		s.T.Fatal(err)
	}
	for _, p := range status.Problems {
		keys = append(keys, p.Key)
	}
	return keys
}

// RetryPath is the route that retries a run.
func RetryPath(one run.Run) string { return fmt.Sprintf("/v1/runs/%d/retry", one.ID) }
