package memo

import (
	"regexp"
	"strings"
)

// Suggestions only help a person to choose, so they are few and read only as
// much text as a bank would send.
const (
	maxFragments = 8
	maxNearCodes = 100
	suggestFrom  = 1000
	minFragment  = 4
)

var (
	// A series of letters, perhaps typed apart, and what follows it from its first digit.
	codeLike = regexp.MustCompile(`\b(?:[A-Z]{1,4} |[A-Z]+)\d[A-Z0-9]*`)
	// The start of a generated code, whatever stands before it.
	generatedLike = regexp.MustCompile(Prefix + `[2-9][` + alphabet + `]{1,5}`)
	// Banks' and wallets' own references, which would crowd out the payer's words.
	bankReference = regexp.MustCompile(`^(?:FT|TRACE|GD|MOMO|MBVCB|TU|TOI|DEN)\d{3}`)
)

// Fragments returns a few pieces of the memo that may be the start of a code that
// was cut short, for a look-up by prefix. They hold only letters and digits.
func Fragments(memo string) []string {
	folded := Fold(memo)
	folded = folded[:min(len(folded), suggestFrom)]
	found := list{limit: maxFragments}
	for _, piece := range append(generatedLike.FindAllString(folded, -1), codeLike.FindAllString(folded, -1)...) {
		piece = strings.ReplaceAll(piece, " ", "")
		if len(piece) >= minFragment && len(piece) <= MaxCodeLength && !bankReference.MatchString(piece) {
			found.add(piece)
		}
	}
	return found.codes
}

// NearCodes returns the generated codes that are one slip from something in the
// memo: a character wrong, missing or added, or two swapped.
func NearCodes(memo string) []string {
	text := Compact(memo)
	text = text[:min(len(text), suggestFrom)]
	found := list{limit: maxNearCodes}
	try := func(code string) {
		if len(code) >= GeneratedLength && IsGenerated(code[:GeneratedLength]) && !strings.Contains(text, code[:GeneratedLength]) {
			found.add(code[:GeneratedLength])
		}
	}
	for from := 0; from+GeneratedLength-1 <= len(text) && !found.full(); from++ {
		typed := text[from:min(from+GeneratedLength+1, len(text))]
		if typed[0] != Prefix[0] && typed[1] != Prefix[1] {
			continue // one slip spares a letter of the prefix
		}
		for code := range slips(typed, alphabet) {
			try(code)
		}
	}
	return found.codes
}

// list keeps the first distinct codes that it is given.
type list struct {
	limit int
	codes []string
	seen  map[string]bool
}

func (l *list) full() bool { return len(l.codes) >= l.limit }

func (l *list) add(code string) {
	if l.full() || l.seen[code] {
		return
	}
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	l.seen[code] = true
	l.codes = append(l.codes, code)
}
