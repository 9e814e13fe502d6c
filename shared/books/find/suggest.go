package find

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// Clue is why an order is suggested.
type Clue string

// The clues, strongest first.
const (
	ClueCode         Clue = "code"      // the memo or the gateway names it
	ClueReference    Clue = "reference" // the memo holds its reference
	ClueNearCode     Clue = "near_code" // one slip away, cut short, or not written as a code
	CluePhone        Clue = "phone"
	ClueName         Clue = "name"
	ClueSameCustomer Clue = "same_customer" // as the order that the memo names
	ClueAmount       Clue = "amount"
)

var strongestFirst = []Clue{ClueCode, ClueReference, ClueNearCode, CluePhone, ClueName, ClueSameCustomer, ClueAmount}

// Suggestion is an order that a transaction may be for. It comes without transactions.
type Suggestion struct {
	ledger.Order
	Clue Clue `json:"clue"`
}

// maxSuggestions is also the most orders that one clue may point to. With more, it is no clue.
const maxSuggestions = 3

// Each branch is a bounded walk of one index. Planning costs more than all the walks, so one statement serves every memo.
const suggestions = `
	SELECT (SELECT to_json(x) FROM (SELECT m.place, found.clue, ` + ledger.OrderFields + ` FROM tingting.orders o WHERE o.id = found.id) x)
	FROM json_to_recordset($1::json) m (place int, id bigint, sought bigint, codes text[], near_codes text[], fragments text[], phrases text[]), LATERAL (
		WITH named AS (
			SELECT id, clues FROM tingting.orders
			WHERE code = ANY (m.codes || (SELECT named FROM tingting.transactions WHERE id = m.id)))
		SELECT id, 'code' FROM named
		UNION ALL
		SELECT id, 'near_code' FROM tingting.orders WHERE code = ANY (m.near_codes)
		UNION ALL
		SELECT cut.id, 'cut' FROM unnest(m.fragments) AS fragment, LATERAL (
			SELECT id, owed FROM tingting.orders WHERE code > fragment AND code < fragment || '~' ORDER BY code LIMIT 30) cut WHERE cut.owed > 0
		UNION ALL
		SELECT unnest((ARRAY(SELECT id FROM tingting.orders WHERE owed > 0 AND clues && m.phrases))[:100]), 'text'
		UNION ALL
		SELECT unnest((ARRAY(SELECT id FROM tingting.orders WHERE owed > 0 AND clues && named.clues))[:100]), 'same_customer' FROM named
		UNION ALL
		-- Money on any of a customer's orders is theirs, so one that owes nothing is suggested by their last.
		(SELECT last.id, CASE WHEN code = ANY (m.codes) THEN 'code' WHEN code = ANY (m.near_codes) THEN 'near_code' WHEN phone = ANY (m.phrases) THEN 'phone'
		                      WHEN replace(tingting.fold(name), ' ', '') = ANY (m.phrases) THEN 'name' ELSE 'reference' END
		 FROM (SELECT * FROM tingting.customers WHERE clues && m.phrases OR code = ANY (m.codes || m.near_codes) LIMIT 100) c, LATERAL (
			SELECT id FROM tingting.orders WHERE customer_code = c.code ORDER BY owed = 0, cancelled, CASE WHEN owed > 0 THEN id ELSE -id END LIMIT 1) last)
		UNION ALL
		(SELECT id, 'amount' FROM tingting.orders WHERE m.sought > 0 AND owed > 0 AND owed = m.sought LIMIT 4)
		UNION ALL
		(SELECT id, 'amount' FROM tingting.orders WHERE m.sought > 0 AND owed > 0 AND paid < deposit AND deposit - paid = m.sought AND owed <> m.sought LIMIT 4)
	) found (id, clue)`

// Suggestions returns up to three orders for each transaction, best first, in one round trip.
func Suggestions(ctx context.Context, books *ledger.Ledger, money ...ledger.Transaction) ([][]Suggestion, error) {
	return suggest(ctx, books, books.DB(), money)
}

// Clued says of each transfer whether more than its amount points to an order. A generated code does
// even if a restore has lost its order. It serves ledger.CounterSales.
func Clued(ctx context.Context, books *ledger.Ledger, db store.Pipeline, money []ledger.Transaction) ([]bool, error) {
	suggested, err := suggest(ctx, books, db, money)
	clued := make([]bool, len(suggested))
	for i := range suggested {
		clued[i] = slices.ContainsFunc(suggested[i], func(s Suggestion) bool { return s.Clue != ClueAmount }) ||
			slices.ContainsFunc(memo.Mentions(money[i].Memo), func(m memo.Mention) bool { return memo.IsGenerated(m.Code) })
	}
	return clued, err
}

