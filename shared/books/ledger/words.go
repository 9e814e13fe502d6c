package ledger

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// The words of the order o and of the transaction t, as their indexes have them.
const (
	OrderWords       = `tingting.order_terms(o.code, o.reference, o.customer_phone, o.folded, o.metadata, o.amount, o.deposit, o.paid, o.owed)`
	TransactionWords = `tingting.transaction_words(t.folded, t.reference, t.amount)`
)

// Backwards is how the index of orders has a code, a reference or a phone, so that its end can be sought.
func Backwards(folded string) string {
	letters := []byte(folded + "~")
	slices.Reverse(letters)
	return string(letters)
}

// searchText is the words of an order that its index does not work out by itself.
func (o Order) searchText() string {
	words := strings.Fields(memo.Fold(o.Title + " " + o.Customer.Name + " " + o.Customer.Email))
	if parts := strings.Fields(memo.Fold(o.Reference)); len(parts) > 1 {
		words = append(words, parts...)
	}
	for _, number := range phone.Find(o.Title) {
		words = append(words, Backwards(number))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// The lengths of a clue.
const (
	ShortestClue = 3
	LongestClue  = 60
)

var trailingNumber = regexp.MustCompile(`[0-9]{4,}$`)

// clues are an order's reference, the number at its end, and its customer, as a payer would type them.
func (o Order) clues() []string {
	clues := []string{o.Customer.Phone}
	if len(strings.Fields(o.Customer.Name)) > 1 {
		clues = append(clues, memo.Compact(o.Customer.Name))
	}
	if o.Reference != o.Code {
		clues = append(clues, o.ReferenceClues()...)
	}
	return slices.Compact(slices.DeleteFunc(clues, func(clue string) bool { return len(clue) < ShortestClue || len(clue) > LongestClue }))
}

// ReferenceClues are the clues that come from the reference.
func (o Order) ReferenceClues() []string {
	return []string{memo.Compact(o.Reference), trailingNumber.FindString(o.Reference)}
}

// anyWordsOf is a tsquery for the orders that have all the words of one of the texts.
func anyWordsOf(texts ...string) string {
	var ways []string
	for _, text := range texts {
		var words []string
		for word := range strings.FieldsSeq(memo.Fold(text)) {
			words = append(words, "("+word+" | '"+Backwards(word)+"')")
		}
		if len(words) > 0 {
			ways = append(ways, strings.Join(words, " & "))
		}
	}
	return strings.Join(ways, " | ")
}
