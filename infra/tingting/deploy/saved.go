package deploy

import (
	"context"
	"errors"
	"maps"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

const keySetting, oldKeySetting = "TINGTING_ENCRYPTION_KEY", "TINGTING_OLD_ENCRYPTION_KEY"

// SavedIn returns the saved settings in a store, under the keys among values.
func SavedIn(store blob.Store, values config.Values) (saved.File, error) {
	keys, err := config.From(config.Values{keySetting: values[keySetting], oldKeySetting: values[oldKeySetting]})
	if err != nil {
		return saved.File{}, err
	}
	return saved.In(store, keys)
}

// reseal moves the saved settings to the key that a stack runs with. Any sooner,
// and a rollback would bring back functions that cannot open them.
func reseal(ctx context.Context, running awsadmin.Stack, inForce config.Values) error {
	if running.Bucket == "" || inForce[oldKeySetting] == "" {
		return nil
	}
	file, err := SavedIn(running.Store(), inForce)
	if err != nil {
		return err
	}
	return file.Reseal(ctx)
}

// carrySavedSettings is for a key that is replaced outright. No function could
// then open the saved settings, so a deployment with both keys reseals them first.
func (d Deployment) carrySavedSettings(ctx context.Context) error {
	deployed, err := d.Stack.Shop(ctx, d.SecretID)
	key := deployed.Secret.Values[keySetting]
	if err != nil || deployed.Bucket == "" || key == d.Settings[keySetting] || key == d.Settings[oldKeySetting] {
		return err
	}
	sealed, err := deployed.Store().Get(ctx, saved.Name)
	if errors.Is(err, blob.ErrNotFound) {
		return nil
	}
	if err != nil || len(sealed) == 0 {
		return err
	}
	d.tell("Cài hai lần, để chuyển các cài đặt đã lưu sang khoá mới.", "Deploying twice, to carry the saved settings over to the new key.")
	d.Settings = maps.Clone(d.Settings)
	d.Settings[oldKeySetting], d.Then = key, func(awsadmin.Stack, *app.App) error { return nil }
	return d.Run(ctx)
}
