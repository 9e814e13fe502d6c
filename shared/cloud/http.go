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
	"github.com/tingting/tingting/shared/fault"
	"github.com/tingting/tingting/shared/web"
)

// requestPatience is how long a request waits for a database that refuses
// connections while it wakes. With the wake, it fits Casso's five seconds.
const requestPatience = 3 * time.Second

// HTTPHandler answers API Gateway's payload version 2.
type HTTPHandler func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error)

// HTTP returns the handler of a function that serves routes.
func (f *Function) HTTP(part app.Part, routes func(*app.App) http.Handler) HTTPHandler {
	var handler http.Handler
	var builtFrom *app.App
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		body := []byte(event.Body)
		if event.IsBase64Encoded {
			var err error
			if body, err = base64.StdEncoding.DecodeString(event.Body); err != nil {
				return events.APIGatewayV2HTTPResponse{}, err
			}
		}
		w := &reply{header: http.Header{}}
		err := f.invoke(ctx, part, func(ctx context.Context, a *app.App) error {
			if a != builtFrom {
				handler, builtFrom = routes(a), a
			}
			// A request that asked for a connection and got none has changed
			// nothing, so it can be served again. One that never asks wakes nothing.
			persist(ctx, requestPatience, func() bool {
				w = &reply{header: http.Header{}}
				before := a.DB.Stat()
				handler.ServeHTTP(w, request(ctx, event, body))
				after := a.DB.Stat()
				return w.status < http.StatusInternalServerError ||
					after.NewConnsCount() == before.NewConnsCount() || after.AcquireCount() > before.AcquireCount()
			})
			return nil
		})
		if err != nil {
			web.Error(w, request(ctx, event, nil), f.log(),
				fault.Unavailable("settings_unusable", "the settings could not be loaded; the function's log says why"))
		}
		return w.event(), nil
	}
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
