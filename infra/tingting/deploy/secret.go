package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// storeSettings makes the secret say what is given, and writes only if it does not.
func storeSettings(ctx context.Context, stack cloud.Stack, id string, given config.Values, o Options) (cloud.Secret, error) {
	values := Stored(given, stack.Name)
	old, err := stack.ReadSecret(ctx, id)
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
	const key = "TINGTING_ENCRYPTION_KEY"
	if old.Values[key] != "" && old.Values[key] != values[key] && !o.ReplaceKey {
		return cloud.Secret{}, fmt.Errorf(`%s is not the one in the secret %s, so nothing was changed.
Another key cannot open the stored Zalo tokens, and breaks every payment link.
  For the same shop: copy the key from the secret into .env.
  For a second shop: give it another TINGTING_STACK.
  To replace the key, and then reconnect every OA: dist/tingting deploy --replace-key`, key, id)
	}
	changes := Changes(old.Values, values)
	if len(changes) == 0 {
		fmt.Fprintf(o.Out, "The secret %s is up to date.\n", id)
		return old, nil
	}
	fmt.Fprintf(o.Out, "Updating the secret %s: %s.\n", id, strings.Join(changes, ", "))
	return stack.UpdateSecret(ctx, id, values)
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
