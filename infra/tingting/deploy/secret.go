package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// Stored returns what the secret holds of the given settings: a file's text in
// place of its path, and nothing that belongs to one machine.
func Stored(given config.Values, stack string) config.Values {
	values, _ := config.Inline(given) // checking the settings reports a file that cannot be read
	for _, name := range []string{"SECRET_ID", "REGION", "LISTEN", "DOMAIN", "DATA_DIR"} {
		delete(values, "TINGTING_"+name)
	}
	values["TINGTING_STACK"] = stack
	return values
}

// storeSettings returns a version of the secret that holds the settings. It adds
// one only if the version in force does not, and leaves that one in force.
func (d Deployment) storeSettings(ctx context.Context, shop *app.App) (cloud.Secret, error) {
	id, values := d.SecretID, d.Settings
	if size := len(awsadmin.Encode(values)); size > awsadmin.LargestSecret {
		return cloud.Secret{}, fmt.Errorf("the settings come to %d bytes, and a secret holds %d; give TINGTING_DATABASE_CA only your database's own certificate", size, awsadmin.LargestSecret)
	}
	deployed, err := d.Stack.Shop(ctx, id)
	if err != nil {
		return cloud.Secret{}, err
	}
	if !deployed.Exists() {
		d.tell("Đang cất các khoá vào %s ở vùng %s.", "Creating the secret %s in %s.", id, d.Stack.Region())
		return d.Stack.CreateSecret(ctx, id, values)
	}
	old := deployed.Secret
	if owner := old.Values["TINGTING_STACK"]; owner != "" && owner != d.Stack.Name {
		return cloud.Secret{}, fmt.Errorf("the secret %s belongs to the stack %s; for another shop, take TINGTING_SECRET_ID out of its .env", id, owner)
	}
	if !d.ReplaceKey {
		if err := checkKeys(ctx, id, old.Values, values, shop); err != nil {
			return cloud.Secret{}, err
		}
	}
	// The last deployment may have been stopped before it could.
	if err := reseal(ctx, deployed.Stack, old.Values); err != nil {
		return cloud.Secret{}, err
	}
	changes := Changes(old.Values, values)
	if len(changes) == 0 {
		d.tell("Các khoá trong %s được giữ nguyên.", "The secret %s is up to date.", id)
		return old, nil
	}
	d.tell("Đang cập nhật %s: %s.", "Updating the secret %s: %s.", id, strings.Join(changes, ", "))
	if deployed.Running && old.Values[databaseSetting] != values[databaseSetting] && !HasBooks(ctx, shop.DB) {
		d.tell("Cơ sở dữ liệu mới đang TRỐNG, nên shop bắt đầu lại, không có đơn và token Zalo. Để giữ chúng, xem docs/integrator/backup.md.",
			"The new database is EMPTY, so the shop starts again with no orders and no Zalo token. To keep them, see docs/integrator/backup.md.")
	}
	secret, err := d.Stack.AddVersion(ctx, id, values)
	if err == nil && !deployed.Running { // nothing reads the old one, and the next run should start from these
		err = d.Stack.MakeCurrent(ctx, secret)
	}
	return secret, err
}

const databaseSetting = "TINGTING_DATABASE_URL"

// checkKeys refuses to drop an encryption key that is still needed.
func checkKeys(ctx context.Context, id string, old, next config.Values, shop *app.App) error {
	const key, oldKey = keySetting, oldKeySetting
	dropped := func(value string) bool { return value != "" && value != next[key] && value != next[oldKey] }
	if dropped(old[key]) {
		return fmt.Errorf(`%s is not the one in the secret %s, so nothing was changed.
Another key cannot open the stored Zalo tokens, and breaks every payment link.
  For the same shop: copy the key from the secret into .env.
  To rotate the key: put the deployed one in %s.
  For a second shop: give it another TINGTING_STACK.
  To replace the key, and then reconnect every OA: tingting deploy --replace-key`, key, id, oldKey)
	}
	if !dropped(old[oldKey]) {
		return nil
	}
	accounts, err := shop.Tokens.Accounts(ctx)
	if err != nil {
		return fmt.Errorf("see whether %s is still needed: %w", oldKey, err)
	}
	for _, account := range accounts {
		if account.WrongKey {
			return fmt.Errorf("OA %s is not sealed with the new key yet, so nothing was changed. Keep %s until its next refresh, or use --replace-key", account.OAID, oldKey)
		}
	}
	return nil
}

// Changes names the settings that differ, and never their values.
func Changes(old, next config.Values) (changes []string) {
	for name, value := range next {
		if old[name] == "" {
			changes = append(changes, name+" added")
		} else if old[name] != value {
			changes = append(changes, name+" changed")
		}
	}
	for name, value := range old {
		if value != "" && next[name] == "" {
			changes = append(changes, name+" removed")
		}
	}
	slices.Sort(changes)
	return changes
}
