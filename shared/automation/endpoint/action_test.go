package endpoint_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

func calling(t *testing.T, endpoints map[string]config.Endpoint) lanetest.Lanes {
	t.Helper()
	kind := endpoint.Action{Settings: &config.Settings{Endpoints: endpoints}}
	return lanetest.Lanes{Database: pgtest.New(t), Handlers: []queue.Handler{lanetest.Sending(kind)}}
}

func call(name, method, path string, body json.RawMessage) queue.Draft {
	return lanetest.Job(endpoint.Action{}, "id", lanetest.Field("endpoint", name), lanetest.Field("method", method), lanetest.Field("path", path), lanetest.Field("body", body))
}

func TestACallGoesBelowItsEndpointAndKeepsTheAnswer(t *testing.T) {
	t.Parallel()
	echo := lanetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", r.Header.Get("X-Key"), " ", string(body))
	}))
	l := calling(t, map[string]config.Endpoint{"crm": {URL: echo + "/v2/?k=1", Header: "X-Key: a:b"}})
	l.Add(t,
		call("CRM", "POST", "", []byte(`{"a": 1}`)),
		call("crm", "PUT", "/orders/A%2FB?note=x y", []byte(`[]`)),
		call("crm", "GET", "đơn 1/", nil),
		call("crm", "GET", "@other.example", nil),
		call("crm", "GET", "/names/..%2Fx", nil))
	l.Drain(t)
	want := `200 POST /v2/?k=1 a:b {"a":1}
200 PUT /v2/orders/A%2FB?k=1&note=x+y a:b []
200 GET /v2/%C4%91%C6%A1n%201/?k=1 a:b
200 GET /v2/@other.example?k=1 a:b
200 GET /v2/names/..%2Fx?k=1 a:b`
	if got := strings.Join(l.Strings(t, `SELECT answer FROM tingting.task_queue ORDER BY id`), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestACallThatWouldLeaveItsEndpointFailsUnsent(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	address := lanetest.Serve(t, shop)
	l := calling(t, map[string]config.Endpoint{"crm": {URL: address + "/v2?k=1"}})
	paths := []string{"..", "/a/../../b", "%2e%2E/b", "a/..%2F..%2Fb", `..\b`, "..;/b", "?k=2"}
	for _, path := range paths {
		l.Add(t, call("crm", "POST", path, nil))
	}
	l.Add(t, call("gone", "POST", "", nil))
	l.Drain(t)
	l.Expect(t, `status = 'failed'`, int64(len(paths)+1))
	if said := l.StoredErrors(t); shop.Requests() > 0 || !strings.Contains(said, "TINGTING_ENDPOINT_GONE_URL") {
		t.Errorf("after %d requests: %s", shop.Requests(), said)
	}
}

func TestOneEndpointsTroubleHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	busy, picky, well := standin.NewShop(forwardSecret), standin.NewShop(forwardSecret), standin.NewShop(forwardSecret)
	busy.FailAlways(standin.Mishap{Status: http.StatusTooManyRequests, RetryAfter: 86400})
	picky.FailNext(standin.Mishap{Status: http.StatusUnprocessableEntity}, standin.Mishap{Status: http.StatusMovedPermanently})
	endpoints := map[string]config.Endpoint{}
	for name, shop := range map[string]*standin.Shop{"busy": busy, "picky": picky, "well": well} {
		endpoints[name] = config.Endpoint{URL: lanetest.Serve(t, shop), Secret: forwardSecret}
	}
	l := calling(t, endpoints)
	for range 3 {
		for name := range endpoints {
			l.Add(t, call(name, "POST", "/a", []byte(`{}`)))
		}
	}
	l.Drain(t)
	l.Expect(t, `lane = 'endpoint:busy' AND status = 'pending'`, 3)
	l.Expect(t, `lane = 'endpoint:picky' AND status = 'failed'`, 2)
	l.Expect(t, `status = 'completed' AND answer = '204 No Content'`, 4)
}
