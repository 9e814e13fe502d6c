// Package paylink makes and checks the links to an order's pay page. A link is
// proved by its signature, so a wrong one never reaches the database.
package paylink

import "github.com/tingting/tingting/shared/base/seal"

// Links are one shop's pay links. The zero Links has none.
type Links struct {
	signer, short seal.Signer
	publicURL     string
}

// New returns the links that key signs. Either argument may be zero.
func New(key seal.Key, publicURL string) Links {
	return Links{key.Signer("pay link", 18), key.Signer("pay token", shortSignature), publicURL}
}

// Path is the path of an order's pay page, or "" if there is no key to sign it.
func (l Links) Path(code string) string {
	if l.signer.IsZero() {
		return ""
	}
	return "/pay/" + code + "/" + l.signer.Sign(code)
}

// URL is the whole link, or "" if there is no key or no public address.
func (l Links) URL(code string) string {
	if l.signer.IsZero() || l.publicURL == "" {
		return ""
	}
	return l.publicURL + l.Path(code)
}

// Verify reports whether we made this link.
func (l Links) Verify(code, signature string) bool { return l.signer.Verify(code, signature) }
