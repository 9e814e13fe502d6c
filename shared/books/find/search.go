package find

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

const (
	maxSearchWords = 40
	shortestEnd    = 3
	digits         = "0123456789"
)

var (
	// fillers are typed before a code or a name, and are no part of it.
	fillers       = []string{"DON", "MA", "ORDER"}
	partOfOurCode = regexp.MustCompile(`^` + memo.Prefix + `[0-9][0-9A-Z]*$`)
	onlyLetters   = regexp.MustCompile(`^[A-Z]{5,14}$`)
	plainText     = regexp.MustCompile(`^[!-~]+$`)
)

// searchQueries turns what a person typed or pasted into tsqueries, of which the first
// that finds anything counts. It is nil if they typed nothing.
//
// The first finds the rows that have all the words, and those whose code, phone or bank
// reference is anywhere in the text. The second lets the last word be unfinished, so
// "chị An" finds chị Anh only in a shop that has no chị An.
func searchQueries(books *ledger.Ledger, typed string) []string {
	fields := strings.Fields(plain.Line(typed))
	if len(fields) == 0 {
		return nil
	}
	fields = fields[:min(len(fields), maxSearchWords)]
	typed = strings.Join(fields, " ")
	var terms []string
	for i, field := range fields {
		if i < len(fields)-1 && slices.Contains(fillers, memo.Fold(field)) {
			continue
		}
		terms = append(terms, anyOf(allOf(strings.Fields(memo.Fold(field))), amountWord(field)))
	}
	ways := []string{join(" & ", terms), wholeOrEnd(memo.Compact(typed)), amountWord(typed)}
	if reference, _, _ := strings.Cut(strings.Join(fields, ""), `\`); len(reference) <= 100 && plainText.MatchString(reference) {
		ways = append(ways, word(strings.ToUpper(reference)))
	}
	for _, mention := range memo.Mentions(typed, books.MemoPrefixes()...) {
		ways = append(ways, whole(mention.Code))
	}
	for _, number := range phone.Find(typed) {
		ways = append(ways, whole(number))
	}
	// No row has this word, so a search with no letter or digit finds nothing.
	queries := []string{anyOf(append(ways, word("-"))...)}

	last := strings.Fields(memo.Fold(fields[len(fields)-1]))
	if n := len(last) - 1; n >= 0 && !strings.ContainsAny(last[n], digits) {
		queries = append(queries, join(" & ", append(terms[:len(terms)-1], allOf(last[:n]), unfinished(last[n]))))
	}
	return queries
}

// allOf asks for every one of some folded words. The start of a generated code will
// do, and so will two words that were typed without the space between them.
func allOf(words []string) string {
	var terms []string
	for _, w := range words {
		ways := []string{wholeOrEnd(w)}
		if partOfOurCode.MatchString(w) {
			ways = append(ways, startOf(w))
		}
		for i := 2; i <= len(w)-2 && onlyLetters.MatchString(w); i++ {
			ways = append(ways, "("+word(w[:i])+" & "+word(w[i:])+")")
		}
		terms = append(terms, anyOf(ways...))
	}
	return join(" & ", terms)
}

// whole asks for a word, which may be an order's reference or phone.
func whole(w string) string {
	if w == "" {
		return ""
	}
	return anyOf(word(w), word(ledger.Backwards(w)))
}

// wholeOrEnd also takes a word with a digit for the end of a code, a reference or a phone.
func wholeOrEnd(w string) string {
	if len(w) < shortestEnd || !strings.ContainsAny(w, digits) {
		return whole(w)
	}
	return anyOf(word(w), startOf(ledger.Backwards(w)))
}

// unfinished asks for the start of a longer word, or the end of a code. The word must go
// on with a letter, or "FT" and "TT" would gather every bank reference and every code.
func unfinished(letters string) string {
	var ways []string
	for next := 'A'; next <= 'Z'; next++ {
		ways = append(ways, startOf(letters+string(next)))
	}
	if len(letters) >= shortestEnd {
		ways = append(ways, startOf(ledger.Backwards(letters)))
	}
	return anyOf(ways...)
}

func startOf(w string) string { return word(w) + ":*" }

func amountWord(typed string) string {
	amount, err := bank.ReadAmount(typed)
	if fault.Code(err) == "amount_small" {
		amount, err = bank.ReadAmount(typed + "đ")
	}
	if err != nil {
		return ""
	}
	return strconv.FormatInt(amount, 10)
}

func word(w string) string {
	if w == "" {
		return ""
	}
	return "'" + strings.ReplaceAll(w[:min(len(w), 200)], "'", "''") + "'"
}

func anyOf(terms ...string) string { return join(" | ", terms) }

func join(operator string, terms []string) string {
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" })
	if len(terms) == 0 {
		return ""
	}
	return "(" + strings.Join(terms, operator) + ")"
}
