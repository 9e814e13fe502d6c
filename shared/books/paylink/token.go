package paylink

import (
	"encoding/base64"
	"encoding/hex"
)

// tokenTail is the length of a signature in hex.
const tokenTail = 36

// Token is an order's pay link as letters and digits alone, for a link that
// takes no other: /pay/TOKEN leads to the pay page. It is "" if there is no key.
func (l Links) Token(code string) string {
	if l.signer.IsZero() {
		return ""
	}
	signature, _ := base64.RawURLEncoding.DecodeString(l.signer.Sign(code)) // the signer's own encoding
	return code + hex.EncodeToString(signature)
}

// CodeOf returns the order that a Token is for, if we made it.
func (l Links) CodeOf(token string) (code string, ours bool) {
	cut := max(len(token)-tokenTail, 0)
	signature, err := hex.DecodeString(token[cut:])
	return token[:cut], err == nil && l.Verify(token[:cut], base64.RawURLEncoding.EncodeToString(signature))
}
