package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/web/api"
)

// description is the served OpenAPI document, and the product that it must fit.
type description struct {
	*rig.Rig
	t        *testing.T
	routes   map[string]*routers.Route // by "METHOD /path/{name}"
	answered map[string]bool           // each route and status seen, such as "GET /healthz 200"
}

func newDescription(t *testing.T) *description {
	d := &description{Rig: rig.New(t, pgtest.New(t)), t: t, routes: map[string]*routers.Route{}, answered: map[string]bool{}}
	d.Start(t)
	doc, err := openapi3.NewLoader().LoadFromData(d.CallWith(t, "", http.MethodGet, "/openapi.yaml", "").Body)
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			d.routes[method+" "+path] = &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: operation}
			for _, response := range operation.Responses.Map() {
				if body := response.Value.Content.Get("application/json"); body != nil {
					allowNoOtherFields(body.Schema.Value)
				}
			}
		}
	}
	return d
}

// allowNoOtherFields makes a field that is sent but not described an error.
func allowNoOtherFields(schema *openapi3.Schema) {
	for _, property := range schema.Properties {
		schema.WithoutAdditionalProperties()
		allowNoOtherFields(property.Value)
	}
	for _, choice := range schema.OneOf {
		allowNoOtherFields(choice.Value)
	}
	if schema.Items != nil {
		allowNoOtherFields(schema.Items.Value)
	}
}

// request is a call of a route with its key and the description's own examples.
func (d *description) request(pattern, parameter string) *http.Request {
	route := d.routes[pattern]
	path, query, body := route.Path, url.Values{}, []byte(nil)
	if before, rest, ok := strings.Cut(path, "{"); ok {
		_, after, _ := strings.Cut(rest, "}")
		path = before + parameter + strings.NewReplacer("{path}", "v2.0/oa/getoa", "{name}", "hoc-phi").Replace(after)
	}
	for _, p := range route.Operation.Parameters {
		if p.Value.Example != nil {
			query.Set(p.Value.Name, fmt.Sprint(p.Value.Example))
		}
	}
	if described := route.Operation.RequestBody; described != nil {
		body, _ = json.Marshal(described.Value.Content.Get("application/json").Example)
	}
	request, _ := http.NewRequestWithContext(d.t.Context(), route.Method, d.URL+path+"?"+query.Encode(), bytes.NewReader(body))
	key := d.Settings["TINGTING_API_KEY"]
	if s := route.Operation.Security; s != nil && len(*s) > 0 && (*s)[0]["zaloReadKey"] != nil {
		key = d.Settings["TINGTING_ZALO_READ_KEY"]
	}
	request.Header.Set("Authorization", "Bearer "+key)
	return request
}

// expect sends a request, and holds the reply to the route's description.
func (d *description) expect(pattern string, request *http.Request, status int) {
	d.t.Helper()
	reply, err := outbound.Do(http.DefaultClient, request, 1<<20)
	if err == nil {
		err = openapi3filter.ValidateResponse(d.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: d.routes[pattern]},
			Status:                 reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		})
	}
	if err != nil || reply.Status != status {
		d.t.Errorf("%s %s: want %d, got %d %.300s\n%v", request.Method, request.URL, status, reply.Status, reply.Body, err)
	}
	var refusal struct{ Error struct{ Code string } }
	if json.Unmarshal(reply.Body, &refusal) == nil && refusal.Error.Code != "" {
		listed := d.routes[pattern].Spec.Components.Schemas["Error"].Value.Properties["error"].Value.Properties["code"].Value.Description
		if code := refusal.Error.Code; !strings.HasPrefix(code, "invalid_") && !strings.Contains(listed, "`"+code+"`") {
			d.t.Errorf("%s gave the code %s, which is not listed", pattern, code)
		}
	}
	d.answered[fmt.Sprint(pattern, " ", reply.Status)] = true
}

