package lambda_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// ServeHTTP is the HTTP API: the template's routes, and payload version 2.
func (s *stack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply events.APIGatewayV2HTTPResponse
	event, err := eventOf(r)
	var result []byte
	if err == nil {
		result, err = s.functions[s.template.route(r.Method, r.URL.Path)].invoke(string(event))
	}
	if err == nil {
		err = json.Unmarshal(result, &reply)
	}
	if err == nil && reply.StatusCode == 0 {
		err = fmt.Errorf("the function's result is no reply: %.500s", result)
	}
	body := []byte(reply.Body)
	if err == nil && reply.IsBase64Encoded {
		body, err = base64.StdEncoding.DecodeString(reply.Body)
	}
	if err != nil {
		s.t.Errorf("%s %s: %v", r.Method, r.URL, err)
		http.Error(w, `{"message":"Internal Server Error"}`, http.StatusInternalServerError)
		return
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.Header()["Set-Cookie"] = reply.Cookies
	w.WriteHeader(reply.StatusCode)
	_, _ = w.Write(body) // the caller notices
}

func eventOf(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RouteKey: "$default", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery,
		Headers: map[string]string{"host": r.Host, "x-forwarded-for": "203.0.113.7", "x-forwarded-proto": "https"}, Body: string(body),
		RequestContext: events.APIGatewayV2HTTPRequestContext{
			Stage: "$default", DomainName: r.Host,
			HTTP: events.APIGatewayV2HTTPRequestContextHTTPDescription{Method: r.Method, Path: r.URL.Path, Protocol: r.Proto, SourceIP: "203.0.113.7"},
		},
	}
	for name, values := range r.Header {
		if name == "Cookie" {
			event.Cookies = strings.Split(values[0], "; ")
		} else {
			event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
	}
	if len(body) > 0 && !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	return json.Marshal(event)
}
