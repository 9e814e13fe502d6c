package paylink

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
)

// A token's signature is 96 bits in base 62, so that a generated code's token has
// 26 characters: most of Zalo's parameters take 30.
const (
	shortSignature = 12 // bytes
	shortTail      = 17
	// longTail is the whole signature in hex, as in the tokens that customers were sent before.
	longTail = 36
)

// Token is an order's pay link as letters and digits alone, for a link that
// takes no other: /pay/TOKEN leads to the pay page. It is "" if there is no key.
func (l Links) Token(code string) string {
	if l.short.IsZero() {
		return ""
	}
	signature, _ := base64.RawURLEncoding.DecodeString(l.short.Sign(code)) // the signer's own encoding
	return fmt.Sprintf("%s%0*s", code, shortTail, new(big.Int).SetBytes(signature).Text(62))
}

// CodeOf returns the order that a Token is for, if we made it.
func (l Links) CodeOf(token string) (code string, ours bool) {
	cut := max(len(token)-shortTail, 0)
	if number, ok := new(big.Int).SetString(token[cut:], 62); ok && number.Sign() >= 0 && number.BitLen() <= 8*shortSignature &&
		l.short.Verify(token[:cut], base64.RawURLEncoding.EncodeToString(number.FillBytes(make([]byte, shortSignature)))) {
		return token[:cut], true
	}
	cut = max(len(token)-longTail, 0)
	signature, err := hex.DecodeString(token[cut:])
	return token[:cut], err == nil && l.Verify(token[:cut], base64.RawURLEncoding.EncodeToString(signature))
}
