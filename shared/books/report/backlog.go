package report

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// countLimit is where the count of a backlog stops, so that it costs the same however long it has been left.
const countLimit = "1000"

// Backlog is a sum of things that wait. From 1000 on it is only the first 1000 of them.
type Backlog struct {
	bank.Sum
	whole bool // all were counted, however many
}

// Capped reports whether there may be more than is counted.
func (b Backlog) Capped() bool { return b.Count >= 1000 && !b.whole }

// Number is the count, or "999+".
func (b Backlog) Number() string {
	if b.Capped() {
		return "999+"
	}
	return strconv.FormatInt(b.Count, 10)
}

// Total is the amount, with a + if there may be more.
func (b Backlog) Total() string {
	if b.Capped() {
		return bank.Format(b.Amount) + "+"
	}
	return bank.Format(b.Amount)
}

// backlog is the JSON of a Backlog over a query of one column of amounts.
func backlog(query string) string { return backlogUpTo(countLimit, query) }

func backlogUpTo(limit, query string) string {
	return `(SELECT json_build_object('count', count(*), 'amount', coalesce(sum(amount), 0)) FROM (` + query + ` LIMIT ` + limit + `) AS b (amount))`
}

// OpenOrders are the orders that need something.
type OpenOrders struct {
	Owing   Backlog `json:"owing"`   // with what they are owed
	Overdue Backlog `json:"overdue"` // part of Owing
	Holding Backlog `json:"holding"` // cancelled, with the money that they still hold
}

// ReadOpenOrders counts the orders that need something.
func ReadOpenOrders() store.Reading[OpenOrders] {
	return store.Row(pgx.RowTo[OpenOrders], `SELECT json_build_object(
		'owing', `+backlog(`SELECT owed FROM tingting.orders WHERE owed > 0 ORDER BY owed DESC`)+`,
		'overdue', `+backlog(`SELECT owed FROM tingting.orders WHERE owed > 0 AND due_at < $1 ORDER BY due_at DESC`)+`,
		'holding', `+backlog(`SELECT paid - kept FROM tingting.orders WHERE cancelled AND paid > kept`)+`)`, ledger.OverdueBefore())
}

// OrderTotals counts the orders that a filter picks, and adds up what they owe or, if cancelled, hold.
// Unless whole is asked for, it stops where any Backlog does.
func (r *Reports) OrderTotals(ctx context.Context, filter find.OrderFilter, whole bool) (Backlog, error) {
	where, err := find.WhereOrders(r.books, filter)
	if err != nil {
		return Backlog{}, err
	}
	totals, limit := Backlog{whole: whole}, countLimit
	if whole {
		limit = "ALL"
	}
	amount := `o.owed`
	if filter.Holding {
		amount = `o.paid - o.kept`
	}
	err = r.readOnIndex(ctx, limit, &totals.Sum, `SELECT `+backlogUpTo(limit, `SELECT `+amount+` FROM tingting.orders o WHERE `+where.SQL), where.Args)
	return totals, err
}

// Awaiting is the transactions that wait for a person. Each is counted, but only
// real money in that no order has is added up: no copy, and no debit.
type Awaiting struct {
	Review    Backlog `json:"review"`
	Unmatched Backlog `json:"unmatched"` // with what a split has left over
	// Newest is the largest id of either kind, or zero.
	Newest int64 `json:"newest"`
}

// All is both kinds together: the cards of the page To review.
func (a Awaiting) All() Backlog {
	all := Backlog{Sum: a.Review.Sum, whole: !a.Review.Capped() && !a.Unmatched.Capped()}
	all.Add(a.Unmatched.Sum)
	return all
}

// ReadAwaiting counts the transactions that wait for a person now.
func ReadAwaiting() store.Reading[Awaiting] {
	return store.Row(pgx.RowTo[Awaiting], `SELECT `+awaiting, "infinity")
}

// awaiting is the JSON of Awaiting, for what arrived before the time $1.
var awaiting = `json_build_object(
	'review', ` + backlog(`SELECT waiting FROM `+counted+` WHERE t.status = 'review' AND t.created_at < $1 ORDER BY t.id DESC`) + `,
	'unmatched', ` + backlog(`SELECT waiting FROM `+counted+` WHERE t.waits AND t.status <> 'review' AND t.created_at < $1 ORDER BY t.created_at DESC`) + `,
	'newest', (SELECT max((SELECT id FROM tingting.transactions WHERE waits AND direction = way ORDER BY direction, id DESC LIMIT 1))
	           FROM unnest('{in, out}'::text[]) way))`
