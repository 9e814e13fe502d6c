package ledger

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// The words of the order o and of the transaction t, as their indexes have them.
const (
	OrderWords       = `tingting.order_words(o.code, o.folded, o.amount, o.deposit)`
	TransactionWords = `tingting.transaction_words(t.folded, t.reference, t.amount)`
)

// searchText is what an order can be found by, besides its code and amounts. Staff often know only the end of a phone number.
func (o Order) searchText() string {
	number := o.Customer.Phone
	words := strings.Fields(memo.Fold(strings.Join([]string{
		o.Reference, memo.Compact(o.Reference), o.Title, o.Customer.Name, number, number[max(len(number)-4, 0):], o.Customer.Email,
	}, " ")))
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// The lengths of a clue.
const ShortestClue, LongestClue = 3, 60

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
		if words := strings.Fields(memo.Fold(text)); len(words) > 0 {
			ways = append(ways, strings.Join(words, " & "))
		}
	}
	return strings.Join(ways, " | ")
}
