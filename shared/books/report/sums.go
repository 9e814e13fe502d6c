// Package report reads sums and files out of the books. Each sum is defined
// once, in this file, so that pages, messages and exports agree.
package report

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Reports are one shop's reports.
type Reports struct {
	db    *store.DB
	books *ledger.Ledger
}

// New returns the reports on these books.
func New(db *store.DB, books *ledger.Ledger) *Reports { return &Reports{db, books} }

// The parts of a transaction t that are added up: what is on orders, with its fees, and the rest.
const (
	wholeTransaction = `SELECT t.allocated AS on_orders, t.fees, t.amount - t.allocated AS rest`
	onlyRest         = `SELECT 0::bigint AS on_orders, 0::bigint AS fees, t.amount - t.allocated AS rest`
	oneOrdersShare   = `
		SELECT abs(sum(amount))::bigint AS on_orders, sum(fee)::bigint AS fees, 0::bigint AS rest FROM tingting.allocations
		WHERE transaction_id = t.id AND order_id = (SELECT id FROM tingting.orders WHERE code = $%d)`
)

// addendsOf is addends for the part of each transaction that a filter is about, and its parameter after args.
// A label, like waiting, is said only of the rest.
func addendsOf(filter find.Filter, args ...any) (string, []any) {
	switch {
	case filter.Label != "", filter.Waiting:
		return addends(onlyRest), args
	case filter.OrderCode != "":
		return addends(fmt.Sprintf(oneOrdersShare, len(args)+1)), append(args, memo.Compact(filter.OrderCode))
	}
	return addends(wholeTransaction), args
}

// addends is, for a part of the transaction t, what that adds to each sum.
//
// Real money is what has been decided on and is not ignored, a possible copy, a
// test, on somebody else's account, or an opening balance. Takings are the real
// money in, less what is private. Refunds are the real money out that is on an order, or gives back credit.
func addends(part string) string {
	return `
	LATERAL (` + part + `) part,
	LATERAL (SELECT t.status NOT IN ('pending', 'ignored') AND t.gateway <> 'opening'
	                AND t.review_reason NOT IN ('possible_duplicate', 'changed_repeat', 'test_transfer', 'other_account') AS is_real) r,
	LATERAL (SELECT CASE WHEN is_real AND t.direction = 'in' THEN on_orders + rest END AS money_in,
	                CASE WHEN is_real AND t.direction = 'out' THEN on_orders + rest END AS money_out,
	                CASE WHEN is_real AND t.direction = 'in' THEN nullif(on_orders + CASE t.label WHEN 'private' THEN 0 ELSE rest END, 0) END AS takings,
	                CASE WHEN is_real AND t.direction = 'out' THEN nullif(on_orders + CASE WHEN t.customer_code IS NULL THEN 0 ELSE rest END, 0) END AS refund,
	                CASE WHEN is_real THEN nullif(part.fees, 0) END AS fee,
	                CASE WHEN is_real AND t.direction = 'in' AND t.waits THEN rest END AS waiting) addend,
	LATERAL (SELECT CASE t.gateway WHEN 'cash' THEN takings END AS cash) in_cash`
}

// counted is each transaction t, with what it adds to each sum.
var counted = `tingting.transactions t, ` + addends(wholeTransaction)

// Sums add up some transactions.
type Sums struct {
	Count   int64    `json:"count"` // of all of them, also those that are in no sum
	In      bank.Sum `json:"money_in"`
	Out     bank.Sum `json:"money_out"`
	Takings bank.Sum `json:"takings"` // part of In
	Cash    bank.Sum `json:"cash"`    // part of Takings
	Refunds bank.Sum `json:"refunds"` // part of Out
	Fees    bank.Sum `json:"fees"`    // paid orders, and never reached the shop
}

func sumOf(column string) string {
	return `json_build_object('count', count(` + column + `), 'amount', coalesce(sum(` + column + `), 0))`
}

// sums is the JSON of Sums over rows of counted.
var sums = `json_build_object('count', count(*), 'money_in', ` + sumOf("money_in") + `, 'money_out', ` + sumOf("money_out") +
	`, 'takings', ` + sumOf("takings") + `, 'cash', ` + sumOf("cash") + `, 'refunds', ` + sumOf("refund") + `, 'fees', ` + sumOf("fee") + `)`

// Totals adds up the transactions that a filter picks, however many they are.
func (r *Reports) Totals(ctx context.Context, filter find.Filter) (Sums, error) {
	where, err := find.Where(r.books, filter)
	if err != nil {
		return Sums{}, err
	}
	return r.totals(ctx, filter, where, "ALL")
}

// quickLimit is the most transactions that QuickTotals adds up.
const quickLimit = 2000

// QuickTotals is Totals at a cost that does not grow with the books. It returns nil if the filter picks too many.
func (r *Reports) QuickTotals(ctx context.Context, filter find.Filter) (*Sums, error) {
	where, err := find.WhereNewest(r.books, filter, quickLimit+1)
	if err != nil {
		return nil, err
	}
	totals, err := r.totals(ctx, filter, where, strconv.Itoa(quickLimit+1))
	if err != nil || totals.Count > quickLimit {
		return nil, err
	}
	return &totals, nil
}

func (r *Reports) totals(ctx context.Context, filter find.Filter, where find.Condition, limit string) (totals Sums, err error) {
	picked, args := addendsOf(filter, where.Args...)
	err = r.readOnIndex(ctx, limit, &totals, `
		SELECT `+sums+` FROM (SELECT * FROM tingting.transactions t WHERE `+where.SQL+` LIMIT `+limit+`) t, `+picked, args)
	return totals, err
}

// readOnIndex reads one value. With a limit the planner hopes to fill it early, and would scan the whole table for rows that are rare.
func (r *Reports) readOnIndex(ctx context.Context, limit string, into any, sql string, args []any) error {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('jit', 'off', true), set_config('enable_seqscan', $1, true)`, strconv.FormatBool(limit == "ALL"))
	batch.Queue(sql, args...).QueryRow(func(row pgx.Row) error { return row.Scan(into) })
	return r.db.SendBatch(ctx, batch).Close()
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
