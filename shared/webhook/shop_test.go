package webhook_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/intake"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/webhook"
)

var (
	bySePay = &standin.SePay{APIKey: "sepay-key"}
	byCasso = &standin.Casso{SecureToken: "casso-token", HMACSecret: "casso-secret"}
	byPayOS = &standin.PayOS{ChecksumKey: "payos-key"}
	silent  = slog.New(slog.DiscardHandler)
)

// shop is the webhook routes, served over HTTP, and the books behind them.
type shop struct {
	*pgtest.Database
	t      *testing.T
	ledger *ledger.Ledger
	url    string
	wakes  atomic.Int64
}

func openShop(t *testing.T, db *pgtest.Database, changes ...func(*webhook.Options)) *shop {
	s := &shop{Database: db, t: t, ledger: ledger.New(db.DB, ledger.Options{Notices: true, English: true})}
	options := webhook.Options{
		Log: silent, Recorder: intake.NewRecorder(s.ledger),
		Gateways: gateway.All(&config.Settings{
			SepayAPIKey: "sepay-key", SepayHMACSecret: "sepay-secret",
			CassoSecureToken: "casso-token", CassoHMACSecret: "casso-secret", PayosChecksumKey: "payos-key",
		}),
		Wake: func(context.Context) { s.wakes.Add(1) },
	}
	for _, change := range changes {
		change(&options)
	}
	server := httptest.NewServer(webhook.New(options))
	t.Cleanup(server.Close)
	s.url = server.URL + "/webhooks/"
	return s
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
	order, _, err := s.ledger.CreateOrder(s.t.Context(), ledger.NewOrder{Reference: reference, Amount: amount})
	if err != nil {
		s.t.Fatal(err)
	}
	return order.Code
}

func (s *shop) drain() {
	s.t.Helper()
	if _, err := queue.NewDrainer(s.DB, silent, queue.Options{}, s.ledger.Handler()).Drain(s.t.Context()); err != nil {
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
