package token

import (
	"context"
	"fmt"
)

// reseal seals an opened chain's pair with the new key. The pair stays the same,
// so neither the lease nor the revision matters; one stored meanwhile is left alone.
func (k *Keeper) reseal(ctx context.Context, c chain) error {
	if !k.opts.Key.SealedWithOld(c.sealedRefresh) {
		return nil
	}
	_, err := k.db.Exec(ctx, `
		UPDATE tingting.zalo_oa_token SET access_token = $3, refresh_token = $4 WHERE oa_id = $1 AND refresh_token = $2`,
		c.oaID, c.sealedRefresh, k.opts.Key.Seal(c.access, c.oaID, accessField), k.opts.Key.Seal(c.refresh, c.oaID, refreshField))
	if err != nil {
		return fmt.Errorf("seal the tokens of OA %s with the new key: %w", c.oaID, err)
	}
	return nil
}

// SealedWithOldKey counts the pairs, stored, waiting or in escrow, that only the
// old key opens. A refresh run that reaches the database seals them again.
func (k *Keeper) SealedWithOldKey(ctx context.Context) (int, error) {
	old := k.opts.Key.Old()
	if old.IsZero() {
		return 0, nil
	}
	// The escrow first: a pair that moves on meanwhile is then counted twice, and never missed.
	entries, err := k.listEscrow(ctx)
	if err != nil {
		return 0, err
	}
	var pairs int
	err = k.db.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM tingting.zalo_oa_token WHERE refresh_token ^@ $1)
		     + (SELECT count(*) FROM tingting.zalo_new_pair WHERE sealed ^@ $1)`, old.Prefix()).Scan(&pairs)
	if err != nil {
		return 0, fmt.Errorf("count the pairs under the old key: %w", err)
	}
	for _, sealed := range entries {
		if k.opts.Key.SealedWithOld(string(sealed)) {
			pairs++
		}
	}
	return pairs, nil
}
