package bench

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tingting/tingting/infra/test/rig"
)

// function is one process of a built function. The benchmark plays Lambda's
// runtime API itself, so that the process is its own child and its CPU can be read.
type function struct {
	t       *testing.T
	cmd     *exec.Cmd
	events  chan string
	results chan []byte
}

func (s *shop) function(t *testing.T, name string) *function {
	f := &function{t: t, events: make(chan string, 1), results: make(chan []byte, 1)}
	runtime := http.NewServeMux()
	runtime.HandleFunc("GET /2018-06-01/runtime/invocation/next", f.next)
	runtime.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{outcome}", f.finish)
	server := httptest.NewServer(runtime)
	t.Cleanup(server.Close)

	f.cmd = exec.Command(filepath.Join(rig.Functions(t), "dist", name, "bootstrap"))
	f.cmd.Env = append(s.awsEnv(t), "AWS_LAMBDA_RUNTIME_API="+server.Listener.Addr().String())
	f.cmd.Stdout, f.cmd.Stderr = s.Log, s.Log
	must(t, f.cmd.Start())
	t.Cleanup(f.stop)
	return f
}

func (f *function) next(w http.ResponseWriter, r *http.Request) {
	select {
	case event := <-f.events:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "bench")
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(2*time.Minute).UnixMilli(), 10))
		fmt.Fprint(w, event)
	case <-r.Context().Done():
	}
}

func (f *function) finish(w http.ResponseWriter, r *http.Request) {
	result, err := io.ReadAll(r.Body)
	if err != nil || r.PathValue("outcome") != "response" {
		f.t.Errorf("%s failed: %s (%v)", f.cmd.Path, result, err)
	}
	f.results <- result
	w.WriteHeader(http.StatusAccepted)
}

func (f *function) invoke(event string) []byte {
	f.events <- event
	return receive(f.t, "the function's result", f.results)
}

func (f *function) stop() {
	_ = f.cmd.Process.Kill() // it may have been stopped before
	_ = f.cmd.Wait()
}

// handle makes a function an apiGateway.
func (f *function) handle(_ context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	return decode[events.APIGatewayV2HTTPResponse](f.t, f.invoke(encode(f.t, event))), nil
}

// apiGateway is a transport to a handler of payload version 2.
type apiGateway func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error)

func (handle apiGateway) RoundTrip(r *http.Request) (*http.Response, error) {
	var body bytes.Buffer
	if r.Body != nil {
		if _, err := body.ReadFrom(r.Body); err != nil {
			return nil, err
		}
	}
	event := events.APIGatewayV2HTTPRequest{RawPath: r.URL.Path, RawQueryString: r.URL.RawQuery, Headers: map[string]string{}, Body: body.String()}
	event.RequestContext.DomainName, event.RequestContext.HTTP.Method = r.Host, r.Method
	for name := range r.Header {
		event.Headers[strings.ToLower(name)] = r.Header.Get(name)
	}
	reply, err := handle(r.Context(), event)
	return &http.Response{StatusCode: reply.StatusCode, Body: io.NopCloser(base64.NewDecoder(base64.StdEncoding, strings.NewReader(reply.Body)))}, err
}

// httpFunction starts the webhook or the api function.
func (s *shop) httpFunction(t *testing.T, name string) caller {
	return s.caller(apiGateway(s.function(t, name).handle))
}
