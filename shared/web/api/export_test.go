package api_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/web/api"
)

func TestAYearsExportStreamsFromAServerAndFitsLambdaCompressed(t *testing.T) {
	t.Parallel()
	const rows, year = 8000, "/v1/export?from=01/01/2026&to=2026-12-31"
	db := pgtest.New(t)
	db.Exec(t, `
		INSERT INTO tingting.transactions (gateway, road, status, direction, amount, memo, folded, booked_at, booked_until)
		SELECT 'sepay', 'sepay.webhook', 'unmatched', 'in', n, repeat('chuyen tien ', 45), '', at, at + interval '1 second'
		FROM generate_series(1, $1::int) n, LATERAL (SELECT '2026-01-01 00:00+07'::timestamptz + n * interval '1 hour' AS at) t`, rows)
	books := ledger.New(db.DB, ledger.Options{})
	routes := api.New(api.Options{Log: slog.New(slog.DiscardHandler), DB: db.DB, Ledger: books, Reports: report.New(db.DB, books), APIKey: "key"})
	server := httptest.NewServer(routes)
	defer server.Close()
	request := func(path, key, encoding string) *http.Request {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
		r.Header = http.Header{"Authorization": {"Bearer " + key}, "Accept-Encoding": {encoding}}
		return r
	}
	// Like a recorder, Lambda calls the handler and only then sends what it wrote.
	onLambda := func(r *http.Request) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		routes.ServeHTTP(reply, r)
		return reply
	}

	response, err := server.Client().Do(request(year, "key", "identity"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	streamed, err := io.ReadAll(response.Body)
	if lines := bytes.Count(streamed, []byte("\r\n")); err != nil || lines != rows+1 || len(streamed) < 4<<20 {
		t.Fatalf("%d lines in %d bytes, %v", lines, len(streamed), err)
	}
	if got := response.Header.Get("Content-Disposition"); got != "attachment; filename=tingting-from-2026-01-01-to-2026-12-31.csv" {
		t.Errorf("named by %q", got)
	}

	zipped, err := gzip.NewReader(onLambda(request(year, "key", "gzip, deflate, br")).Body)
	if err != nil {
		t.Fatal(err)
	}
	if unzipped, err := io.ReadAll(zipped); err != nil || !bytes.Equal(unzipped, streamed) {
		t.Errorf("the compressed file differs: %v", err)
	}

	for cause, r := range map[string]*http.Request{
		"curl --compressed": request(year, "key", "gzip;q=0"),
		"unauthorized":      request(year, "wrong", ""),
		"day first":         request("/v1/export?from=12/31/2026", "key", ""),
	} {
		if reply := onLambda(r); reply.Code/100 != 4 || !strings.Contains(reply.Body.String(), cause) || reply.Header().Get("Content-Disposition") != "" {
			t.Errorf("got %d %.200s, want a refusal with %q", reply.Code, reply.Body, cause)
		}
	}
}
