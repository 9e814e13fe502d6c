package ledger_test

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/seal"
	"github.com/tingting/tingting/shared/vietqr"
)

const shopAccount = "0000111122"

var morning = time.Date(2026, 3, 5, 9, 15, 42, 0, bank.Vietnam)

// shop is a ledger that announces everything, and whose announcements stay in the queue to be read.
type shop struct {
	*ledger.Ledger
	t  *testing.T
	pg *pgtest.Database
}

func newShop(t *testing.T) *shop {
	t.Helper()
	return shopOn(t, pgtest.New(t))
}

func shopOn(t *testing.T, pg *pgtest.Database) *shop {
	t.Helper()
	payee, err := vietqr.NewPayee("MB", shopAccount, "SEVQR")
	if err != nil {
		t.Fatal(err)
	}
	return &shop{ledger.New(pg.DB, ledger.Options{
		Payee: payee, Notices: true, Events: true, English: true,
		PublicURL: "https://shop.example", PayLinks: seal.NewKey().Signer("pay link", 18), Console: true,
	}), t, pg}
}

// credit is a transfer as SePay's webhook reports it.
func credit(id int, amount int64, memo string) bank.Transfer {
	return bank.Transfer{
		Gateway: "sepay", Road: "sepay.webhook", ID: fmt.Sprint(id), Direction: bank.In, Amount: amount, Account: shopAccount,
		Reference: fmt.Sprint("FT", id), Memo: memo, BookedAt: morning, Precision: time.Second, Raw: []byte("{}"),
	}
}

// byList is the same transfer in SePay's list, whose ids are unrelated.
func byList(t bank.Transfer) bank.Transfer {
	t.Road, t.ID = "sepay.list", "uuid-"+t.ID
	return t
}

// byCasso is the same transfer at a second gateway, which knows only its day.
func byCasso(t bank.Transfer) bank.Transfer {
	t.Gateway, t.Road, t.ID = "casso", "casso.v1", "7"+t.ID
	t.BookedAt, t.Precision = bank.StartOfDay(t.BookedAt), bank.Day
	return t
}

func (s *shop) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Error(err)
	}
}

func (s *shop) order(request ledger.NewOrder) ledger.Order {
	s.t.Helper()
	order, _, err := s.CreateOrder(s.t.Context(), request)
	s.check(err)
	return order
}

func (s *shop) record(transfers ...bank.Transfer) {
	s.t.Helper()
	_, err := s.Record(s.t.Context(), transfers...)
	s.check(err)
}

func (s *shop) match() {
	s.t.Helper()
	_, err := queue.NewDrainer(s.pg.DB, slog.Default(), queue.Options{}, s.Handler()).Drain(s.t.Context())
	s.check(err)
}

// receive records and matches each transfer in turn.
func (s *shop) receive(transfers ...bank.Transfer) {
	s.t.Helper()
	for _, transfer := range transfers {
		s.record(transfer)
		s.match()
	}
}

func (s *shop) wantOrder(code string, status ledger.OrderStatus, paid int64) ledger.Order {
	s.t.Helper()
	order, err := s.Order(s.t.Context(), code)
	if err != nil || order.Status != status || order.Paid != paid {
		s.t.Errorf("order %s is %s with %d paid, want %s with %d (%v)", code, order.Status, order.Paid, status, paid, err)
	}
	return order
}

func (s *shop) want(what string, got []string, want ...string) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// states gives each transaction's status, with its reason if it has one.
func (s *shop) states() []string {
	return s.pg.Strings(s.t, `SELECT trim(status || ' ' || review_reason) FROM tingting.transactions ORDER BY id`)
}

func (s *shop) notices() []string {
	return s.pg.Strings(s.t, `SELECT payload ->> 'text' FROM tingting.task_queue WHERE kind = 'telegram.send' ORDER BY id`)
}

func (s *shop) events() []string {
	return s.pg.Strings(s.t, `
		SELECT concat_ws(' v', payload ->> 'type', payload -> 'data' ->> 'version') FROM tingting.task_queue WHERE kind = 'webhook.send' ORDER BY id`)
}
