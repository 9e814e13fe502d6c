package app

import (
	"context"

	"github.com/tingting/tingting/shared/app/oldkey"
	"github.com/tingting/tingting/shared/config/saved"
)

// OldKeyUse says what still needs TINGTING_OLD_ENCRYPTION_KEY.
func (a *App) OldKeyUse(ctx context.Context) (oldkey.Use, error) {
	key, err := a.key()
	if err != nil {
		return oldkey.Use{}, err
	}
	use, err := oldkey.InUse(ctx, a.DB, key, a.Tokens)
	if err == nil {
		use.Settings, err = saved.File{Store: a.host.Store, Key: key}.NeedsOldKey(ctx)
	}
	if err != nil {
		return use, err
	}
	backups, err := a.Backups().ReadState().From(ctx, a.DB)
	use.Backup = backups.KeyChanged()
	return use, err
}

func (a *App) noteOldKey(ctx context.Context) error {
	key, err := a.key()
	if err != nil {
		return err
	}
	return oldkey.Note(ctx, a.DB, key)
}
