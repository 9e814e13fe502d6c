package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
)

// Signer proves that a link, a cookie or a form is ours, without the database.
// The zero Signer verifies nothing, and panics if it is asked to sign.
type Signer struct {
	keys [][]byte // the first signs; any verifies
	size int
}

// Signer returns a Signer for one purpose, whose signatures hold size bytes, at
// most 32. The zero Key gives the zero Signer.
func (k Key) Signer(purpose string, size int) Signer {
	s := Signer{size: size}
	for _, key := range k.Each() {
		s.keys = append(s.keys, key.Derive(purpose))
	}
	return s
}

// IsZero reports whether there is no key to sign with.
func (s Signer) IsZero() bool { return len(s.keys) == 0 }

// Sign returns the signature of message as URL-safe text.
func (s Signer) Sign(message string) string { return s.signWith(s.keys[0], message) }

// Verify reports whether signature is ours for message.
func (s Signer) Verify(message, signature string) bool {
	for _, key := range s.keys {
		if hmac.Equal([]byte(signature), []byte(s.signWith(key, message))) {
			return true
		}
	}
	return false
}

func (s Signer) signWith(key []byte, message string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(message))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:s.size])
}
