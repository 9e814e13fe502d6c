// Package seal keeps secrets unreadable at rest. A sealed value opens only with
// the key that sealed it and only in the place it was sealed for, so a token
// copied to another row or column is refused rather than used.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	keySize = 32
	version = "v1"
)

// The reasons for which a value does not open.
var (
	ErrWrongKey = errors.New("sealed with another TINGTING_ENCRYPTION_KEY")
	ErrFormat   = errors.New("not in a sealed format that this version of Tingting knows")
	ErrDamaged  = errors.New("damaged, or sealed for another place")
)

// Key is the stack's root secret. The zero Key panics when used: sealing or
// signing with a guessable key must never pass unnoticed.
type Key struct {
	// A pointer, so that printing a struct that holds a Key shows an address.
	secret *[keySize]byte
	old    *[keySize]byte // of the key that it replaced, if that still works
}

// Replacing returns k, able also to open and verify what old sealed and signed.
func (k Key) Replacing(old Key) Key {
	if !old.IsZero() && *old.secret != *k.secret {
		k.old = old.secret
	}
	return k
}

// Old returns the key that k replaced. It is zero if there is none.
func (k Key) Old() Key { return Key{secret: k.old} }

// Each returns the new key alone, and then the old one if there is one.
func (k Key) Each() []Key {
	return slices.DeleteFunc([]Key{{secret: k.secret}, k.Old()}, Key.IsZero)
}

// Prefixes returns the Prefix of each key with which Open works.
func (k Key) Prefixes() []string {
	prefixes := []string{}
	for _, key := range k.Each() {
		prefixes = append(prefixes, key.Prefix())
	}
	return prefixes
}

// SealedWithOld reports whether a value opens only while the old key is kept.
func (k Key) SealedWithOld(sealed string) bool {
	return k.old != nil && strings.HasPrefix(sealed, k.Old().Prefix())
}

// ParseKey reads 32 bytes written in base64. Its errors never quote the input.
func ParseKey(encoded string) (Key, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil {
		return Key{}, errors.New("must be base64; make one with `openssl rand -base64 32`")
	}
	if len(raw) != keySize {
		return Key{}, fmt.Errorf("must be %d bytes in base64, not %d; make one with `openssl rand -base64 32`", keySize, len(raw))
	}
	return Key{secret: (*[keySize]byte)(raw)}, nil
}

// NewKey returns a fresh random key.
func NewKey() Key {
	k := Key{secret: new([keySize]byte)}
	rand.Read(k.secret[:])
	return k
}

// Base64 reveals the key in the form that ParseKey reads.
func (k Key) Base64() string { return base64.StdEncoding.EncodeToString(k.secret[:]) }

// IsZero reports whether no key was set.
func (k Key) IsZero() bool { return k.secret == nil }

// Derive returns 32 bytes that serve one purpose and tell nothing about the key
// or about any other purpose's bytes.
func (k Key) Derive(purpose string) []byte {
	return must(hkdf.Key(sha256.New, k.secret[:], nil, "tingting/"+purpose, keySize))
}

// Prefix is how every value sealed with this key begins: the format's version
// and a fingerprint of the key. It is not secret, and lets SQL tell whether a
// stored value would open.
func (k Key) Prefix() string { return version + "." + k.Fingerprint() + "." }

// Fingerprint tells the key from others, and is not secret.
func (k Key) Fingerprint() string { return hex.EncodeToString(k.Derive("seal/fingerprint")[:4]) }

// Seal encrypts secret with AES-256-GCM for the place that context names, such
// as an OA and a field. The result is URL-safe text.
func (k Key) Seal(secret string, context ...string) string {
	box := k.aead().Seal(nil, nil, []byte(secret), bind(context))
	return k.Prefix() + base64.RawURLEncoding.EncodeToString(box)
}

// Open returns what Seal was given, if this key or its old one sealed it, for the same context.
func (k Key) Open(sealed string, context ...string) (string, error) {
	if !strings.HasPrefix(sealed, version+".") || strings.Count(sealed, ".") != 2 {
		return "", ErrFormat
	}
	if k.SealedWithOld(sealed) {
		k = k.Old()
	}
	encoded, ok := strings.CutPrefix(sealed, k.Prefix())
	if !ok {
		return "", ErrWrongKey
	}
	box, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if err != nil {
		return "", ErrDamaged
	}
	secret, err := k.aead().Open(nil, nil, box, bind(context))
	if err != nil {
		return "", ErrDamaged
	}
	return string(secret), nil
}

func (k Key) aead() cipher.AEAD {
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(k.Derive("seal/" + version)))))
}

// bind prefixes each part with its length, so ("ab", "c") is not ("a", "bc").
func bind(context []string) []byte {
	var bound []byte
	for _, part := range context {
		bound = fmt.Appendf(bound, "%d:%s", len(part), part)
	}
	return bound
}

// must is for constructors that fail only on sizes, which are constants here.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
