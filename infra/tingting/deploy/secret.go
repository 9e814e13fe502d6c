package deploy

import (
	"context"
	"errors"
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
	for _, name := range []string{"SECRET_ID", "REGION", "LISTEN", "DATA_DIR"} {
		delete(values, "TINGTING_"+name)
	}
	values["TINGTING_STACK"] = stack
	return values
}

// storeSettings returns a version of the secret that holds values. It adds one
// only if the version in force does not, and leaves that one in force.
func storeSettings(ctx context.Context, stack awsadmin.Stack, id string, values config.Values, shop *app.App, o Options) (cloud.Secret, error) {
	if size := len(awsadmin.Encode(values)); size > awsadmin.LargestSecret {
		return cloud.Secret{}, fmt.Errorf("the settings come to %d bytes, and a secret holds %d; give TINGTING_DATABASE_CA only your database's own certificate", size, awsadmin.LargestSecret)
	}
	old, err := stack.ReadSecret(ctx, id, "")
	if errors.Is(err, cloud.ErrNoSecret) {
		fmt.Fprintf(o.Out, "Creating the secret %s in %s.\n", id, stack.Region())
		return stack.CreateSecret(ctx, id, values)
	}
	if err != nil {
		return cloud.Secret{}, err
	}
	if owner := old.Values["TINGTING_STACK"]; owner != "" && owner != stack.Name {
		return cloud.Secret{}, fmt.Errorf("the secret %s belongs to the stack %s; for another shop, take TINGTING_SECRET_ID out of its .env", id, owner)
	}
	if stack, err = stack.Find(ctx); err != nil && !errors.Is(err, awsadmin.ErrNoStack) {
		return cloud.Secret{}, err
	}
	if old, err = stack.InForce(ctx, old); err != nil {
		return cloud.Secret{}, err
	}
	if !o.ReplaceKey {
		if err := checkKeys(ctx, id, old.Values, values, shop); err != nil {
			return cloud.Secret{}, err
		}
	}
	changes := Changes(old.Values, values)
	if len(changes) == 0 {
		fmt.Fprintf(o.Out, "The secret %s is up to date.\n", id)
		return old, nil
	}
	fmt.Fprintf(o.Out, "Updating the secret %s: %s.\n", id, strings.Join(changes, ", "))
	if old.Values[databaseSetting] != values[databaseSetting] && isEmpty(ctx, shop) {
		fmt.Fprintln(o.Out, "The new database is EMPTY, so the shop starts again with no orders and no Zalo token. To keep them, see docs/backup.md.")
	}
	return stack.AddVersion(ctx, id, values)
}

const databaseSetting = "TINGTING_DATABASE_URL"

func isEmpty(ctx context.Context, shop *app.App) (empty bool) {
	return shop.DB.QueryRow(ctx, `SELECT to_regnamespace('tingting') IS NULL`).Scan(&empty) == nil && empty
}

// checkKeys refuses to drop an encryption key that is still needed.
func checkKeys(ctx context.Context, id string, old, next config.Values, shop *app.App) error {
	const key, oldKey = "TINGTING_ENCRYPTION_KEY", "TINGTING_OLD_ENCRYPTION_KEY"
	dropped := func(value string) bool { return value != "" && value != next[key] && value != next[oldKey] }
	if dropped(old[key]) {
		return fmt.Errorf(`%s is not the one in the secret %s, so nothing was changed.
Another key cannot open the stored Zalo tokens, and breaks every payment link.
  For the same shop: copy the key from the secret into .env.
  To rotate the key: put the deployed one in %s.
  For a second shop: give it another TINGTING_STACK.
  To replace the key, and then reconnect every OA: dist/tingting deploy --replace-key`, key, id, oldKey)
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
