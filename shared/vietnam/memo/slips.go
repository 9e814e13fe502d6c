package memo

import (
	"iter"
	"math"
	"strings"
)

const codeCharacters = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Slips returns the codes that are one slip from a stored code, each once: a
// character wrong, missing or added, or two neighbours swapped.
func Slips(code string) []string {
	found := list{limit: math.MaxInt, seen: map[string]bool{code: true}}
	for other := range slips(code, codeCharacters) {
		if other != "" && len(other) <= MaxCodeLength && isLetter(other[0]) && strings.ContainsAny(other, digits) {
			found.add(other)
		}
	}
	return found.codes
}

// slips yields what one slip makes of text, some of it more than once.
func slips(text, characters string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(text) + 1 {
			head, tail := text[:i], text[i:]
			for _, c := range characters {
				if !yield(head+string(c)+tail) || tail != "" && !yield(head+string(c)+tail[1:]) {
					return
				}
			}
			if tail != "" && !yield(head+tail[1:]) || len(tail) >= 2 && !yield(head+tail[1:2]+tail[:1]+tail[2:]) {
				return
			}
		}
	}
}
