package token

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/zalo"
)

// filing is what became of a new chain's first pair.
type filing struct {
	Connection
	dead  bool      // getoa refused its access token
	waits bool      // it is not known yet whether it or the stored pair is the live one
	at    time.Time // on the database's clock
}

// identify files a waiting pair under the OA that getoa names. If getoa does not
// say, the id that came with the pair has to do until a probe checks it.
//
// Each new pair kills the one before, so a pair replaces only one that is surely
// older: stored before this one was asked for, or before a probe that this one
// passed. When two consents cross, only such a probe tells which came last.
func (k *Keeper) identify(ctx context.Context, r receipt) (f filing, err error) {
	defer func() {
		if err == nil && !f.waits {
			k.reinstate(ctx, r.ID)
		}
	}()
	beforeProbe := r.AskedAt
	for range 3 {
		oa, failure := k.getOA(ctx, r.Pair.Access)
		if failure != nil {
			k.log.WarnContext(ctx, "zalo did not confirm the OA", "oa_id", r.OAID, "detail", failure.Detail)
			return k.file(ctx, r, oa, r.AskedAt, failure.TokenDead())
		}
		if f, err = k.file(ctx, r, oa, beforeProbe, false); err != nil || !f.waits {
			break
		}
		beforeProbe = f.at
	}
	return f, err
}

// file moves a waiting pair into its OA's row, if that holds none stored since
// newestAt. Otherwise the pair is dropped if it is dead, and else waits.
//
// Once both access tokens have expired no probe can tell, and the chain that began later wins.
func (k *Keeper) file(ctx context.Context, r receipt, oa zalo.OA, newestAt time.Time, dead bool) (filing, error) {
	f := filing{Connection: Connection{OAID: cmp.Or(oa.ID, r.OAID), Name: oa.Name, Confirmed: oa.ID != ""}, dead: dead}
	var stored bool
	err := k.db.QueryRow(ctx, `
		WITH waiting AS (
			SELECT id FROM tingting.zalo_new_pair WHERE id = $1 AND sealed IS NOT NULL FOR UPDATE
		), stored AS (
			INSERT INTO tingting.zalo_oa_token AS t
			       (oa_id, name, confirmed, access_token, refresh_token, access_expires_at, connected_at, updated_at)
			SELECT $2, $3, $4, $5, $6, $7, $8, now() FROM waiting
			ON CONFLICT (oa_id) DO UPDATE
			SET name = coalesce(nullif(excluded.name, ''), t.name), confirmed = excluded.confirmed,
			    access_token = excluded.access_token, refresh_token = excluded.refresh_token,
			    access_expires_at = excluded.access_expires_at, connected_at = excluded.connected_at,
			    updated_at = excluded.updated_at, generation = t.generation + 1, revision = t.revision + 1,
			    state = 'active', doubt_since = NULL, lock_owner = NULL, lock_until = NULL
			WHERE t.updated_at < $11
			   OR greatest(t.access_expires_at, excluded.access_expires_at) <= now() AND t.connected_at < excluded.connected_at
			RETURNING oa_id, generation
		), ended AS (
			UPDATE tingting.zalo_new_pair SET sealed = NULL, filed_as = $2
			WHERE id IN (SELECT id FROM waiting) AND (EXISTS (SELECT FROM stored) OR $12 OR $7 <= now())
			RETURNING id
		), resolved AS (
			UPDATE tingting.zalo_token_events SET handled_at = now()
			WHERE oa_id = (SELECT oa_id FROM stored) AND status = 'dead' AND handled_at IS NULL
		), logged AS (
			INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, expires_in)
			SELECT oa_id, 'ok', $9, generation, nullif($10, 0) FROM stored
		)
		SELECT EXISTS (SELECT FROM stored), EXISTS (SELECT FROM waiting) AND NOT EXISTS (SELECT FROM ended), now()`,
		r.ID, f.OAID, f.Name, f.Confirmed,
		k.opts.Key.Seal(r.Pair.Access, f.OAID, accessField), k.opts.Key.Seal(r.Pair.Refresh, f.OAID, refreshField),
		r.expiresAt(), r.ConnectedAt, r.Cause, r.statedLife(), newestAt, dead,
	).Scan(&stored, &f.waits, &f.at)
	if err != nil {
		return filing{}, fmt.Errorf("file the pair of OA %s: %w", f.OAID, err)
	}
	if stored {
		k.log.InfoContext(ctx, "zalo OA connected", "oa_id", f.OAID, "confirmed", f.Confirmed)
	}
	return f, nil
}

// fileWaiting finishes the imports and consents that stopped after saving a pair.
func (k *Keeper) fileWaiting(ctx context.Context) error {
	waiting, err := store.All[struct{ ID, Sealed string }](ctx, k.db, `SELECT id, sealed FROM tingting.zalo_new_pair WHERE sealed IS NOT NULL`)
	if err != nil {
		return fmt.Errorf("list the waiting pairs: %w", err)
	}
	var errs []error
	for _, w := range waiting {
		r, err := k.openReceipt(w.ID, w.Sealed)
		if err == nil {
			_, err = k.identify(ctx, r)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
