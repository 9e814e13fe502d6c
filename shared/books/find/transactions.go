package find

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Filter picks transactions. A zero field does not filter.
type Filter struct {
	Statuses     []ledger.Status
	Direction    bank.Direction
	Gateway      string
	OrderCode    string
	CustomerCode string // their credit, and what is on their orders
	Account      string // real or virtual
	Label        ledger.Label
	Waiting      bool      // only what waits for a person
	From, Until  time.Time // booked in [From, Until)
	Search       string    // what a person typed or pasted: of the memo, the bank's reference, the amount or the order
}

// IsZero reports whether the filter picks everything.
func (f Filter) IsZero() bool {
	return len(f.Statuses) == 0 && !f.Waiting && f.From.IsZero() && f.Until.IsZero() &&
		string(f.Direction)+f.Gateway+f.OrderCode+f.CustomerCode+f.Account+string(f.Label)+f.Search == ""
}

// Condition is a filter in SQL, with its parameters.
type Condition struct {
	SQL  string
	Args []any
}

// hasStatus holds for a row with any status of $1, or if $1 is empty. One status
// is an equality, because only then does an index give its rows in order.
const hasStatus = `
	CASE coalesce(cardinality($1::text[]), 0) WHEN 0 THEN true WHEN 1 THEN status = ($1::text[])[1] ELSE status = ANY ($1) END`

// filterSQL is all of a Filter but its search, which is $10.
const filterSQL = hasStatus + `
	AND ($2::text = '' OR t.direction = $2) AND ($3::text = '' OR t.gateway = $3)
	AND ($4::text = '' OR t.id = ANY (ARRAY(
		SELECT transaction_id FROM tingting.allocations WHERE order_id = (SELECT id FROM tingting.orders WHERE code = $4)
		GROUP BY transaction_id HAVING sum(amount) <> 0)))
	AND ($5::text = '' OR t.account = $5 OR t.virtual_account <> '' AND upper(t.virtual_account) = $5)
	AND ($6::text = '' OR t.label = $6) AND (NOT $7::boolean OR t.waits)
	AND ($8::timestamptz IS NULL OR t.booked_at >= $8) AND ($9::timestamptz IS NULL OR t.booked_at < $9)
	AND ($11::text = '' OR t.id = ANY (ARRAY(
		SELECT id FROM tingting.transactions WHERE customer_code = $11
		UNION ALL
		SELECT transaction_id FROM tingting.allocations WHERE order_id = ANY (ARRAY(SELECT id FROM tingting.orders WHERE customer_code = $11))
		GROUP BY transaction_id HAVING sum(amount) <> 0)))`

// Where checks a filter and puts it in SQL on the table t, so that a list, its sums and its export pick the same rows.
func Where(books *ledger.Ledger, f Filter) (Condition, error) {
	gateways := append(gateway.IDs(), string(ledger.Cash), string(ledger.Refund), string(ledger.Opening))
	switch {
	case slices.ContainsFunc(f.Statuses, func(s ledger.Status) bool { return !slices.Contains(ledger.Statuses, s) }):
		return Condition{}, fault.Invalid("invalid_status", "status must be pending, matched, unmatched, review or ignored")
	case !slices.Contains([]bank.Direction{"", bank.In, bank.Out}, f.Direction):
		return Condition{}, fault.Invalid("invalid_direction", "direction must be in or out")
	case f.Gateway != "" && !slices.Contains(gateways, f.Gateway):
		return Condition{}, fault.Invalid("invalid_gateway", "gateway must be one of %s", strings.Join(gateways, ", "))
	case !slices.Contains([]ledger.Label{"", ledger.Sale, ledger.Expense, ledger.Private}, f.Label):
		return Condition{}, fault.Invalid("invalid_label", "label must be sale, expense or private")
	}
	return Condition{filterSQL + ` AND ` + transactionMatches("$10", nil), []any{
		f.Statuses, f.Direction, f.Gateway, memo.Compact(f.OrderCode), bank.NormalAccount(plain.Line(f.Account)), f.Label, f.Waiting,
		orNull(f.From), orNull(f.Until), searchQueries(books, f.Search), memo.Compact(f.CustomerCode),
	}}, nil
}

// WhereNewest is Where for a reader that stops after so many rows, which lets a search stop there too.
func WhereNewest(books *ledger.Ledger, f Filter, rows int) (Condition, error) {
	where, err := Where(books, f)
	where.SQL = filterSQL + ` AND ` + transactionMatches("$10", &window{filterSQL, "t.id DESC", strconv.Itoa(rows)})
	return where, err
}

// Page asks for part of a list.
type Page struct {
	Before int64 // the cursor
	Limit  int
	// ByBooking sorts by when the bank booked the money, and not by when it was reported.
	ByBooking bool
}

// Transactions returns a page, newest first, and the Before of the next page or zero.
func Transactions(ctx context.Context, books *ledger.Ledger, f Filter, p Page) (page []ledger.Transaction, next int64, err error) {
	where, err := Where(books, f)
	if err != nil {
		return nil, 0, err
	}
	shown := window{filterSQL + ` AND ($12::bigint = 0 OR t.id < $12)`, "t.id DESC", "$13::bigint"}
	if p.ByBooking {
		shown.filter = filterSQL + ` AND ($12::bigint = 0 OR (t.booked_at, t.id) < ((SELECT booked_at FROM tingting.transactions WHERE id = $12), $12))`
		shown.order = "t.booked_at DESC, t.id DESC"
	}
	page, err = books.ReadTransactions(ctx, shown.clauses(transactionMatches("$10", &shown)), append(where.Args, p.Before, p.Limit+1)...)
	page, next = store.Page(page, p.Limit, func(t ledger.Transaction) int64 { return t.ID })
	return page, next, err
}
