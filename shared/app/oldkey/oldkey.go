// Package oldkey says when a replaced encryption key is no longer needed.
package oldkey

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/token"
)

// Note records, the first time, that key has replaced its old one. Without an old one it does nothing.
func Note(ctx context.Context, db store.Querier, key seal.Key) error {
	if key.Old().IsZero() {
		return nil
	}
	// A change back starts afresh, since both keys have signed by then.
	_, err := db.Exec(ctx, `
		WITH undone AS (DELETE FROM tingting.replaced_keys WHERE new_key = $1)
		INSERT INTO tingting.replaced_keys (old_key, new_key) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		key.Old().Prefix(), key.Prefix())
	if err != nil {
		return fmt.Errorf("note the change of key: %w", err)
	}
	return nil
}

// Use is what may stop working if the old key is removed now.
type Use struct {
	Settings bool // the saved ones are sealed with it
	Backup   bool // the last one needs it
	Pairs    int  // of Zalo tokens, sealed with it
	Orders   int  // that owe money, and whose pay links it may have signed
	Logins   int  // not used since an hour after the change; the console signs a cookie again when it is that old
}

// InUse reads, and changes nothing.
func InUse(ctx context.Context, db store.Querier, key seal.Key, tokens *token.Keeper) (use Use, err error) {
	if key.Old().IsZero() {
		return Use{}, nil
	}
	if use.Pairs, err = tokens.SealedWithOldKey(ctx); err != nil {
		return Use{}, err
	}
	err = db.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM tingting.orders WHERE owed > 0 AND created_at < changed.at),
		       (SELECT count(*) FROM tingting.logins WHERE used_at < changed.at + interval '1 hour' AND used_at > now() - $3::interval)
		FROM (SELECT coalesce(max(noticed_at), now()) AS at FROM tingting.replaced_keys WHERE old_key = $1 AND new_key = $2) changed`,
		key.Old().Prefix(), key.Prefix(), staff.LoginLife).Scan(&use.Orders, &use.Logins)
	if err != nil {
		return Use{}, fmt.Errorf("count what the old key signed: %w", err)
	}
	return use, nil
}
