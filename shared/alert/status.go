package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/token"
)

// Status is the health of the whole shop at one moment.
type Status struct {
	At          time.Time // on the database's clock
	OAs         []token.Account
	DeadLetters []token.DeadLetter
	Tasks       []queue.LaneHealth
	Money       report.Health
	Problems    []Problem // what in the above needs a person, acknowledged or not

	alertsOpen bool
}

// Problem is something that needs a person, in the shop's language.
type Problem struct {
	Key           string // the same for as long as it is the same thing, such as "zalo:123"
	Subject, Text string

	episode     string // another one is news
	mark, count int64  // a higher one is news
	deadLetter  int64
}

// Check looks at one more part of the shop. It adds its reading to a batch, and
// after that has run, the function that it returns says what needs a person.
type Check func(*pgx.Batch, *Watcher) func() []Problem

// newCheck makes a Check that judges one reading.
func newCheck[T any](reading store.Reading[T], judge func(*Watcher, T) []Problem) Check {
	return func(batch *pgx.Batch, w *Watcher) func() []Problem {
		var found T
		reading.In(batch, &found)
		return func() []Problem { return judge(w, found) }
	}
}

// Status reads in one round trip, and changes nothing.
func (w *Watcher) Status(ctx context.Context) (Status, error) {
	return w.StatusWith(ctx, &pgx.Batch{})
}

// StatusWith is Status, and runs the caller's batch in the same round trip.
func (w *Watcher) StatusWith(ctx context.Context, batch *pgx.Batch) (Status, error) {
	var s Status
	var zalo token.Health
	batch.Queue(`SELECT now(), EXISTS (SELECT FROM tingting.alerts WHERE resolved_at IS NULL)`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&s.At, &s.alertsOpen) })
	w.opts.Tokens.Health().In(batch, &zalo)
	queue.Health().In(batch, &s.Tasks)
	report.ReadHealth(w.opts.Gateways).In(batch, &s.Money)
	var verdicts []func() []Problem
	for _, check := range w.opts.Checks {
		verdicts = append(verdicts, check(batch, w))
	}
	if err := w.opts.DB.SendBatch(ctx, batch).Close(); err != nil {
		return Status{}, fmt.Errorf("read the shop's health from the database: %w", err)
	}
	s.OAs, s.DeadLetters = zalo.Accounts, zalo.DeadLetters
	s.Problems = slices.Concat(w.zaloProblems(s.OAs, s.DeadLetters), w.taskProblems(s.Tasks), w.moneyProblems(s.Money, s.At))
	for _, verdict := range verdicts {
		s.Problems = append(s.Problems, verdict()...)
	}
	return s, nil
}

func (w *Watcher) databaseProblem(err error) Problem {
	return Problem{
		Subject: w.say("Tingting không dùng được cơ sở dữ liệu", "Tingting cannot use its database"),
		Text: lines(
			w.say("Chưa tạo được đơn, không có thông báo tiền vào, và kết nối Zalo không được gia hạn. Tiền khách chuyển vẫn được giữ lại, và tự ghi sổ khi cơ sở dữ liệu chạy lại.",
				"No order can be made, no payment is announced, and Zalo's connection is not renewed. Payments are kept, and are booked by themselves when it is back."),
			w.next("mở trang của nhà cung cấp cơ sở dữ liệu, xem nó còn chạy và còn hạn mức không, hoặc chuyển tin này cho người cài đặt Tingting.",
				"open the database provider's dashboard and see that it is running and within its quota, or pass this on to whoever set Tingting up."),
			w.command("tingting doctor"), w.cause(err.Error())),
	}
}

// quote makes text from outside fit one line of an alert.
func (w *Watcher) quote(text string) string {
	return plain.Quote(text, 400, w.opts.Secrets...)
}