// call expects a status of a route's example, or of another body.
func (d *description) call(pattern, parameter string, status int, body ...string) {
	d.t.Helper()
	request := d.request(pattern, parameter)
	for _, other := range body {
		request.Body, request.ContentLength, request.GetBody = io.NopCloser(strings.NewReader(other)), int64(len(other)), nil
	}
	d.expect(pattern, request, status)
}

func TestOpenAPIListsTheRealRoutesAndWhichNeedAKey(t *testing.T) {
	t.Parallel()
	d := newDescription(t)
	routes := api.New(api.Options{})
	routes.AddRules(rulebook.Book{})
	var served []string
	for _, pattern := range routes.Patterns() {
		served = append(served, strings.Replace(pattern, "...}", "}", 1))
	}
	for _, sender := range []string{"sepay", "casso", "payos", "telegram", "woocommerce", "zalo-bot", "in/{name}"} {
		served = append(served, "POST /webhooks/"+sender)
	}
	if slices.Sort(served); !slices.Equal(served, slices.Sorted(maps.Keys(d.routes))) {
		t.Errorf("served %q\ndescribed %q", served, slices.Sorted(maps.Keys(d.routes)))
	}
	for pattern, route := range d.routes {
		status := http.StatusUnauthorized
		if route.Operation.Responses.Status(status) == nil {
			status = http.StatusOK
		}
		if request := d.request(pattern, "1"); route.Operation.Responses.Len() > 1 || route.Operation.Responses.Default() == nil {
			request.Header.Del("Authorization")
			d.expect(pattern, request, status)
		}
	}
}

