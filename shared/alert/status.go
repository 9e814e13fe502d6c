package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/plain"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/report"
	"github.com/tingting/tingting/shared/token"
)

// Status is the health of the whole shop at one moment.
type Status struct {
	At          time.Time // on the database's clock
	OAs         []token.Account
	DeadLetters []token.DeadLetter
	Tasks       []queue.KindHealth
	Money       report.Health
	Problems    []Problem // what in the above needs a person, acknowledged or not
}

// Problem is something that needs a person, in the shop's language.
type Problem struct {
	Key           string // the same for as long as it is the same thing, such as "zalo:123"
	Subject, Text string

	episode     string // another one is news
	mark, count int64  // a higher one is news
	deadLetter  int64
}

// Check looks at one more part of the shop, and returns what needs a person.
type Check func(context.Context, *Watcher) ([]Problem, error)

// Status reads, and changes nothing.
func (w *Watcher) Status(ctx context.Context) (Status, error) {
	var s Status
	err := w.db.QueryRow(ctx, `SELECT now()`).Scan(&s.At)
	if err != nil {
		return Status{}, fmt.Errorf("reach the database: %w", err)
	}
	// Letters before states: a state is then never older than the letter that it explains.
	if s.DeadLetters, err = w.opts.Tokens.DeadLetters(ctx); err != nil {
		return Status{}, err
	}
	if s.OAs, err = w.opts.Tokens.Accounts(ctx); err != nil {
		return Status{}, err
	}
	if s.Tasks, err = queue.Health(ctx, w.db); err != nil {
		return Status{}, fmt.Errorf("read the queue's health: %w", err)
	}
	if s.Money, err = report.ReadHealth(ctx, w.db, w.opts.Gateways); err != nil {
		return Status{}, fmt.Errorf("read the books' health: %w", err)
	}
	s.Problems = slices.Concat(w.zaloProblems(s.OAs, s.DeadLetters), w.taskProblems(s.Tasks), w.moneyProblems(s.Money, s.At))
	for _, check := range w.opts.Checks {
		problems, err := check(ctx, w)
		if err != nil {
			return Status{}, err
		}
		s.Problems = append(s.Problems, problems...)
	}
	return s, nil
}

func (w *Watcher) databaseProblem(err error) Problem {
	return Problem{
		Subject: w.say("Tingting không dùng được cơ sở dữ liệu", "Tingting cannot use its database"),
		Text: lines(
			w.say("Tiền vào chưa được ghi sổ và token Zalo không được làm mới cho đến khi khắc phục xong.",
				"Until this is mended, no transfer is booked and no Zalo token is refreshed."),
			w.cause(err.Error()),
			w.next("kiểm tra Postgres còn chạy và còn hạn mức, rồi chạy `tingting doctor`. Khi đã ổn, chạy `tingting run refresh`, và `tingting reconcile` để lấy lại các giao dịch bị lỡ.",
				"check that Postgres is running and within its quota, then run `tingting doctor`. Once it is back, run `tingting run refresh`, and `tingting reconcile` to fetch the transfers that were missed.")),
	}
}

// quote makes text from outside fit one line of an alert.
func (w *Watcher) quote(text string) string {
	return plain.Quote(text, 400, w.opts.Secrets...)
}
