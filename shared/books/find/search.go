package find

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

const maxSearchWords = 40

var (
	// fillers are typed before a code or a name, and are no part of it.
	fillers       = []string{"DON", "MA", "ORDER"}
	partOfOurCode = regexp.MustCompile(`^` + memo.Prefix + `[0-9][0-9A-Z]*$`)
	onlyLetters   = regexp.MustCompile(`^[A-Z]{5,14}$`)
	plainText     = regexp.MustCompile(`^[!-~]+$`)
)

// searchQuery turns what a person typed or pasted into a tsquery, or nil if
// they typed nothing. It finds the rows that have all its words, and those whose
// code, phone or bank reference is anywhere in it.
func searchQuery(books *ledger.Ledger, typed string) *string {
	fields := strings.Fields(typed)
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
		terms = append(terms, anyOf(allOf(memo.Fold(field)), amountWord(field)))
	}
	ways := []string{join(" & ", terms), word(memo.Compact(typed)), amountWord(typed)}
	if reference, _, _ := strings.Cut(strings.Join(fields, ""), `\`); len(reference) <= 100 && plainText.MatchString(reference) {
		ways = append(ways, word(strings.ToUpper(reference)))
	}
	for _, mention := range memo.Mentions(typed, books.MemoPrefixes()...) {
		ways = append(ways, word(mention.Code))
	}
	for _, number := range phone.Find(typed) {
		ways = append(ways, word(number))
	}
	// No row has this word, so a search with no letter or digit finds nothing.
	return new(anyOf(append(ways, word("-"))...))
}

// allOf asks for every word of folded text. The start of a generated code will
// do, and so will two words that were typed without the space between them.
func allOf(folded string) string {
	var terms []string
	for w := range strings.FieldsSeq(folded) {
		ways := []string{word(w)}
		if partOfOurCode.MatchString(w) {
			ways[0] += ":*"
		}
		for i := 2; i <= len(w)-2 && onlyLetters.MatchString(w); i++ {
			ways = append(ways, "("+word(w[:i])+" & "+word(w[i:])+")")
		}
		terms = append(terms, anyOf(ways...))
	}
	return join(" & ", terms)
}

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
	terms = slices.DeleteFunc(terms, func(term string) bool { return term == "" })
	if len(terms) == 0 {
		return ""
	}
	return "(" + strings.Join(terms, operator) + ")"
}
