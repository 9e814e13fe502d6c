package find

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// CustomerFilter picks customers. A zero field does not filter.
type CustomerFilter struct {
	Search    string // what a person typed: of the code, the reference, the name, the phone or the e-mail address
	Reference string
	Owing     bool
	Cursor    string
	Limit     int
}

// CustomerPage is part of a list of customers, with the sums of the whole list.
type CustomerPage struct {
	Customers []ledger.Payer `json:"customers"`
	Next      *string        `json:"next"` // the Cursor of the next page
	Total     CustomerTotal  `json:"total"`
}

// CustomerTotal adds up some customers.
type CustomerTotal struct {
	Count   int64 `json:"count"`
	Owed    int64 `json:"owed"`
	Overdue int64 `json:"overdue"`
	Credit  int64 `json:"credit"`
}

// Customers returns a page, those who owe most first, in one round trip.
func Customers(ctx context.Context, books *ledger.Ledger, f CustomerFilter) (CustomerPage, error) {
	var owed, id int64
	if _, err := fmt.Sscanf(f.Cursor, "%d_%d", &owed, &id); f.Cursor != "" && err != nil {
		return CustomerPage{}, fault.Invalid("invalid_cursor", "cursor must be the next of an earlier page")
	}
	type numbered struct {
		ledger.Payer
		ID int64 `json:"id"`
	}
	var read struct {
		Rows  []numbered    `json:"rows"`
		Total CustomerTotal `json:"total"`
	}
	starts, compact := customerPatterns(f.Search)
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('jit', 'off', true)`)
	batch.Queue(`
		WITH picked AS MATERIALIZED (
			SELECT * FROM `+ledger.Payers+` c
			WHERE ($1::text[] IS NULL OR ' ' || folded LIKE ALL ($1) OR replace(folded, ' ', '') LIKE ANY ($2::text[]))
			  AND ($3::text = '' OR id = (SELECT id FROM tingting.customers WHERE reference_key = $3)) AND (NOT $4::boolean OR owed > 0))
		SELECT json_build_object(
			'rows', ARRAY(SELECT to_json(picked) FROM picked WHERE $6::bigint = 0 OR (-owed, id) > (-$5::bigint, $6) ORDER BY owed DESC, id LIMIT $7),
			'total', (SELECT to_json(x) FROM (SELECT count(*), sum(owed) AS owed, sum(overdue) AS overdue, sum(credit) AS credit FROM picked) x))`,
		starts, compact, ledger.CustomerKey(f.Reference), f.Owing, owed, id, f.Limit+1).QueryRow(func(row pgx.Row) error { return row.Scan(&read) })
	if err := books.DB().SendBatch(ctx, batch).Close(); err != nil {
		return CustomerPage{}, err
	}
	page := CustomerPage{Customers: []ledger.Payer{}, Total: read.Total}
	if len(read.Rows) > f.Limit {
		read.Rows = read.Rows[:f.Limit]
		page.Next = new(fmt.Sprintf("%d_%d", read.Rows[f.Limit-1].Owed, read.Rows[f.Limit-1].ID))
	}
	for _, row := range read.Rows {
		page.Customers = append(page.Customers, books.ShowPayer(row.Payer))
	}
	return page, nil
}

// customerPatterns finds those who have a word that starts with each typed one, or who have
// the whole text somewhere if that is a number or a code. The first list is nil if nothing was typed.
func customerPatterns(typed string) (starts, compact []string) {
	if typed = plain.Cut(plain.Line(typed), 400); typed == "" {
		return nil, nil
	}
	for word := range strings.FieldsSeq(memo.Fold(typed)) {
		starts = append(starts, "% "+word+"%")
	}
	if starts == nil { // with no letter or digit it finds nobody
		starts = []string{""}
	}
	for _, text := range append(phone.Find(typed), memo.Compact(typed)) {
		if len(text) >= shortestEnd && strings.ContainsAny(text, digits) {
			compact = append(compact, "%"+text+"%")
		}
	}
	return starts, compact
}

// HasCustomers reads whether the shop has any.
func HasCustomers() store.Reading[bool] {
	return store.Row(pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM tingting.customers)`)
}
