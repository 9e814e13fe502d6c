package cloud

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/web/page"
)

// HTTPHandler answers API Gateway's payload version 2.
type HTTPHandler func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error)

// HTTP returns the handler of a function that serves routes.
func (f *Function) HTTP(part app.Part, routes func(*app.App) http.Handler) HTTPHandler {
	var handler http.Handler
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		body := []byte(event.Body)
		if event.IsBase64Encoded {
			var err error
			if body, err = base64.StdEncoding.DecodeString(event.Body); err != nil {
				return events.APIGatewayV2HTTPResponse{}, err
			}
		}
		w := &reply{header: http.Header{}}
		err := f.invoke(ctx, only(part), func(ctx context.Context, a *app.App) error {
			if handler == nil {
				handler = a.Following(routes)
			}
			ctx, cancel := hurry(ctx, event)
			defer cancel()
			handler.ServeHTTP(w, request(ctx, event, body))
			return nil
		})
		if err != nil {
			inbound.Error(w, request(ctx, event, nil), f.log(),
				fault.Unavailable("settings_unusable", "the settings could not be loaded; the function's log says why"))
		}
		return w.event(), nil
	}
}

// hurry keeps requests from filling the account's slots while the database is
// silent, since a webhook that finds none free cannot even be spooled. Open pages
// ask the most, and lose the least by asking again.
func hurry(ctx context.Context, event events.APIGatewayV2HTTPRequest) (context.Context, context.CancelFunc) {
	ctx = store.Hurried(ctx)
	if page.IsRoutinePoll(event.RawPath, event.Headers["prefer"]) {
		return context.WithTimeout(ctx, time.Second)
	}
	return context.WithCancel(ctx)
}

func request(ctx context.Context, event events.APIGatewayV2HTTPRequest, body []byte) *http.Request {
	address, err := url.ParseRequestURI(event.RawPath)
	if err != nil {
		address = &url.URL{Path: event.RawPath}
	}
	address.RawQuery = event.RawQueryString
	header := http.Header{}
	// Repeated headers come joined by commas, and stay so: Casso's signature has one of its own.
	for name, value := range event.Headers {
		header.Set(name, value)
	}
	if len(event.Cookies) > 0 {
		header.Set("Cookie", strings.Join(event.Cookies, "; "))
	}
	r := &http.Request{
		Method: event.RequestContext.HTTP.Method, URL: address, RequestURI: address.RequestURI(),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, TLS: &tls.ConnectionState{},
		Host: event.RequestContext.DomainName, RemoteAddr: net.JoinHostPort(event.RequestContext.HTTP.SourceIP, "0"),
		Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
	return r.WithContext(ctx)
}

// reply is an http.ResponseWriter that keeps what it is given.
type reply struct {
	status int
	header http.Header
	body   bytes.Buffer
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = cmp.Or(r.status, status) }

func (r *reply) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.body.Write(p)
}

// event sends every body in base64: images need it, and text then has a size
// that does not depend on what JSON would escape.
func (r *reply) event() events.APIGatewayV2HTTPResponse {
	headers := map[string]string{}
	if r.body.Len() > 0 {
		headers["Content-Type"] = http.DetectContentType(r.body.Bytes())
	}
	for name, values := range r.header {
		headers[name] = strings.Join(values, ", ")
	}
	delete(headers, "Set-Cookie")
	return events.APIGatewayV2HTTPResponse{
		StatusCode: cmp.Or(r.status, http.StatusOK), Headers: headers, Cookies: r.header.Values("Set-Cookie"),
		Body: base64.StdEncoding.EncodeToString(r.body.Bytes()), IsBase64Encoded: true,
	}
}
