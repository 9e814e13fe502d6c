// Package find lists and searches the books, and suggests the orders that money
// may be for. It changes nothing, and each query keeps to an index as the books grow.
package find

import (
	"context"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// OrderFilter picks orders. A zero field does not filter.
type OrderFilter struct {
	Statuses     []ledger.OrderStatus
	Reference    string
	CustomerCode string
	Search       string    // what a person typed or pasted
	From, Until  time.Time // placed in [From, Until)
	UpdatedAfter time.Time
	DueAfter     time.Time
	Owing        bool
	Overdue      bool
	Holding      bool  // cancelled, and holding money that is not kept
	Overpaid     bool  // open, with money to spare
	Before       int64 // the cursor
	Limit        int
}

// orderFilterSQL is all of an OrderFilter but its search, which is $3, Owing, which is $8, and its page.
const orderFilterSQL = hasStatus + ` AND ($2::text = '' OR o.reference = $2)
	AND ($4::timestamptz IS NULL OR o.placed_at >= $4) AND ($5::timestamptz IS NULL OR o.placed_at < $5)
	AND ($6::timestamptz IS NULL OR o.updated_at > $6) AND ($7::timestamptz IS NULL OR o.awaits_due AND o.due_at > $7)
	AND ($9::timestamptz IS NULL OR o.owed > 0 AND o.due_at < $9)
	AND (NOT $10::boolean OR o.cancelled AND o.paid > o.kept) AND (NOT $11::boolean OR NOT o.cancelled AND o.paid + o.returned > o.amount)
	AND ($12::text = '' OR o.customer_code = $12)`

// Owing is said in two ways, for the planner. A sum reads the index of what is owed. For a page, the planner
// must not take owing for a rare thing among the open orders, and read them all to sort them.
const (
	owingInSum  = ` AND (NOT $8::boolean OR o.owed > 0)`
	owingOnPage = ` AND (NOT $8::boolean OR sign(o.owed) <> 0 AND o.status <> 'paid')`
)

// WhereOrders is Where for orders, on the table o.
func WhereOrders(books *ledger.Ledger, f OrderFilter) (Condition, error) {
	if slices.ContainsFunc(f.Statuses, func(s ledger.OrderStatus) bool { return !slices.Contains(ledger.OrderStatuses, s) }) {
		return Condition{}, fault.Invalid("invalid_status", "status must be pending, partial, deposited, paid, overpaid or cancelled")
	}
	var dueBefore time.Time
	if f.Overdue {
		dueBefore = ledger.OverdueBefore()
	}
	return Condition{orderFilterSQL + owingInSum + ` AND ` + orderMatches("$3", nil), []any{
		f.Statuses, plain.Line(f.Reference), searchQueries(books, f.Search), orNull(f.From), orNull(f.Until),
		orNull(f.UpdatedAfter), orNull(f.DueAfter), f.Owing, orNull(dueBefore), f.Holding, f.Overpaid, memo.Compact(f.CustomerCode),
	}}, nil
}

// Orders returns a page, newest first, and the Before of the next page or zero.
func Orders(ctx context.Context, books *ledger.Ledger, f OrderFilter) (page []ledger.Order, next int64, err error) {
	where, err := WhereOrders(books, f)
	if err != nil {
		return nil, 0, err
	}
	type numbered struct {
		ledger.Order
		ID int64 `json:"id"`
	}
	shown := window{orderFilterSQL + owingOnPage + ` AND ($13::bigint = 0 OR o.id < $13)`, "o.id DESC", "$14::bigint"}
	rows, err := store.ReadJSON[numbered](ctx, books.DB(), `
		SELECT to_json(x) FROM (SELECT o.id, `+ledger.WholeOrderFields+` FROM tingting.orders o `+shown.clauses(orderMatches("$3", &shown))+`) x`,
		append(where.Args, f.Before, f.Limit+1)...)
	rows, next = store.Page(rows, f.Limit, func(o numbered) int64 { return o.ID })
	page = make([]ledger.Order, len(rows))
	for i, row := range rows {
		page[i] = books.Show(row.Order)
	}
	return page, next, err
}

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
