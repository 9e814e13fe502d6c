package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

var (
	errNoEndpoint = cause.New("endpoint_unknown", "địa chỉ nhận này chưa có trong Cài đặt", "its endpoint is not in the settings")

	nameShape = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	methods   = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodGet}
	inPath    = rule.Medium{TimeLayout: time.RFC3339, Flat: true, Escape: percentEncoded}
)

// Action is the action.Kind http, which calls an endpoint of the settings.
type Action struct {
	action.Defaults
	Settings *config.Settings
}

func (Action) Name() string { return "http" }

func (a Action) Traits() action.Traits {
	title := i18n.Language(a.Settings.Language).Say("Gọi hệ thống khác", "Call to an endpoint")
	return action.Traits{Title: title, Audience: action.Program, Batch: batchSize, Workers: workers, MayLoop: true}
}

func (Action) Check(c *rule.Checker) {
	c.Takes("endpoint", "method", "path", "body")
	c.Literal("endpoint", nameShape.MatchString, "the NAME in TINGTING_ENDPOINT_<NAME>_URL, not an address")
	method := c.Set("method", strings.ToUpper(c.Trimmed("method")))
	c.Require(method == "" || slices.Contains(methods, method), "method", "must be one of %s", strings.Join(methods, ", "))
	c.Require(method != http.MethodGet || c.Fields.Get("body").IsZero(), "body", "cannot go with GET")
	c.Trimmed("path")
	err := checkPath(c.Template("path"))
	c.Require(err == nil, "path", "%v", err)
	c.Tree("body")
}

func (Action) Fill(f *rule.Filler) {
	method := cmp.Or(f.Text("method"), http.MethodPost)
	f.Set("method", rule.Text(method))
	written, _, _ := strings.Cut(f.Text("path"), "?")
	path := f.Line("path", inPath)
	f.FailIf(checkPath(path), "path")
	// DELETE /orders/{{ order.reference }} must not become DELETE /orders/.
	if filled, _, _ := strings.Cut(path, "?"); strings.HasSuffix(filled, "/") && strings.HasSuffix(written, "}}") {
		f.FailIf(errors.New("its last part is empty"), "path")
	}
	if !f.Fields.Get("body").IsZero() {
		f.Tree("body", rule.InJSON)
	} else if method != http.MethodGet && method != http.MethodDelete {
		f.SetEvent("body")
	}
}

func (Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: strings.TrimSpace(a.Text("method") + " " + a.Text("endpoint") + a.Text("path")), Text: a.Fields.Get("body").String()}
}

func nameOf(a rule.Action) string {
	return strings.ToLower(strings.ReplaceAll(a.Text("endpoint"), "-", "_"))
}

func (Action) Lane(a rule.Action) string { return "endpoint:" + nameOf(a) }

func (a Action) Lacks() string {
	if len(a.Settings.Endpoints) == 0 {
		return "TINGTING_ENDPOINT_<NAME>_URL"
	}
	return ""
}

func (a Action) Accept(_ context.Context, call rule.Action) (string, error) {
	for _, hook := range a.Settings.Hooks {
		if hook.Key != "" && strings.Contains(call.Text("path"), hook.Key) {
			return "path", errors.New("holds the key of one of this shop's hooks, with which a rule could start itself without end")
		}
	}
	_, err := a.open(nameOf(call))
	return "endpoint", err
}

func (a Action) Probe(_ context.Context, call rule.Action) (action.Finding, error) {
	e, err := a.open(nameOf(call))
	if err != nil {
		return action.Finding{}, err
	}
	return action.Finding{Text: fmt.Sprintf("%s is at %s; only a call can prove it", e.name, e.url.Host)}, nil
}

func (a Action) open(name string) (*endpoint, error) {
	setting := "TINGTING_ENDPOINT_" + strings.ToUpper(name)
	given, known := a.Settings.Endpoints[name]
	if !known {
		return nil, errNoEndpoint.With(fmt.Errorf("there is no endpoint %s; set %s_URL", name, setting))
	}
	for _, key := range []string{a.Settings.APIKey, a.Settings.OldAPIKey} {
		if key != "" && strings.HasSuffix(given.Header, " "+key) {
			return nil, fmt.Errorf("%s carries this shop's own API key, with which a rule could start itself without end", name)
		}
	}
	e, err := newEndpoint("the endpoint "+name, setting+"_URL", given.URL)
	if err != nil {
		return nil, err
	}
	if header, value, ok := strings.Cut(given.Header, ":"); ok {
		e.header.Set(header, strings.TrimSpace(value))
	}
	return e, e.signWith(setting+"_SECRET", given.Secret)
}

func (a Action) Send(ctx context.Context, batch *action.Batch) {
	e, err := a.open(nameOf(batch.Open()[0].Action))
	if err != nil {
		batch.EndAll(queue.Fail(err))
	}
	for _, job := range batch.Open() {
		if !job.Earlier.IsZero() { // its receiver may have the webhook-id, and must not see it on another request
			job.Fields = job.Earlier.Fields.With("endpoint", job.Fields.Get("endpoint"))
		}
	}
	batch.Reserve(ctx)
	var tasks []queue.Task
	jobs := map[int64]*action.Job{}
	for _, job := range batch.Open() {
		tasks, jobs[job.Task.ID] = append(tasks, job.Task), job
	}
	if len(tasks) == 0 {
		return
	}
	work := queue.InOrder(inFlight, func(ctx context.Context, task queue.Task) queue.Outcome { return e.call(ctx, jobs[task.ID]) })
	for i, outcome := range work(ctx, tasks) {
		jobs[tasks[i].ID].End(outcome)
	}
}

// aboutTheRequest are the refusals that the same request would get again.
var aboutTheRequest = []int{
	http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge,
	http.StatusRequestURITooLong, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
}

func (e *endpoint) call(ctx context.Context, job *action.Job) queue.Outcome {
	to, err := below(e.url, job.Text("path"))
	if err != nil {
		return queue.Fail(rule.Broken.With(err))
	}
	var body []byte
	if given := job.Fields.Get("body").JSON(); string(given) != "null" {
		body = given
	}
	reply, err := e.send(ctx, job.Text("method"), to, job.ID, body)
	dial, failed := errors.AsType[*net.OpError](err)
	job.MayHaveArrived = reply.Status/100 != 4 && (!failed || dial.Op != "dial")
	switch {
	case reply.Status/100 == 2:
		return queue.Done().Saying(fmt.Sprint(reply.Status, " ", e.said(reply)))
	case delivered(reply):
		return queue.Done().Saying("302 The script has run")
	case slices.Contains(aboutTheRequest, reply.Status):
		return queue.Fail(e.refusal(reply))
	case reply.Status/100 == 3 && job.Text("path") != "":
		// It may be this path alone that redirects, and it must not hold up the others.
		return queue.Fail(e.refusal(reply))
	}
	return e.outcome(reply, err)
}