func TestOpenAPIFitsTheRealReplies(t *testing.T) {
	t.Parallel()
	d := newDescription(t)
	d.call("GET /healthz", "", 200)
	d.call("GET /openapi.yaml", "", 200)

	d.call("POST /v1/orders", "", 201)
	d.call("POST /v1/orders", "", 200)
	d.call("POST /v1/orders", "", 409, `{"reference":"web-1042","amount":1}`)
	d.call("POST /v1/orders", "", 400, `{"amount":1}`)
	d.call("POST /v1/orders", "", 201, `{"reference":"own code","amount":900000,"code":"DH1042"}`)
	d.NewOrder(t, `{"reference":"another","amount":900000,"code":"DH2000"}`)

	for i, gateway := range []string{"sepay", "casso", "payos"} {
		payment := standin.Payment{ID: int64(i + 1), Amount: int64(i+1) * 1000, Memo: "coc DH1042"}
		call := []standin.Webhook{d.SePay.Webhook(payment), d.Casso.WebhookV2(payment), d.PayOS.Webhook(1, payment)}[i]
		request, err := call.Request(t.Context(), d.URL+"/webhooks/"+gateway)
		if err != nil {
			t.Fatal(err)
		}
		d.expect("POST /webhooks/"+gateway, request, 200)
	}
	d.Settle(t)
	d.call("GET /v1/transactions/{id}", "1", 200)
	d.call("GET /v1/transactions/{id}", "99", 404)
	d.call("POST /v1/transactions/{id}/assign", "1", 200, `{"order_code":"DH2000"}`)
	d.call("POST /v1/transactions/{id}/assign", "1", 200, `{"allocations":[{"order_code":"DH2000","amount":400,"fee":30},{"order_code":"DH1042","amount":100}]}`)
	d.call("GET /v1/transactions/{id}", "1", 200)
	d.call("POST /v1/transactions/{id}/unassign", "1", 409, `{"version":1}`)
	d.call("POST /v1/transactions/{id}/unassign", "1", 200)
	d.call("POST /v1/transactions/{id}/label", "1", 200)
	d.call("POST /v1/transactions/{id}/assign", "1", 200)
	d.call("POST /v1/transactions/{id}/ignore", "2", 400, `{"reason":"a typo"}`)
	d.call("POST /v1/transactions/{id}/ignore", "2", 200)
	d.call("POST /v1/transactions/label", "", 200)
	d.call("POST /v1/transactions/label", "", 409, `{"label":"private","transactions":[{"id":2},{"id":3,"version":1}]}`)
	d.call("POST /v1/transactions/{id}/undo", "2", 200)
	totals := d.request("GET /v1/transactions", "")
	totals.URL.RawQuery = "direction=in"
	d.expect("GET /v1/transactions", totals, 200)

	d.call("PATCH /v1/orders/{code}", "DH1042", 200)
	d.call("POST /v1/orders/{code}/entries", "DH1042", 201)
	d.call("POST /v1/orders/{code}/entries", "DH1042", 200)
	d.call("GET /v1/orders/{code}", "DH1042", 200)
	d.call("GET /v1/orders/{code}", "DH9", 404)
	d.pairARefund("DH1042")
	d.call("POST /v1/orders/{code}/cancel", "DH1042", 400, `{"reason":"a typo"}`)
	d.call("POST /v1/orders/{code}/keep", "DH1042", 409)
	for _, act := range []string{"cancel", "keep", "reopen", "undo"} {
		d.call("POST /v1/orders/{code}/"+act, "DH1042", 200)
	}
	d.call("POST /v1/orders/{code}/erase", "DH1042", 200)
	d.call("PATCH /v1/orders/{code}", "DH1042", 409, `{"amount":1}`)
	d.callEvents()
	d.callRules()
	d.callCustomers()
	for _, list := range []string{"GET /v1/transactions", "GET /v1/orders", "GET /v1/customers", "GET /v1/audit", "GET /v1/export", "GET /v1/events", "GET /v1/runs"} {
		d.call(list, "", 200) // with every filter, and so empty
		request := d.request(list, "")
		request.URL.RawQuery = ""
		d.expect(list, request, 200)
		request.URL.RawQuery = "typo=1"
		d.expect(list, request, 400)
	}

	d.call("POST /v1/tasks", "", 201)
	d.call("POST /v1/tasks", "", 200)
	d.call("POST /v1/tasks", "", 413, strings.Repeat(" ", 1<<20+1))
	d.call("POST /v1/wake", "", 202)
	task := d.id(`SELECT max(id) FROM tingting.task_queue WHERE kind = 'telegram.send' AND run_at > now()`)
	d.call("GET /v1/tasks/{id}", task, 200)
	d.PG.Exec(t, `UPDATE tingting.task_queue SET errors = jsonb_build_array(jsonb_build_object('at', now(), 'message', 'no answer')) WHERE id = `+task)
	d.call("POST /v1/tasks/{id}/cancel", task, 200)

	d.call("GET /zalo/callback", "", 400)
	d.call("GET /v1/zalo/{oa_id}/token", "42", 404)
	d.MustRun(t, d.Zalo.Mint("42").Refresh, "zalo", "import", "42")
	d.call("GET /v1/zalo/{oa_id}/token", "42", 200)
	d.call("GET /v1/zalo/{oa_id}/proxy/{path}", "42", 200)
	d.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET access_expires_at = now()`)
	d.call("GET /v1/zalo/{oa_id}/token", "42", 503)

	for pattern, route := range d.routes {
		for status := range route.Operation.Responses.Map() {
			if status[0] == '2' && !d.answered[pattern+" "+status] {
				t.Errorf("no call of %s gave its described %s", pattern, status)
			}
		}
	}
}

func (d *description) id(query string) string {
	return fmt.Sprint(d.PG.Int(d.t, query))
}

func (d *description) pairARefund(code string) {
	d.call("POST /v1/orders/{code}/entries", code, 201, `{"kind":"refund","amount":50000,"idempotency_key":"back"}`)
	d.Pay(d.t, standin.Payment{ID: 9, Amount: -50000, Memo: "hoan tien " + code})
	d.Settle(d.t)
	entry := d.id(`SELECT id FROM tingting.transactions WHERE gateway = 'refund'`)
	d.call("POST /v1/transactions/{id}/pair", d.id(`SELECT id FROM tingting.transactions WHERE related_id = `+entry), 200, `{"entry_id":`+entry+`}`)
}

func (d *description) callCustomers() {
	d.call("POST /v1/customers", "", 201)
	d.call("POST /v1/customers", "", 200)
	d.call("POST /v1/customers", "", 409, `{"reference":"HS018","code":"DH1042"}`)
	d.call("POST /v1/customers", "", 201, `{"reference":"HS018","code":"HS018"}`)
	d.call("POST /v1/orders", "", 201, `{"reference":"books","amount":150000,"customer_code":"HS018"}`)
	d.call("POST /v1/orders", "", 404, `{"reference":"pens","amount":150000,"customer_code":"HS019"}`)
	d.call("PUT /v1/customers/{code}/plans/{name}", "HS018", 200)
	d.call("GET /v1/customers/{code}", "HS018", 200)
	d.call("PATCH /v1/customers/{code}", "HS018", 200)
	d.call("PATCH /v1/customers/{code}", "HS018", 409, `{"name":"Lan","version":1}`)
	d.call("POST /v1/customers/{code}/entries", "HS018", 201)
	d.call("POST /v1/customers/{code}/entries", "HS018", 200)
	d.call("POST /v1/customers/{code}/entries", "HS018", 409, `{"kind":"refund","amount":50001,"idempotency_key":"back"}`)
	d.call("POST /v1/transactions/{id}/assign", "3", 200, `{"customer_code":"HS018"}`)
	d.call("POST /v1/transactions/{id}/assign", "3", 200, `{"customer_code":"HS018","only_rest":true}`)
	d.call("DELETE /v1/customers/{code}/plans/{name}", "HS018", 200)
	d.call("POST /v1/customers/{code}/erase", "HS018", 200)
}

func (d *description) callEvents() {
	d.call("POST /v1/events", "", 201)
	d.call("POST /v1/events", "", 200)
	d.call("POST /v1/events", "", 400, `{"type":"order.paid","data":{}}`)
	var page struct{ Events []ledger.Event }
	if err := json.Unmarshal(d.Call(d.t, http.MethodGet, "/v1/events?type=custom.shipped", "").Body, &page); err != nil || len(page.Events) != 1 {
		d.t.Fatalf("events %v: %v", page.Events, err)
	}
	d.call("POST /v1/events/{id}/resend", page.Events[0].ID, 200)
	d.call("POST /v1/events/{id}/resend", "evt_0_0_0", 404)
}

func (d *description) callRules() {
	d.call("PUT /v1/rules/{name}", "ship", 201)
	d.call("PUT /v1/rules/{name}", "ship", 200)
	d.call("PUT /v1/rules/{name}", "ship", 400, `{"when":"order.payed","do":[]}`)
	d.call("GET /v1/rules", "", 200)
	d.call("GET /v1/rules/{name}", "ship", 200)
	d.call("POST /v1/rules/{name}/preview", "ship", 200)
	d.Settle(d.t)
	d.Telegram.RefuseText("Giao đơn DH2000")
	d.call("POST /v1/orders/{code}/entries", "DH2000", 201, `{"kind":"cash","amount":900000,"idempotency_key":"all"}`)
	d.Settle(d.t)
	run := d.id(`SELECT max(id) FROM tingting.runs`)
	for _, status := range []int{201, 200} {
		d.call("POST /v1/rules/{name}/run", "ship", status)
	}
	d.call("POST /v1/rules/{name}/resume", "ship", 200)
	d.call("GET /v1/runs/{id}", run, 200)
	d.call("POST /v1/runs/{id}/retry", run, 200)
	d.Settle(d.t)
	d.call("POST /v1/runs/{id}/dismiss", run, 200)
	d.call("DELETE /v1/rules/{name}", "ship", 200)
}
