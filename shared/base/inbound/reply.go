// Package inbound is what all HTTP handlers share: bounded bodies, keys compared
// in constant time, and the one mapping from errors to replies.
package inbound

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// JSON answers with body.
func JSON[T any](w http.ResponseWriter, status int, body T) {
	h := w.Header()
	h.Set("Content-Type", "application/json")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a caller that has left cannot be told
}

// Error answers with what Explain makes of err.
func Error(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	status, shown := Explain(r, log, err)
	JSON(w, status, struct {
		Error *fault.Error `json:"error"`
	}{shown})
}

// Explain returns the status and the words for err. An error that is not a
// fault.Error is logged, and its text is not shown. Every write is safe to send again.
func Explain(r *http.Request, log *slog.Logger, err error) (int, *fault.Error) {
	if shown, ok := errors.AsType[*fault.Error](err); ok {
		return statuses[shown.Kind], shown
	}
	log.ErrorContext(r.Context(), "request failed", "route", r.Pattern, "error", err)
	if store.Unavailable(err) {
		return http.StatusServiceUnavailable, &fault.Error{
			Kind:    fault.KindUnavailable,
			Code:    "database_unavailable",
			Message: "the database did not complete the request; it is safe to send it again",
		}
	}
	return http.StatusInternalServerError, &fault.Error{Code: "internal_error", Message: "the request failed; the log says why"}
}

var statuses = [...]int{
	fault.KindInvalid:      http.StatusBadRequest,
	fault.KindUnauthorized: http.StatusUnauthorized,
	fault.KindNotFound:     http.StatusNotFound,
	fault.KindWrongMethod:  http.StatusMethodNotAllowed,
	fault.KindConflict:     http.StatusConflict,
	fault.KindTooLarge:     http.StatusRequestEntityTooLarge,
	fault.KindUnavailable:  http.StatusServiceUnavailable,
	fault.KindUnclear:      http.StatusBadGateway,
}
