package inbound_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
)

func TestARouteWithNoFieldsRefusesAny(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"": "", " \r\n": "", "{}": "", "\uFEFF{ }\n": "", `{"reason":"x"}`: "unknown_field", "[]": "wrong_type", "a=b": "malformed_json",
	} {
		err := inbound.NoFields(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		if fault.Code(err) != want {
			t.Errorf("%q: got %v, want %q", body, err, want)
		}
	}
}

func TestAnyKeyThatIsSetOpensARoute(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]bool{"Bearer new": true, "bearer old": true, "Bearer ": false, "Bearer other": false, "Basic new": false} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("Authorization", header)
		if inbound.Bearer(r, "new", "old", "") != want {
			t.Errorf("%q: want %t", header, want)
		}
	}
}

func TestTheDatabaseIsBlamedOnlyForAnOutage(t *testing.T) {
	t.Parallel()
	for err, want := range map[error]string{
		&pgconn.PgError{Code: "53100", Message: "hush"}: "503 database_unavailable",
		&pgconn.PgError{Code: "42601", Message: "hush"}: "500 internal_error",
		errors.New("hush"):            "500 internal_error",
		fault.Conflict("taken", "no"): "409 taken",
	} {
		status, shown := inbound.Explain(httptest.NewRequest(http.MethodGet, "/", nil), slog.New(slog.DiscardHandler), err)
		if got := fmt.Sprint(status, " ", shown.Code); got != want || strings.Contains(shown.Message, "hush") {
			t.Errorf("%v: got %s (%s), want %s", err, got, shown.Message, want)
		}
	}
}
