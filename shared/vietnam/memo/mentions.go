package memo

import "iter"

// maxMentions bounds the look-up. A bank's memo gives some tens.
const maxMentions = 2000

// A Mention is one place where a memo may name an order.
type Mention struct {
	Code     string
	From, To int // Code is Compact(memo)[From:To]
}

// Overlaps reports whether m and other are two readings of the same characters,
// as DH20 and DH2057 are of "DH20 57".
func (m Mention) Overlaps(other Mention) bool { return m.From < other.To && other.From < m.To }

// Mentions returns every place where the memo names a code well enough for money
// to go by it, generated codes first. prefixes are the shop's memo prefixes.
//
// A generated code proves itself by its check character, so it is found whatever
// is glued to it and wherever it is split. A shop's code has no such proof:
//
//   - If its letters are one letter or a word (A7, SO58), it must stand alone and
//     unsplit. Only a memo prefix may be glued before it.
//   - Any other (DH12) may be split anywhere, and glued to words or after a bank's
//     number. So DH1 is in neither DH12 nor DH1A nor XDH1. Letters that can end the name before
//     them are not glued to it: LEVANT5 does not hold NT5.
func Mentions(text string, prefixes ...string) []Mention {
	return read(text, prefixes).mentions()
}

func (r reading) mentions() []Mention {
	var found []Mention
	for from := 0; from+GeneratedLength <= len(r.text) && len(found) < maxMentions; from++ {
		if m := r.mention(from, from+GeneratedLength); IsGenerated(m.Code) {
			found = append(found, m)
		}
	}
	for m := range r.shopCodes() {
		if len(found) == maxMentions {
			break
		}
		if !IsGenerated(m.Code) && r.isSure(m) {
			found = append(found, m)
		}
	}
	return found
}

func (r reading) mention(from, to int) Mention { return Mention{r.text[from:to], from, to} }

// shopCodes yields all that has the shape of a code and lies between two edges.
func (r reading) shopCodes() iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for from := range len(r.text) {
			if !isLetter(r.text[from]) || !r.is(from, separator|afterPrefix|gluedStart) {
				continue
			}
			last := min(from+MaxCodeLength, len(r.text))
			for to := from + leading(r.text[from:last], isLetter) + 1; to <= last; to++ {
				if r.is(to, separator|gluedEnd) && !yield(r.mention(from, to)) {
					return
				}
			}
		}
	}
}

// isSure reports whether everyday text is unlikely to have spelled m by chance.
func (r reading) isSure(m Mention) bool {
	letters := m.Code[:leading(m.Code, isLetter)]
	if len(letters) == 1 || isWord(letters) { // "nhà số 58", "lớp 12A7"
		return r.standsAlone(m)
	}
	// The end of a foreign word is no code when a number follows it: "parent 4" does not hold NT4.
	return r.is(m.From, separator|afterPrefix) || !r.is(m.From+len(letters), separator)
}

func (r reading) standsAlone(m Mention) bool {
	for at := m.From + 1; at < m.To; at++ {
		if r.is(at, separator) {
			return false
		}
	}
	return r.is(m.From, separator|afterPrefix) && r.is(m.To, separator)
}
