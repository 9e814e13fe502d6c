package app

import (
	"context"

	"github.com/tingting/tingting/shared/app/oldkey"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

// rootKey is zero if none is set. It carries the key that it replaced.
func rootKey(s *config.Settings) (seal.Key, error) {
	if s.EncryptionKey == "" {
		return seal.Key{}, nil
	}
	key, err := seal.ParseKey(s.EncryptionKey)
	if err != nil {
		return seal.Key{}, blame("ENCRYPTION_KEY", err)
	}
	if s.OldEncryptionKey == "" {
		return key, nil
	}
	old, err := seal.ParseKey(s.OldEncryptionKey)
	if err != nil {
		return seal.Key{}, blame("OLD_ENCRYPTION_KEY", err)
	}
	return key.Replacing(old), nil
}

// OldKeyUse says what still needs TINGTING_OLD_ENCRYPTION_KEY.
func (a *App) OldKeyUse(ctx context.Context) (oldkey.Use, error) {
	key, err := a.key()
	if err != nil {
		return oldkey.Use{}, err
	}
	return oldkey.InUse(ctx, a.DB, key, a.Tokens)
}

func (a *App) noteOldKey(ctx context.Context) error {
	key, err := a.key()
	if err != nil {
		return err
	}
	return oldkey.Note(ctx, a.DB, key)
}
