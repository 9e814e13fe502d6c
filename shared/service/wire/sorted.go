package wire

import (
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

// Signed reports, in constant time, whether signature is the hex HMAC of the
// message's parts. An empty key signs nothing.
func Signed(algorithm func() hash.Hash, key, signature string, message ...[]byte) bool {
	given, err := hex.DecodeString(strings.TrimSpace(signature))
	mac := hmac.New(algorithm, []byte(key))
	for _, part := range message {
		mac.Write(part)
	}
	return hmac.Equal(given, mac.Sum(nil)) && err == nil && key != ""
}

// Sorting comes before authentication, so a stranger must not make it costly. A
// signed body has some twenty values, two levels deep.
const (
	maxDepth  = 8
	maxTokens = 20_000
)

var errTooComplex = errors.New("it has too many values or is nested too deeply")

// Sorted is a JSON value as the tokens of its compact form, with the keys of every
// object in order. Numbers keep their text.
type Sorted []string

// Sort prepares valid JSON for signing.
func Sort(value json.RawMessage) (Sorted, error) {
	var s Sorted
	err := s.add(value, maxDepth)
	return s, err
}

func (s *Sorted) add(value json.RawMessage, depth int) error {
	if depth == 0 || len(*s) > maxTokens {
		return errTooComplex
	}
	switch value[0] {
	case '{':
		var object Object
		if err := json.Unmarshal(value, &object); err != nil {
			return err
		}
		*s = append(*s, "{")
		for i, key := range slices.Sorted(maps.Keys(object)) {
			s.comma(i)
			*s = append(*s, string(JavaScript.quote(nil, key)), ":")
			if err := s.add(object[key], depth-1); err != nil {
				return err
			}
		}
		*s = append(*s, "}")
	case '[':
		var items []json.RawMessage
		if err := json.Unmarshal(value, &items); err != nil {
			return err
		}
		*s = append(*s, "[")
		for i, item := range items {
			s.comma(i)
			if err := s.add(item, depth-1); err != nil {
				return err
			}
		}
		*s = append(*s, "]")
	default:
		*s = append(*s, string(value))
	}
	return nil
}

func (s *Sorted) comma(i int) {
	if i > 0 {
		*s = append(*s, ",")
	}
}

// Dialect is one encoder's way to write a JSON string.
type Dialect struct {
	verbatim  bool   // as the body had it
	slash     bool   // writes \/
	asciiOnly bool   // escapes everything else
	escapes   string // further characters that it escapes
	upperHex  bool
}

// JavaScript is JSON.stringify, which escapes only what it must.
var JavaScript = Dialect{}

// Dialects are the default encoders of six languages, and the sender's own spelling.
var Dialects = []Dialect{
	JavaScript,
	{verbatim: true},
	{slash: true, asciiOnly: true},     // PHP
	{asciiOnly: true, escapes: "\x7f"}, // Python
	{escapes: "<>&\u2028\u2029"},       // Go
	{escapes: "\u0085\u2028\u2029"},    // Json.NET
	{upperHex: true},                   // Jackson
}

// Encode writes the value as the dialect does.
func (s Sorted) Encode(d Dialect) []byte {
	var out []byte
	for _, token := range s {
		if token[0] != '"' || d.verbatim {
			out = append(out, token...)
			continue
		}
		text, _ := Scalar(json.RawMessage(token))
		out = d.quote(out, text)
	}
	return out
}

func (d Dialect) quote(out []byte, text string) []byte {
	const named, names = "\"\\\b\f\n\r\t/", `"\bfnrt/`
	format := `\u%04x`
	if d.upperHex {
		format = `\u%04X`
	}
	out = append(out, '"')
	for _, r := range text {
		switch i := strings.IndexRune(named, r); {
		case i >= 0 && (r != '/' || d.slash):
			out = append(out, '\\', names[i])
		case r < ' ', r > 0x7f && d.asciiOnly, strings.ContainsRune(d.escapes, r):
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, format, unit)
			}
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}
