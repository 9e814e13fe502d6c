package app

import (
	"context"

	"github.com/tingting/tingting/shared/app/oldkey"
)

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
