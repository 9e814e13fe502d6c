package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

// KindCall is a request to a named endpoint.
const KindCall = "endpoint.call"

// CallKinds go to named endpoints.
var CallKinds = []string{KindCall}

// call is the payload of KindCall.
type call struct {
	Endpoint string          `json:"endpoint"`
	Method   string          `json:"method"`
	Path     string          `json:"path,omitempty"`
	Body     json.RawMessage `json:"body,omitempty"`
}

// Call drafts a request to a named endpoint, in that endpoint's lane. The method
// is POST unless given, and path and body may be empty. The task fails if
// CheckMethod or CheckPath does, and keeps the answer when it completes.
func Call(endpoint, method, path string, body json.RawMessage) queue.Draft {
	endpoint = strings.ToLower(endpoint)
	return queue.NewSend(KindCall, call{endpoint, strings.ToUpper(cmp.Or(method, http.MethodPost)), path, body}).In("endpoint:" + endpoint)
}

// CheckMethod says what is wrong with the method of a Call.
func CheckMethod(method string) error {
	if !slices.Contains([]string{"", "GET", "POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method)) {
		return fmt.Errorf("the method must be GET, POST, PUT, PATCH or DELETE, not %.20q", method)
	}
	return nil
}

// CallLacks returns the setting without which nothing can be called, or "".
func CallLacks(s *config.Settings) string {
	if len(s.Endpoints) == 0 {
		return "TINGTING_ENDPOINT_<NAME>_URL"
	}
	return ""
}

type named map[string]*endpoint

// CallHandlers work CallKinds.
func CallHandlers(s *config.Settings, _ *store.DB, _ *slog.Logger) ([]queue.Handler, error) {
	all, err := openNamed(s)
	if err != nil {
		return nil, err
	}
	return []queue.Handler{handler(KindCall, all.call)}, nil
}

func openNamed(s *config.Settings) (named, error) {
	all := named{}
	for name, given := range s.Endpoints {
		e, err := newEndpoint("the endpoint "+name, setting(name, "URL"), given.URL)
		if err != nil {
			return nil, err
		}
		if err := e.signWith(setting(name, "SECRET"), given.Secret); err != nil {
			return nil, err
		}
		if header, value, ok := strings.Cut(given.Header, ":"); ok {
			e.header.Set(header, strings.TrimSpace(value))
		}
		all[name] = e
	}
	return all, nil
}

func setting(endpoint, part string) string {
	return "TINGTING_ENDPOINT_" + strings.ToUpper(endpoint) + "_" + part
}

// aboutTheRequest are the refusals that the same request would get again.
var aboutTheRequest = []int{
	http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge,
	http.StatusRequestURITooLong, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
}

func (all named) call(ctx context.Context, task queue.Task) queue.Outcome {
	var c call
	if err := json.Unmarshal(task.Payload, &c); err != nil {
		return queue.Fail(err)
	}
	e := all[c.Endpoint]
	if e == nil {
		return queue.Fail(fmt.Errorf("there is no endpoint %s: set %s, then retry this task", c.Endpoint, setting(c.Endpoint, "URL")))
	}
	to, err := below(e.url, c.Path)
	if err := cmp.Or(err, CheckMethod(c.Method)); err != nil {
		return queue.Fail(err)
	}
	var body []byte
	if len(c.Body) > 0 && string(c.Body) != "null" {
		if body, err = json.Marshal(c.Body); err != nil {
			return queue.Fail(err)
		}
	}

	reply, err := e.send(ctx, c.Method, to, taskID(task), body)
	switch {
	case reply.Status/100 == 2:
		return queue.Done().Saying(fmt.Sprint(reply.Status, " ", e.said(reply)))
	case delivered(reply):
		return queue.Done().Saying("302 The script has run")
	case slices.Contains(aboutTheRequest, reply.Status):
		return queue.Fail(e.refusal(reply))
	case reply.Status/100 == 3 && c.Path != "":
		// It may be this path alone that redirects, and it must not hold up the others.
		return queue.Fail(fmt.Errorf("%w, or correct the path", e.refusal(reply)))
	}
	return e.outcome(reply, err)
}
