package api_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/web/api"
)

type taskDoor struct {
	*pgtest.Database
	api   *api.API
	wakes int
}

func newTaskDoor(t *testing.T, off map[string]string) *taskDoor {
	d := &taskDoor{Database: pgtest.New(t)}
	d.api = api.New(api.Options{
		Log: slog.New(slog.DiscardHandler), DB: d.DB, APIKey: "key", KindsOff: off,
		Wake: func(context.Context) { d.wakes++ },
	})
	return d
}

func (d *taskDoor) expect(t *testing.T, route, body string, status int, said string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer key")
	d.api.ServeHTTP(reply, request)
	if reply.Code != status || !strings.Contains(reply.Body.String(), said) {
		t.Errorf("%s %.100s: got %d %s, want %d with %s", route, body, reply.Code, reply.Body, status, said)
	}
}

func TestATaskIsQueuedOncePerKeyAndWakesTheDrainer(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	const task = `{"kind":"telegram.send","payload":{"text":"chào"},"idempotency_key":"k"}`
	d.expect(t, "POST /v1/tasks", task, http.StatusCreated, `{"id":1,"status":"pending"}`)
	d.expect(t, "POST /v1/tasks", task, http.StatusOK, `{"id":1,"status":"pending"}`)
	d.expect(t, "POST /v1/tasks", strings.Replace(task, "chào", "other", 1), http.StatusConflict, "idempotency_key_reused")
	d.expect(t, "GET /v1/tasks/1", "", http.StatusOK, `"payload":{"text":"chào"}`)
	d.expect(t, "GET /v1/tasks/99", "", http.StatusNotFound, "unknown_task")
	if tasks := d.Int(t, `SELECT count(*) FROM tingting.task_queue`); tasks != 1 || d.wakes != 2 {
		t.Errorf("%d tasks and %d wakes", tasks, d.wakes)
	}
}

func TestRunAtWithoutAZoneIsVietnamTime(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	year := strconv.Itoa(time.Now().Year() + 1)
	for i, typed := range []string{"-03-05T02:15:00.000Z", "-03-05T09:15:00+07:00", "-03-05 09:15"} {
		d.expect(t, "POST /v1/tasks", `{"kind":"webhook.send","payload":{"type":"a","data":null},"run_at":"`+year+typed+`"}`, http.StatusCreated, "")
		d.expect(t, "GET /v1/tasks/"+strconv.Itoa(i+1), "", http.StatusOK, `"run_at":"`+year+`-03-05T09:15:00+07:00"`)
	}
}

func TestABadTaskIsRefusedAtOnceWithItsCause(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	const telegram = `{"kind":"telegram.send","payload":`
	for body, cause := range map[string]string{
		`{}`:                                     "unknown_kind",
		`{"kind":"match","payload":{}}`:          "unknown_kind",
		`{"kind":"a\u0000"}`:                     "cannot be stored",
		`{"kind":"telegram.send"}`:               "must be a JSON object",
		telegram + `{"text":" "}}`:               "not blank",
		telegram + `{"text":"a\u0000"}}`:         "cannot be stored",
		telegram + `{"text":"a","chat_id":1}}`:   "chat_id",
		telegram + `{"text":"a"},"run_at":"9h"}`: "invalid_run_at",
		telegram + `{"text":"a"},"run_at":1}`:    "run_at must be a string",
		telegram + `{"text":"` + strings.Repeat("💰", 2049) + `"}}`:                         "4096",
		`{"kind":"webhook.send","payload":{"type":"a","data":1,"url":"http://127.0.0.1"}}`: "url",
	} {
		d.expect(t, "POST /v1/tasks", body, http.StatusBadRequest, cause)
	}
	if tasks := d.Int(t, `SELECT count(*) FROM tingting.task_queue`); tasks > 0 || d.wakes > 0 {
		t.Errorf("%d tasks and %d wakes", tasks, d.wakes)
	}
}

func TestAKindThatIsOffIsRefusedNamingItsSetting(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, map[string]string{"webhook.send": "TINGTING_FORWARD_URL"})
	d.expect(t, "POST /v1/tasks", `{"kind":"webhook.send","payload":{"type":"a","data":1}}`, http.StatusBadRequest, "TINGTING_FORWARD_URL")
	d.expect(t, "POST /v1/tasks", `{"kind":"telegram.send","payload":{"text":"a"}}`, http.StatusCreated, "")
}

func TestAWakeTakesAnyBodyAndNeedsNoDatabase(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	d.DB.Close()
	d.expect(t, "POST /v1/wake", "", http.StatusAccepted, "")
	d.expect(t, "POST /v1/wake", `{"type":"INSERT","table":"bookings","record":{"id":1}}`, http.StatusAccepted, "")
	if d.wakes != 2 {
		t.Errorf("%d wakes", d.wakes)
	}
}

func TestOnlyASendThatHasNotGoneCanBeCancelled(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	d.expect(t, "POST /v1/tasks", `{"kind":"telegram.send","payload":{"text":"chào"}}`, http.StatusCreated, `"id":1`)
	if err := queue.Add(t.Context(), d.DB, endpoint.Forward("evt_1", 1), queue.NewDraft("ledger.match", 1)); err != nil {
		t.Fatal(err)
	}
	d.expect(t, "POST /v1/tasks/1/cancel", `{"reason":"late"}`, http.StatusBadRequest, "reason")
	d.expect(t, "GET /v1/tasks/1", "", http.StatusOK, `"cancelled":false`)
	d.expect(t, "POST /v1/tasks/1/cancel", "", http.StatusOK, `"cancelled":true`)
	d.expect(t, "POST /v1/tasks/1/cancel", "{}", http.StatusOK, `"cancelled":true`)
	d.expect(t, "POST /v1/tasks/2/cancel", "", http.StatusOK, `"lane":"webhook.send"`)
	d.expect(t, "POST /v1/tasks/3/cancel", "", http.StatusConflict, "wrong_state")
	d.expect(t, "POST /v1/tasks/99/cancel", "", http.StatusNotFound, "unknown_task")
}

func TestOurOwnKindsCannotBeSubmitted(t *testing.T) {
	t.Parallel()
	d := newTaskDoor(t, nil)
	for _, kind := range []string{"telegram.notice", "webhook.event", "action.http"} {
		d.expect(t, "POST /v1/tasks", `{"kind":"`+kind+`","payload":{"text":"a"}}`, http.StatusBadRequest, "unknown_kind")
	}
	d.expect(t, "POST /v1/tasks", `{"kind":"telegram.send","payload":{"text":"a","chat":"-5"}}`, http.StatusBadRequest, "unknown field")
}
