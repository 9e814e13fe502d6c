package find

import "github.com/tingting/tingting/shared/books/ledger"

// A search is a condition on a row's id, to stand beside a list's other filters.
// In these functions, queries names the parameter that holds searchQueries.
//
// The index gives its rows in no order, so all must be read to find the newest. That is
// quick for a rare word. A common one is among the newest rows too, so those are walked.

// window is the rows that a list shows.
type window struct {
	filter string // the list's other conditions, with its cursor
	order  string
	size   string
}

// clauses picks the window's rows that a search finds.
func (w window) clauses(matches string) string {
	return `WHERE ` + w.filter + ` AND ` + matches + ` ORDER BY ` + w.order + ` LIMIT ` + w.size
}

const (
	// common is how many rows make a word common, and how many are walked for it.
	common = "4000"
	// ordersFound bounds the orders whose transactions a search adds to its own.
	ordersFound = "200"
)

// searched is a table with an index of words.
type searched struct{ table, alias, words, find string }

var (
	inOrders       = searched{"tingting.orders", "o", ledger.OrderWords, "tingting.find_orders"}
	inTransactions = searched{"tingting.transactions", "t", ledger.TransactionWords, "tingting.find_transactions"}
)

// lookUp gives one row: the query that counts, and ids that include all in the window, or all there are if that is nil.
func (s searched) lookUp(queries string, w *window) string {
	if w == nil {
		return s.find + `(` + queries + `, NULL)`
	}
	return `LATERAL (
		SELECT query, CASE WHEN cardinality(first.ids) < ` + common + ` THEN first.ids ELSE (
			WITH walked AS MATERIALIZED (
				SELECT id, ` + s.words + ` @@ first.query AS hit
				FROM (SELECT * FROM ` + s.table + ` ` + s.alias + ` WHERE ` + w.filter + ` ORDER BY ` + w.order + ` LIMIT ` + common + `) ` + s.alias + `),
			hits AS MATERIALIZED (SELECT id FROM walked WHERE hit LIMIT ` + w.size + `)
			SELECT CASE WHEN (SELECT count(*) FROM hits) = ` + w.size + ` OR (SELECT count(*) FROM walked) < ` + common + ` THEN ARRAY(TABLE hits)
			            ELSE (` + s.find + `(ARRAY[first.query], NULL)).ids END) END AS ids
		FROM ` + s.find + `(` + queries + `, ` + common + `) first)`
}

func tsqueries(parameter string) string { return parameter + `::text[]::tsquery[]` }

// orderMatches holds for the orders o that a search finds. With a window, it may leave out those beyond it.
func orderMatches(queries string, w *window) string {
	return `(` + queries + `::text[] IS NULL OR o.id = ANY ((SELECT ids FROM ` + inOrders.lookUp(tsqueries(queries), w) + ` found)::bigint[]))`
}

// transactionMatches is orderMatches for the transactions t, which are found by their own words or by
// their order's. A memo's word may be unfinished only if no order has it whole either.
func transactionMatches(queries string, w *window) string {
	all := tsqueries(queries)
	own := `CASE WHEN orders.ids <> '{}' AND orders.query = (` + all + `)[1] THEN ARRAY[orders.query] ELSE ` + all + ` END`
	return `(` + queries + `::text[] IS NULL OR t.id = ANY ((
		SELECT own.ids || ARRAY(
			SELECT transaction_id FROM tingting.allocations
			WHERE order_id = ANY (ARRAY(SELECT id FROM unnest(orders.ids) id ORDER BY id DESC LIMIT ` + ordersFound + `))
			GROUP BY transaction_id, order_id HAVING sum(amount) <> 0)
		FROM (SELECT * FROM ` + inOrders.lookUp(all, &window{"true", "o.id DESC", ordersFound}) + ` found OFFSET 0) orders,
		     ` + inTransactions.lookUp(own, w) + ` own)::bigint[]))`
}
