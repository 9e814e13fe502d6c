package find

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Pasted is what a list of codes, references or waybill numbers stands for.
type Pasted struct {
	Orders []ledger.Order // in the list's order, each once, and without transactions
	// Unknown numbers belong to no order, and Ambiguous ones to several.
	Unknown, Ambiguous []string
}

// A shorter number counts only as an order's code or reference.
const shortestWaybill = 6

var (
	betweenNumbers = regexp.MustCompile(`[\s\pZ,;|"]+`)
	betweenWords   = regexp.MustCompile(`[\s\pZ,;|"():#/]+`)
	rowNumber      = regexp.MustCompile(`^\d{1,3}\.?$`)
	sumOrDate      = regexp.MustCompile(`^-?\d{1,3}(\.\d{3})+\D*$|^\d{1,5}000\D*$|^\d+[/:]\d+([/:]\d+)?$`)
)

// maxPasted leaves room for a table that has a few other numbers beside each order's.
const maxPasted = 5 * ledger.MaxShares

// InList finds the orders of a pasted list. It returns nil if the text is no list, as a phone number with spaces is not.
func InList(ctx context.Context, books *ledger.Ledger, text string) (*Pasted, error) {
	numbers := numbersIn(text)
	tooLong := fault.TooLarge("list_too_long", "a list may have at most %d orders", ledger.MaxShares)
	switch {
	case len(numbers) < 2:
		return nil, nil
	case len(numbers) > maxPasted:
		return nil, tooLong
	}
	if waybills := slices.DeleteFunc(slices.Clone(numbers), isTableFigure); len(waybills) > 1 {
		numbers = waybills
	}
	p, err := byNumbers(ctx, books, numbers)
	switch {
	case err != nil, len(p.Orders)+len(p.Unknown)+len(p.Ambiguous) < 2:
		return nil, err
	case len(p.Orders) > ledger.MaxShares:
		return nil, tooLong
	}
	return &p, nil
}

// numbersIn returns each different word of a text that has a digit.
func numbersIn(text string) (numbers []string) {
	seen := map[string]bool{}
	for _, word := range betweenNumbers.Split(plain.Line(text), -1) {
		if key := memo.Compact(word); strings.ContainsAny(key, "0123456789") && !seen[key] {
			seen[key], numbers = true, append(numbers, plain.Cut(word, 100))
		}
	}
	return numbers
}

// byNumbers looks each number up as a code, a reference, or a whole word of a title or of metadata, in one round trip.
func byNumbers(ctx context.Context, books *ledger.Ledger, numbers []string) (p Pasted, err error) {
	type hit struct {
		ledger.Order
		Place int `json:"place"`
	}
	var codes, queries []string
	for _, number := range numbers {
		query := ""
		if couldBeWaybill(number) {
			query = anyOf(everyWordOf(number), whole(memo.Compact(number)))
		}
		codes, queries = append(codes, memo.Compact(number)), append(queries, query)
	}
	hits := make([][]ledger.Order, len(numbers))
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('jit', 'off', true), set_config('enable_seqscan', 'off', true)`)
	store.QueueJSON(batch, func(h hit) { hits[h.Place-1] = append(hits[h.Place-1], h.Order) }, `
		SELECT to_json(x) FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS sought (number, code, query, place), LATERAL (
			SELECT sought.place, `+ledger.OrderFields+` FROM tingting.orders o WHERE o.id = ANY (ARRAY(
				SELECT id FROM tingting.orders WHERE code = sought.code OR reference = sought.number
				UNION ALL
				(SELECT id FROM tingting.orders o WHERE sought.query <> '' AND `+ledger.OrderWords+` @@ sought.query::tsquery LIMIT 10)))) x`,
		numbers, codes, queries)
	if err := books.DB().SendBatch(ctx, batch).Close(); err != nil {
		return p, err
	}
	taken := map[string]bool{}
	for i, number := range numbers {
		switch found := meantBy(number, hits[i]); {
		case len(found) > 1:
			p.Ambiguous = append(p.Ambiguous, number)
		case len(found) == 0 && couldBeWaybill(number):
			p.Unknown = append(p.Unknown, number)
		case len(found) == 1 && !taken[found[0].Code]:
			taken[found[0].Code], p.Orders = true, append(p.Orders, books.Show(found[0]))
		}
	}
	return p, nil
}

func everyWordOf(text string) string {
	var terms []string
	for w := range strings.FieldsSeq(memo.Fold(text)) {
		terms = append(terms, word(w))
	}
	return join(" & ", terms)
}

// isTableFigure is true of what a pasted table has beside its waybills, though some order's reference may be "3" as well.
func isTableFigure(number string) bool {
	return rowNumber.MatchString(number) || sumOrDate.MatchString(number)
}

func couldBeWaybill(number string) bool {
	return len(memo.Compact(number)) >= shortestWaybill && !sumOrDate.MatchString(number)
}

// meantBy keeps the orders that have the number as their code or reference or, failing those, as a whole word.
func meantBy(number string, orders []ledger.Order) []ledger.Order {
	key := memo.Compact(number)
	is := func(text string) bool { return memo.Compact(text) == key }
	has := func(text string) bool { return is(text) || slices.ContainsFunc(betweenWords.Split(text, -1), is) }
	for _, holds := range []func(ledger.Order) bool{
		func(o ledger.Order) bool { return o.Code == key || is(o.Reference) },
		func(o ledger.Order) bool {
			return has(o.Title) || slices.ContainsFunc(slices.Collect(maps.Values(o.Metadata)), has)
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(orders), func(o ledger.Order) bool { return !holds(o) }); len(found) > 0 {
			return found
		}
	}
	return nil
}
