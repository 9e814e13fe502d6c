package memo

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// Prefix starts every generated code.
	Prefix = "TT"
	// GeneratedLength is that of the shortest description that payOS allows.
	GeneratedLength = 9
	// MaxCodeLength is the room in a VietQR memo.
	MaxCodeLength = 25

	// The alphabet leaves out 0 O D, 1 I L, and B S Z for 8 5 2; and A E U W,
	// which spell words and which Vietnamese keyboards turn into other letters.
	// Its size is prime, which the check character relies on.
	alphabet       = "23456789CFGHJKMNPQRTVXY"
	alphabetDigits = 8
)

// NewCode returns one of 51 million codes such as TT7K2M9QF: the prefix, a digit,
// five more characters and a check character. A code is no secret, and two calls
// may give the same one: the caller's unique key decides.
func NewCode() string { return drawCode(rand.IntN) }

// CodeFrom is NewCode, but gives the same code for the same seed. Orders that are made
// again after a restore rely on that, so it must not change.
func CodeFrom(seed string) string {
	draws := 0
	return drawCode(func(n int) int {
		draws++
		digest := sha256.Sum256(append([]byte(seed), byte(draws)))
		return int(binary.BigEndian.Uint32(digest[:]) % uint32(n))
	})
}

func drawCode(draw func(n int) int) string {
	for {
		code := append([]byte(Prefix), alphabet[draw(alphabetDigits)])
		for len(code) < GeneratedLength-1 {
			code = append(code, alphabet[draw(len(alphabet))])
		}
		for i := range len(alphabet) {
			if whole := string(code) + alphabet[i:i+1]; IsGenerated(whole) {
				return whole
			}
		}
	}
}

// IsGenerated reports whether NewCode could have returned code.
//
// Each place has its own weight modulo a prime, so one wrong character, or any
// two swapped, change the sum.
func IsGenerated(code string) bool {
	body, ok := strings.CutPrefix(code, Prefix)
	// People write "TT 2500000" for "thanh toán" and a sum, so digits alone are no code.
	if !ok || len(code) != GeneratedLength || !isDigit(body[0]) || leading(body, isDigit) == len(body) {
		return false
	}
	sum := 0
	for i := range len(body) {
		value := strings.IndexByte(alphabet, body[i])
		if value < 0 {
			return false
		}
		sum += (i + 1) * value
	}
	return sum%len(alphabet) == 0
}

// ParseCode returns a code as a shop types it, such as "dh-12", in the form in
// which it is stored and found in memos: "DH12".
func ParseCode(s string) (string, error) {
	for _, r := range norm.NFKD.String(s) {
		if _, ok := foldRune(r); !ok && !invisible(r) && !separates(r) {
			return "", fmt.Errorf("the code contains %q: use letters and digits, which banks keep", r)
		}
	}
	code := Compact(s)
	switch {
	case code == "":
		return "", errors.New("the code is empty")
	case len(code) > MaxCodeLength:
		return "", fmt.Errorf("the code has %d letters and digits, and a memo holds at most %d", len(code), MaxCodeLength)
	case !isLetter(code[0]):
		return "", fmt.Errorf("the code %s must start with a letter, or a bank's own numbers would match it", code)
	case !strings.ContainsAny(code, digits):
		return "", fmt.Errorf("the code %s must contain a digit, or ordinary words would match it", code)
	}
	return code, nil
}

func separates(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || strings.ContainsRune("_./#:", r)
}
