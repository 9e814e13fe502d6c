package memo

import (
	"strings"
)

// An edge says what a place between two characters of a memo can be to a shop's code.
type edge uint8

const (
	separator   edge = 1 << iota // a space or a sign stood here, or the memo starts or ends
	afterPrefix                  // the shop's memo prefix ends here
	gluedStart                   // words or a bank's number end here
	gluedEnd                     // words start here
)

const (
	// numberDigits is the length from which digits are a bank's number, and no part of a code.
	numberDigits = 6
	// sureLetters is how many letters of words are no chance, whatever lies beyond them.
	sureLetters = 6
	// distinctPrefix is the length from which a memo prefix is known inside other text.
	distinctPrefix = 4
)

// A reading is a memo without separators, and the edge before each character and after the last.
type reading struct {
	text  string
	edges []edge
}

func read(memo string, prefixes []string) reading {
	folded := Fold(memo)
	text := strings.ReplaceAll(folded, " ", "")
	r := reading{text, make([]edge, len(text)+1)}
	at := 0
	for token := range strings.FieldsSeq(folded) {
		markToken(token, r.edges[at:])
		at += len(token)
	}
	for _, prefix := range prefixes {
		r.markPrefix(Compact(prefix))
	}
	return r
}

func (r reading) is(at int, kinds edge) bool { return r.edges[at]&kinds != 0 }

func (r reading) markPrefix(prefix string) {
	if prefix == "" {
		return
	}
	for at := range len(r.text) {
		if strings.HasPrefix(r.text[at:], prefix) && (r.is(at, separator) || len(prefix) >= distinctPrefix) {
			r.edges[at+len(prefix)] |= afterPrefix
		}
	}
}

// markToken marks the edges of text that has no separator in it. A number is
// never cut, nor parted from the letters before it.
func markToken(token string, edges []edge) {
	edges[0] |= separator
	edges[len(token)] |= separator
	for at := leading(token, isDigit); at < len(token); {
		end := at + leading(token[at:], isLetter)
		markLetters(token[:at], token[at:end], token[end:], edges[at:])
		at = end + leading(token[end:], isDigit)
	}
}

// markLetters marks where a run of letters in a token divides into words and a code.
func markLetters(left, letters, right string, edges []edge) {
	digitsLeft, digitsRight := trailing(left, isDigit), leading(right, isDigit)
	if digitsLeft >= numberDigits {
		edges[0] |= gluedStart // 100001|DH12
	}
	if right != "" && len(letters) >= 2 && strings.HasSuffix(left[:len(left)-digitsLeft], letters) {
		edges[0] |= gluedStart | gluedEnd // DH12|DH13
	}
	clearLeft, clearRight := left == "" || digitsLeft >= numberDigits, right == "" || digitsRight >= numberDigits
	if isWord(letters) {
		if isGlue(letters, len(letters), clearRight) {
			edges[0] |= gluedEnd // DH12|NHE
		}
		return
	}

	n := len(letters)
	before, after := wordSpans(letters)
	for i := range n {
		// A code neither starts nor ends inside a word: TIENTHANG2 does not hold NG2, nor DH12CAMON DH12C.
		startCutsWord := before[n] > n-i && after[i] < n-i
		endCutsWord := i > 0 && after[0] > i && (before[i] < i || left == "")
		if isGlue(letters[:i], before[i], clearLeft) && !startCutsWord && !endsAName(letters, i, before) {
			edges[i] |= gluedStart // THANHTOAN|DH12
		}
		if isGlue(letters[i:], after[i], clearRight) && !endCutsWord {
			edges[i] |= gluedEnd // DH12|CAMON, DH7K2M9Q|CAMON
		}
	}
}

// endsAName reports whether the letters from i on can as well be the end of a name or word that
// began before, and then an initial or a short word: LEVA|NT is also LE VAN T, and MIN|HD is MINH D.
func endsAName(letters string, i int, before []int) bool {
	for from := max(i-maxWord+1, 0); from < i; from++ {
		if from > 0 && before[from] == 0 || !strings.ContainsAny(letters[from:i], vowels) {
			continue
		}
		for to := i + 1; to < len(letters) && to-from <= maxWord; to++ {
			if rest := letters[to:]; mayBeName(letters[from:to]) && (len(rest) == 1 || isWord(rest)) {
				return !leadsACode.MatchString(letters[max(i-2*maxWord, 0):i])
			}
		}
	}
	return false
}

// isGlue reports whether the letters beside a code are words, and not more of a
// longer code. The nearest inWords of them spell words. isClear says that no
// short number lies beyond them.
func isGlue(letters string, inWords int, isClear bool) bool {
	switch len(letters) {
	case 0, 1:
		return false
	case 2:
		return isClear && isWord(letters)
	case 3:
		return isWord(letters)
	}
	return inWords >= min(len(letters), sureLetters)
}
