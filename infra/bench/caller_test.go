package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/outbound"
)

// caller is a gateway, a program with the shop's keys, and a browser.
type caller struct {
	shop   *shop
	url    string
	client *http.Client
}

// caller reaches the product at its public address, through a transport that needs no network.
func (s *shop) caller(transport http.RoundTripper) caller {
	return s.callerAt(s.Settings["TINGTING_PUBLIC_URL"], transport)
}

func (s *shop) callerAt(url string, transport http.RoundTripper) caller {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return caller{s, url, &http.Client{Transport: transport, Jar: jar, CheckRedirect: stay}}
}

// inProcess is a transport to a handler.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	received, w := httptest.NewRequest(r.Method, r.URL.String(), r.Body), httptest.NewRecorder()
	received.Header = r.Header
	p.ServeHTTP(w, received)
	return w.Result(), nil
}

func (c caller) pay(payment standin.Payment) error {
	return c.deliver("sepay", c.shop.SePay.Webhook(payment))
}

func (c caller) deliver(gateway string, webhook standin.Webhook) error {
	request, err := webhook.Request(context.Background(), c.url+"/webhooks/"+gateway)
	if err == nil {
		_, err = c.do(request)
	}
	return err
}

// do takes a refusal, or being sent to log in, for an error.
func (c caller) do(request *http.Request) ([]byte, error) {
	reply, err := outbound.Do(c.client, request, 256<<20)
	if err == nil && (reply.Status >= http.StatusBadRequest || strings.HasPrefix(reply.Header.Get("Location"), "/console/login")) {
		err = fmt.Errorf("%s %s: HTTP %d: %.400s", request.Method, request.URL.RequestURI(), reply.Status, visibleText(reply.Body))
	}
	return reply.Body, err
}

var markup = regexp.MustCompile(`(?s)^.*<main[^>]*>|(\s*<[^>]*>\s*)+`)

func visibleText(page []byte) []byte { return markup.ReplaceAll(page, []byte(" ")) }

// request takes a route such as "GET /v1/orders". A body is a form for the console, and JSON elsewhere.
func (c caller) request(t *testing.T, route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	must(t, err)
	key := "TINGTING_API_KEY"
	if strings.HasPrefix(path, "/v1/zalo/") {
		key = "TINGTING_ZALO_READ_KEY"
	}
	request.Header.Set("Authorization", "Bearer "+c.shop.Settings[key])
	request.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(path, "/console") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return request
}

func (c caller) call(t *testing.T, route, body string) []byte {
	t.Helper()
	reply, err := c.do(c.request(t, route, body))
	if err != nil {
		t.Error(err)
	}
	return reply
}

func encode[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

func decode[T any](t *testing.T, text []byte) (value T) {
	must(t, json.Unmarshal(text, &value))
	return value
}
