// Package bookstest gives a test one shop's books, with the intake before them
// and the dispatch of events after. Notices stay in the queue, to be read.
package bookstest

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// Morning is a moment of yesterday.
var Morning = bank.StartOfDay(time.Now()).Add(-bank.Day + 9*time.Hour + 15*time.Minute + 42*time.Second)

// Shop is the books of a shop that speaks English. Its methods fail the test on any error.
type Shop struct {
	*ledger.Ledger
	T        testing.TB
	PG       *pgtest.Database
	Recorder *intake.Recorder
	Reports  *report.Reports
	Notices  notice.Notices
}

// New returns a shop on a database of its own. accounts is as TINGTING_OTHER_ACCOUNTS; by default it has the stand-ins' account.
func New(t testing.TB, accounts ...string) *Shop {
	t.Helper()
	return On(t, pgtest.New(t), accounts...)
}

// On returns a shop on a database.
func On(t testing.TB, pg *pgtest.Database, accounts ...string) *Shop {
	t.Helper()
	if accounts == nil {
		accounts = []string{"MB:" + standin.ShopAccount + ":SEVQR"}
	}
	payees, err := vietqr.ParsePayees(strings.Join(accounts, ","))
	if err != nil {
		t.Fatal(err)
	}
	return open(t, pg, ledger.Options{Payees: payees})
}

// WithCounterSales returns the same shop after it has set TINGTING_COUNTER_SALES_UP_TO.
func (s *Shop) WithCounterSales(upTo int64) *Shop {
	return open(s.T, s.PG, ledger.Options{Payees: s.Payees(), CounterSales: ledger.CounterSales{UpTo: upTo, Clued: find.Clued}})
}

func open(t testing.TB, pg *pgtest.Database, options ledger.Options) *Shop {
	options.PayURL = func(code string) string { return "https://shop.example/pay/" + code }
	books := ledger.New(pg.DB, options)
	notices := notice.Notices{Language: i18n.English, Team: notice.Team{Telegram: true}, Books: books, ConsoleURL: "https://shop.example/console"}
	return &Shop{books, t, pg, intake.NewRecorder(pg.DB, notices.Ping), report.New(pg.DB, books), notices}
}

// Credit is a transfer as SePay's webhook reports it.
func Credit(id int, amount int64, memo string) bank.Transfer {
	return bank.Transfer{
		Gateway: "sepay", Road: "sepay.webhook", ID: fmt.Sprint(id), Direction: bank.In, Amount: amount, Account: standin.ShopAccount,
		Reference: fmt.Sprint("FT", id), Memo: memo, BookedAt: Morning, Precision: time.Second, Raw: []byte("{}"),
	}
}

// Debit is Credit for money out.
func Debit(id int, amount int64, memo string) bank.Transfer {
	return With(Credit(id, amount, memo), func(t *bank.Transfer) { t.Direction = bank.Out })
}

// With returns a changed copy of a transfer.
func With(t bank.Transfer, change func(*bank.Transfer)) bank.Transfer {
	change(&t)
	return t
}

// At returns the transfer as booked at another time.
func At(t bank.Transfer, at time.Time) bank.Transfer {
	t.BookedAt = at.Truncate(time.Second)
	return t
}

// ByList is the same transfer in SePay's list, whose ids are unrelated.
func ByList(t bank.Transfer) bank.Transfer {
	t.Road, t.ID = "sepay.list", "uuid-"+t.ID
	return t
}

// ByCasso is the same transfer at a second gateway, which knows only its day.
func ByCasso(t bank.Transfer) bank.Transfer {
	t.Gateway, t.Road, t.ID = "casso", "casso.v1", "7"+t.ID
	t.BookedAt, t.Precision = bank.StartOfDay(t.BookedAt), bank.Day
	return t
}

// Check fails the test if err is not nil.
func (s *Shop) Check(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Error(err)
	}
}

// Did is Check for an act on a transaction.
func (s *Shop) Did(t ledger.Transaction, err error) ledger.Transaction {
	s.T.Helper()
	s.Check(err)
	return t
}

// DidOrder is Check for an act on an order.
func (s *Shop) DidOrder(order ledger.Order, err error) ledger.Order {
	s.T.Helper()
	s.Check(err)
	return order
}

// NewOrder creates an order.
func (s *Shop) NewOrder(request ledger.NewOrder) ledger.Order {
	s.T.Helper()
	order, _, err := s.CreateOrder(s.T.Context(), ledger.Actor{}, request)
	s.Check(err)
	return order
}

// Bill creates an order with a code of the shop's own.
func (s *Shop) Bill(code string, amount int64) ledger.Order {
	s.T.Helper()
	return s.NewOrder(ledger.NewOrder{Reference: code, Code: code, Amount: amount})
}

