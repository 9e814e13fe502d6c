package memo

import (
	"regexp"
	"slices"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

const (
	maxHints = 400
	// maxSeries is how many letters before a number are tried as the start of a code.
	maxSeries = 6
	// The digits of 0901234567 and of 84901234567.
	shortestPhone, longestPhone = 10, 11
)

var number = regexp.MustCompile(`\d+`)

// Hints returns the codes that the memo spells in a form that Mentions refuses,
// the likeliest first. They are for a person to choose from.
func Hints(text string, prefixes ...string) []string {
	r := read(plain.Cut(text, suggestFrom), prefixes)
	found := list{limit: maxHints, seen: map[string]bool{}}
	for _, m := range r.mentions() {
		found.seen[m.Code] = true
	}
	numbers := r.numbers()

	for _, n := range numbers { // DH12|0901234567
		for at := n.To - shortestPhone; at > n.From && at >= n.To-longestPhone; at-- {
			if len(phone.Find(r.text[at:n.To])) > 0 {
				r.addEndingAt(&found, n.From, at)
			}
		}
	}
	for m := range r.shopCodes() { // "số 58", CKSO58
		found.add(m.Code)
	}
	for _, n := range numbers { // 12|A7, NHA|T 62, DH12|A
		r.addEndingAt(&found, n.From, n.To)
	}
	for _, n := range numbers { // DH12|100001
		for at := min(n.To-numberDigits, n.From+MaxCodeLength); at > n.From; at-- {
			r.addEndingAt(&found, n.From, at)
		}
	}
	return found.codes
}

// numbers returns the runs of digits that follow a letter, each up to its first separator.
func (r reading) numbers() []Mention {
	var found []Mention
	for _, run := range number.FindAllStringIndex(r.text, -1) {
		from, to := run[0], run[0]+1
		for to < run[1] && !r.is(to, separator) {
			to++
		}
		if from > 0 {
			found = append(found, r.mention(from, to))
		}
	}
	return found
}

// addEndingAt adds the codes made of some letters before a number, and its digits up to an end.
func (r reading) addEndingAt(found *list, numberFrom, end int) {
	for letters := min(trailing(r.text[:numberFrom], isLetter), maxSeries); letters > 0; letters-- {
		from := numberFrom - letters
		if end-from <= MaxCodeLength && !slices.ContainsFunc(r.edges[from+1:numberFrom], func(e edge) bool { return e&separator != 0 }) {
			found.add(r.text[from:end])
		}
	}
}
