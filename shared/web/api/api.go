// Package api is the JSON API. Each route names the one key that opens it, and
// a request without that key never reaches the database.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
)

// Options are what the routes work with.
type Options struct {
	Log       *slog.Logger
	DB        *store.DB
	Ledger    *ledger.Ledger
	Reports   *report.Reports
	APIKey    string // empty: the routes that it opens are off
	OldAPIKey string
	// KindsOff holds each kind of task that has no destination, with the setting that it lacks.
	KindsOff map[string]string
	// Wake wakes the drainer.
	Wake func(context.Context)
	Zalo Zalo
}

// API is an http.Handler.
type API struct {
	Options
	mux      *http.ServeMux
	patterns []string
}

// New returns the API with all its routes.
func New(options Options) *API {
	a := &API{Options: options, mux: http.NewServeMux()}
	a.open("GET /healthz", func(w http.ResponseWriter, _ *http.Request) error {
		inbound.JSON(w, http.StatusOK, struct {
			Status string `json:"status"`
		}{"ok"})
		return nil
	})
	a.open("GET /openapi.yaml", describe)
	a.orderRoutes()
	a.customerRoutes()
	a.transactionRoutes()
	a.eventRoutes()
	a.zaloRoutes()
	a.taskRoutes()
	a.shop("GET /v1/export", a.export)
	a.mux.Handle("/", a.serve(a.noRoute))
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

// Patterns returns each route as "METHOD /path/{name}".
func (a *API) Patterns() []string { return a.patterns }

// route answers a request, or returns the error to answer with.
type route func(http.ResponseWriter, *http.Request) error

func (a *API) serve(handle route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			inbound.Error(w, r, a.Log, err)
		}
	}
}

// open adds a route that needs no key.
func (a *API) open(pattern string, handle route) {
	a.patterns = append(a.patterns, pattern)
	a.mux.Handle(pattern, a.serve(handle))
}

// shop adds a route that TINGTING_API_KEY opens.
func (a *API) shop(pattern string, handle route) {
	a.keyed(pattern, "TINGTING_API_KEY", a.APIKey, handle, a.OldAPIKey)
}

func (a *API) keyed(pattern, setting, key string, handle route, oldKeys ...string) {
	a.open(pattern, func(w http.ResponseWriter, r *http.Request) error {
		if key == "" {
			return fault.NotFound("feature_off", "this route is off because %s is not set", setting)
		}
		if !inbound.Bearer(r, append([]string{key}, oldKeys...)...) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return fault.Unauthorized("unauthorized", "send the value of %s in the header Authorization: Bearer", setting)
		}
		return handle(w, r)
	})
}

func (a *API) noRoute(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return fault.NotFound("unknown_route", "there is no such route; /openapi.yaml lists them")
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return fault.WrongMethod("wrong_method", "this route takes %s", strings.Join(allowed, " or "))
}

// reply answers 200 with what a call returned.
func reply[T any](w http.ResponseWriter, value T, err error) error {
	return replyCreated(w, value, false, err)
}

// replyCreated answers 201 for something new and 200 for a repeat.
func replyCreated[T any](w http.ResponseWriter, value T, created bool, err error) error {
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
	}
	inbound.JSON(w, status, value)
	return nil
}