// Enter books cash or a refund under a key of its own.
func (s *Shop) Enter(code string, kind ledger.EntryKind, amount int64) ledger.Order {
	s.T.Helper()
	order, _, err := s.AddEntry(s.T.Context(), ledger.ByAPI, code, ledger.Entry{Kind: kind, Amount: amount, Key: fmt.Sprint(kind, amount)})
	s.Check(err)
	return order
}

// Record stores transfers without matching them.
func (s *Shop) Record(transfers ...bank.Transfer) {
	s.T.Helper()
	_, err := s.Recorder.Record(s.T.Context(), "sepay", bank.Batch{Transfers: transfers})
	s.Check(err)
}

// Drain matches what was recorded, and dispatches the events.
func (s *Shop) Drain() {
	s.T.Helper()
	handlers := append(s.Handlers(), dispatch.Handler(s.Ledger, s.Notices.Consume))
	_, err := queue.NewDrainer(s.PG.DB, slog.Default(), queue.Options{}, handlers...).Drain(s.T.Context())
	s.Check(err)
}

// Receive records and matches each transfer in turn.
func (s *Shop) Receive(transfers ...bank.Transfer) {
	s.T.Helper()
	for _, transfer := range transfers {
		s.Record(transfer)
		s.Drain()
	}
}

// WantOrder checks an order's status and paid, and returns it.
func (s *Shop) WantOrder(code string, status ledger.OrderStatus, paid int64) ledger.Order {
	s.T.Helper()
	order, err := s.Order(s.T.Context(), code)
	if err != nil || order.Status != status || order.Paid != paid {
		s.T.Errorf("order %s is %s with %d paid, want %s with %d (%v); states %q", code, order.Status, order.Paid, status, paid, err, s.States())
	}
	return order
}

// Want compares two lists.
func (s *Shop) Want(what string, got []string, want ...string) {
	s.T.Helper()
	if !slices.Equal(got, want) {
		s.T.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// States gives each transaction's status, with its reason or label if it has one.
func (s *Shop) States() []string {
	return s.PG.Strings(s.T, `SELECT concat_ws(' ', status, nullif(review_reason, ''), nullif(label, '')) FROM tingting.transactions ORDER BY id`)
}

// Told returns all that the team has been told.
func (s *Shop) Told() []string {
	s.Drain()
	return s.PG.Strings(s.T, `SELECT payload ->> 'text' FROM tingting.task_queue WHERE kind = 'telegram.notice' ORDER BY id`)
}

// Feed returns the type of each event, with an order's version, but for those that are not forwarded by default.
func (s *Shop) Feed() (feed []string) {
	s.T.Helper()
	events, _, err := s.Events(s.T.Context(), ledger.EventFilter{Limit: 1000})
	s.Check(err)
	for _, e := range events {
		switch {
		case e.Type == ledger.OrderCreated, e.Type == ledger.OrderPaymentReceived, strings.HasSuffix(e.Type, ".updated"):
		case strings.HasPrefix(e.Type, "order."):
			feed = append(feed, fmt.Sprint(e.Type, " v", e.Order.Version))
		default:
			feed = append(feed, e.Type)
		}
	}
	return feed
}

// Totals adds up all the books.
func (s *Shop) Totals() report.Sums {
	s.T.Helper()
	totals, err := s.Reports.Totals(s.T.Context(), find.Filter{})
	s.Check(err)
	return totals
}

// Unbalanced describes every way in which the allocations do not add up. In right books there is none.
func Unbalanced(t testing.TB, pg *pgtest.Database) []string {
	t.Helper()
	return pg.Strings(t, `
		WITH share AS (SELECT transaction_id, order_id, sum(amount) AS amount, sum(fee) AS fee FROM tingting.allocations
		               GROUP BY 1, 2 HAVING sum(amount) <> 0 OR sum(fee) <> 0)
		SELECT format('order %s has paid %s, and allocations of %s', code, paid, total)
		FROM tingting.orders LEFT JOIN (SELECT order_id AS id, sum(amount + fee) AS total FROM share GROUP BY 1) s USING (id) WHERE paid <> coalesce(total, 0)
		UNION ALL
		SELECT format('the %s transaction %s of %s has allocations of %s', status, id, amount, total)
		FROM tingting.transactions LEFT JOIN (SELECT transaction_id AS id, sum(abs(amount)) AS total FROM share GROUP BY 1) s USING (id)
		WHERE coalesce(total, 0) > amount OR coalesce(total, 0) <> allocated OR (total IS NOT NULL OR customer_code IS NOT NULL) <> (status = 'matched')
		UNION ALL
		SELECT format('transaction %s counts the wrong way on order %s', t.id, s.order_id)
		FROM share s JOIN tingting.transactions t ON t.id = s.transaction_id WHERE (s.amount > 0) <> (t.direction = 'in')`)
}
