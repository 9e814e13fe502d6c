// Package report reads sums and files out of the books. Each sum is defined
// once, in this file, so that pages, messages and exports agree.
package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Reports are one shop's reports.
type Reports struct {
	db    *store.DB
	books *ledger.Ledger
}

// New returns the reports on these books.
func New(db *store.DB, books *ledger.Ledger) *Reports { return &Reports{db, books} }

// counted is each transaction t, with what it adds to each sum as part.
//
// Real money is what has been decided on and is not ignored, a possible copy, a
// test, on somebody else's account, or an opening balance. Takings are the real
// money in, less what is private. Refunds are the real money out that is on an order.
const counted = `
	tingting.transactions t,
	LATERAL (SELECT t.status NOT IN ('pending', 'ignored') AND t.gateway <> 'opening'
	                AND t.review_reason NOT IN ('possible_duplicate', 'changed_repeat', 'test_transfer', 'other_account') AS is_real) r,
	LATERAL (SELECT CASE WHEN is_real AND t.direction = 'in' THEN t.amount END AS money_in,
	                CASE WHEN is_real AND t.direction = 'out' THEN t.amount END AS money_out,
	                CASE WHEN is_real AND t.direction = 'in' THEN nullif(CASE t.label WHEN 'private' THEN t.allocated ELSE t.amount END, 0) END AS takings,
	                CASE WHEN is_real AND t.gateway = 'cash' THEN t.amount END AS cash,
	                CASE WHEN is_real AND t.direction = 'out' THEN nullif(t.allocated, 0) END AS refund,
	                CASE WHEN is_real AND t.direction = 'in' AND t.waits THEN t.amount - t.allocated END AS waiting) part`

// Sums add up some transactions.
type Sums struct {
	Count   int64    `json:"count"` // of all of them, also those that are in no sum
	In      bank.Sum `json:"money_in"`
	Out     bank.Sum `json:"money_out"`
	Takings bank.Sum `json:"takings"` // part of In
	Cash    bank.Sum `json:"cash"`    // part of In
	Refunds bank.Sum `json:"refunds"` // part of Out
}

func sumOf(column string) string {
	return `json_build_object('count', count(` + column + `), 'amount', coalesce(sum(` + column + `), 0))`
}

// sums is the JSON of Sums over rows of counted.
var sums = `json_build_object('count', count(*), 'money_in', ` + sumOf("money_in") + `, 'money_out', ` + sumOf("money_out") +
	`, 'takings', ` + sumOf("takings") + `, 'cash', ` + sumOf("cash") + `, 'refunds', ` + sumOf("refund") + `)`

// Totals adds up the transactions that a filter picks.
func (r *Reports) Totals(ctx context.Context, filter find.Filter) (totals Sums, err error) {
	where, err := find.Where(r.books, filter)
	if err != nil {
		return totals, err
	}
	err = r.db.QueryRow(ctx, `SELECT `+sums+` FROM `+counted+` WHERE `+where.SQL, where.Args...).Scan(&totals)
	return totals, err
}

// Day is the money that was booked on one day in Vietnam.
type Day struct {
	Day time.Time
	Sums
}

// ReadDays reads each of the n days that end with last's, oldest first.
func ReadDays(last time.Time, n int) store.Reading[[]Day] {
	first := bank.StartOfDay(last).AddDate(0, 0, 1-n)
	scan := func(row pgx.CollectableRow) ([]Day, error) {
		var byDay map[int]Sums
		err := row.Scan(&byDay)
		days := make([]Day, n)
		for i := range days {
			days[i] = Day{first.AddDate(0, 0, i), byDay[i]}
		}
		return days, err
	}
	return store.Row(scan, `
		SELECT json_object_agg(day, sums) FROM (
			SELECT floor(extract(epoch FROM t.booked_at - $1::timestamptz) / 86400)::int AS day, `+sums+` AS sums
			FROM `+counted+` WHERE t.booked_at >= $1 AND t.booked_at < $2 GROUP BY 1) each_day`, first, first.AddDate(0, 0, n))
}