func suggest(ctx context.Context, books *ledger.Ledger, db store.Pipeline, money []ledger.Transaction) ([][]Suggestion, error) {
	found := make([][]Suggestion, len(money))
	if len(money) == 0 {
		return found, nil
	}
	type question struct {
		Place     int      `json:"place"`
		ID        int64    `json:"id"`
		Sought    int64    `json:"sought"`
		Codes     []string `json:"codes"`
		NearCodes []string `json:"near_codes"`
		Fragments []string `json:"fragments"`
		Phrases   []string `json:"phrases"`
	}
	questions := make([]question, len(money))
	for i, t := range money {
		read := readMemo(books, t.Memo)
		questions[i] = question{i, t.ID, sought(t), read.codes, read.nearCodes, read.fragments, read.phrases}
	}
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('jit', 'off', true), set_config('enable_seqscan', 'off', true)`)
	type row struct {
		Suggestion
		Place int `json:"place"`
	}
	store.QueueJSON(batch, func(r row) { found[r.Place] = append(found[r.Place], r.Suggestion) }, suggestions, questions)
	if err := db.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	for i, t := range money {
		found[i] = best(t, found[i])
		for j := range found[i] {
			found[i][j].Order = books.Show(found[i][j].Order)
		}
	}
	return found, nil
}

// memoClues are the ways in which a memo can point to an order.
type memoClues struct{ codes, nearCodes, fragments, phrases []string }

func readMemo(books *ledger.Ledger, text string) memoClues {
	prefixes := books.MemoPrefixes()
	read := memoClues{nearCodes: append(memo.Hints(text, prefixes...), memo.NearCodes(text)...), fragments: memo.Fragments(text), phrases: phrasesOf(text)}
	for _, mention := range memo.Mentions(text, prefixes...) {
		read.codes = append(read.codes, mention.Code)
	}
	return read
}

func owesExactly(o ledger.Order, t ledger.Transaction) bool {
	return o.Owed > 0 && (o.Owed == sought(t) || o.DueNow() == sought(t))
}

// sought is the sum that the right order owes. What an order owes says nothing about a refund.
func sought(t ledger.Transaction) int64 {
	if t.Direction == bank.Out {
		return 0
	}
	return t.Unallocated
}

func best(t ledger.Transaction, found []Suggestion) (kept []Suggestion) {
	exact := func(s Suggestion) bool { return owesExactly(s.Order, t) }
	byClue, phrases := map[Clue][]Suggestion{}, phrasesOf(t.Memo)
	for _, s := range found {
		if s.Clue == "text" {
			s.Clue = clueIn(phrases, s.Order)
		}
		if t.ShareOf(s.Code) == 0 && !slices.ContainsFunc(byClue[s.Clue], func(other Suggestion) bool { return other.Code == s.Code }) {
			byClue[s.Clue] = append(byClue[s.Clue], s)
		}
	}
	for clue, group := range byClue {
		if clue != ClueCode && clue != ClueAmount {
			group = oneForEachCustomer(group, exact)
		}
		if len(group) > maxSuggestions && clue != ClueCode {
			group = slices.DeleteFunc(group, func(s Suggestion) bool { return !exact(s) })
		}
		if len(group) <= maxSuggestions || clue == ClueCode {
			kept = append(kept, group...)
		}
	}
	for i := range kept {
		if kept[i].Clue == "cut" {
			kept[i].Clue = ClueNearCode
		}
	}
	// Any clue in the text together with the exact sum beats a stronger clue without it.
	rank := func(s Suggestion) int {
		if exact(s) && s.Clue != ClueAmount {
			return slices.Index(strongestFirst, s.Clue) - len(strongestFirst)
		}
		return slices.Index(strongestFirst, s.Clue)
	}
	slices.SortFunc(kept, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(b.Code), len(a.Code)), b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.Code, b.Code))
	})
	seen := map[string]bool{}
	kept = slices.DeleteFunc(kept, func(s Suggestion) bool {
		repeated := seen[s.Code]
		seen[s.Code] = true
		return repeated
	})
	return kept[:min(len(kept), maxSuggestions)]
}

// oneForEachCustomer keeps, of a customer's orders, the oldest that owes the exact sum, or else the oldest.
func oneForEachCustomer(group []Suggestion, exact func(Suggestion) bool) (kept []Suggestion) {
	slices.SortStableFunc(group, func(a, b Suggestion) int { return a.PlacedAt.Compare(b.PlacedAt) })
	for _, s := range group {
		i := slices.IndexFunc(kept, func(other Suggestion) bool { return s.CustomerCode != "" && other.CustomerCode == s.CustomerCode })
		if i < 0 {
			kept = append(kept, s)
		} else if exact(s) && !exact(kept[i]) {
			kept[i] = s
		}
	}
	return kept
}

const (
	longestPhrase = 5 // words
	maxMemoWords  = 60
)

// phrasesOf returns each run of a memo's words, and its phone numbers, in the form of clues.
func phrasesOf(text string) []string {
	words := strings.Fields(memo.Fold(text))
	words = words[:min(len(words), maxMemoWords)]
	phrases := phone.Find(text)
	for from := range words {
		for to := from + 1; to <= min(from+longestPhrase, len(words)); to++ {
			if phrase := strings.Join(words[from:to], ""); len(phrase) >= ledger.ShortestClue && len(phrase) <= ledger.LongestClue {
				phrases = append(phrases, phrase)
			}
		}
	}
	return phrases
}

func clueIn(phrases []string, o ledger.Order) Clue {
	switch {
	case slices.ContainsFunc(o.ReferenceClues(), func(clue string) bool { return slices.Contains(phrases, clue) }):
		return ClueReference
	case slices.Contains(phrases, o.Customer.Phone):
		return CluePhone
	}
	return ClueName
}
