package webhook_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

var (
	bySePay = &standin.SePay{APIKey: "sepay-key"}
	byCasso = &standin.Casso{SecureToken: "casso-token", HMACSecret: "casso-secret"}
	byPayOS = &standin.PayOS{ChecksumKey: "payos-key"}
)

// shop is the webhook routes, served over HTTP, and the books behind them.
type shop struct {
	*pgtest.Database
	t                 *testing.T
	app               *app.App
	telegram          *standin.Telegram
	url               string
	spool             blob.Folder
	wakes, spoolWakes atomic.Int64
}

func openShop(t *testing.T, db *pgtest.Database, changes ...func(config.Values, *app.Host)) *shop {
	const botToken = "7000000001:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	s := &shop{Database: db, t: t, telegram: standin.NewTelegram(botToken, standin.TeamChat), spool: blob.Folder{Dir: t.TempDir()}}
	values := config.Values{
		"TINGTING_DATABASE_URL": db.URL, "TINGTING_LANGUAGE": "en",
		"TINGTING_SEPAY_API_KEY": "sepay-key", "TINGTING_SEPAY_HMAC_SECRET": "sepay-secret", "TINGTING_PAYOS_CHECKSUM_KEY": "payos-key",
		"TINGTING_CASSO_SECURE_TOKEN": "casso-token", "TINGTING_CASSO_HMAC_SECRET": "casso-secret",
		"TINGTING_TELEGRAM_BOT_TOKEN": botToken, "TINGTING_TELEGRAM_CHAT_ID": standin.TeamChat, "TINGTING_TELEGRAM_URL": serve(t, s.telegram),
	}
	host := app.Host{
		Store:       s.spool,
		WakeDrainer: func(context.Context) { s.wakes.Add(1) },
		WakeSpool:   func(context.Context) { s.spoolWakes.Add(1) },
	}
	for _, change := range changes {
		change(values, &host)
	}
	settings, err := config.Read(nil, values)
	must(t, err)
	s.app, err = app.Open(settings, slog.New(slog.DiscardHandler), host, app.WithWebhooks, app.WithDrainer, app.WithAlerts)
	must(t, err)
	t.Cleanup(s.app.Close)
	s.url = serve(t, s.app.Webhooks()) + "/webhooks/"
	return s
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect delivers a call and checks the answer's status and that it contains words.
func (s *shop) expect(gateway string, call standin.Webhook, status int, words string) {
	s.t.Helper()
	answer, err := call.Deliver(s.t.Context(), s.url+gateway)
	if err != nil || answer.Status != status || !strings.Contains(answer.Body, words) || answer.Accepted() != (status == 200) {
		s.t.Errorf("%s answered %+v, %v; want %d with %q", gateway, answer, err, status, words)
	}
}

func (s *shop) accept(gateway string, call standin.Webhook) {
	s.t.Helper()
	s.expect(gateway, call, 200, `{"success":true}`)
}

func (s *shop) order(reference string, amount int64) string {
	s.t.Helper()
	order, _, err := s.app.Ledger.CreateOrder(s.t.Context(), ledger.Actor{}, ledger.NewOrder{Reference: reference, Amount: amount})
	if err != nil {
		s.t.Fatal(err)
	}
	return order.Code
}

func (s *shop) drain() {
	s.t.Helper()
	if _, err := s.app.Drainer.Drain(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

// has checks how many rows there are in a table of the schema, or in part of one.
func (s *shop) has(want int64, rows string) {
	s.t.Helper()
	if got := s.Int(s.t, `SELECT count(*) FROM tingting.`+rows); got != want {
		s.t.Errorf("%d in %s, want %d", got, rows, want)
	}
}

// announced checks how many notices say something, however they were joined into messages.
func (s *shop) announced(want int, words string) {
	s.t.Helper()
	if told := s.telegram.Transcript(); strings.Count(told, words) != want {
		s.t.Errorf("want %q %d times in:\n%s", words, want, told)
	}
}

func (s *shop) spooled() []string {
	s.t.Helper()
	names, err := s.spool.List(s.t.Context(), "spool/2")
	must(s.t, err)
	return names
}
