package app

import (
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/seal"
)

// rootKey is zero if none is set.
func rootKey(s *config.Settings) (seal.Key, error) {
	if s.EncryptionKey == "" {
		return seal.Key{}, nil
	}
	key, err := seal.ParseKey(s.EncryptionKey)
	if err != nil {
		return key, blame("ENCRYPTION_KEY", err)
	}
	return key, nil
}
