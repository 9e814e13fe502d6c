package token

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/zalo"
)

// A finding is what getoa says of a stored pair. A refresh kills the old access
// token at once, so one that works proves that no refresh has landed.
type finding int

const (
	unproven finding = iota
	alive
	gone // dead, or another OA's: its refresh token must not be sent from this row
)

// probe looks at a chain that was read without a lease on it. Each write below
// is guarded by the row's revision, so a rotation of ours that killed the token
// meanwhile is not taken for a loss.
func (k *Keeper) probe(ctx context.Context, c chain) (finding, error) {
	if c.expired() {
		return unproven, nil
	}
	oa, failure := k.getOA(ctx, c.access)
	switch {
	case failure != nil && failure.TokenDead():
		return gone, k.markLost(ctx, c, failure)
	case failure != nil:
		k.log.WarnContext(ctx, "zalo probe proved nothing", "oa_id", c.oaID, "detail", failure.Detail)
		return unproven, nil //nolint:nilerr // a silent getoa must not stop a rotation that is due
	case oa.ID == c.oaID:
		return alive, k.confirm(ctx, c, oa)
	case oa.ID != "" && c.state == Active:
		return gone, k.refile(ctx, c, oa)
	}
	return alive, nil
}

// recheck probes an OA now, after something that may have killed its token, so
// that a dead one is not served until the next run.
func (k *Keeper) recheck(ctx context.Context, oaID string) error {
	c, err := k.load(ctx, oaID)
	if err != nil || c.leased() || c.state == Exported {
		return err
	}
	if c.state == Lost {
		return lost(oaID)
	}
	if _, err = k.probe(ctx, c); err != nil {
		k.opts.WakeAlert(ctx)
	}
	return err
}

func (k *Keeper) getOA(ctx context.Context, accessToken string) (zalo.OA, *zalo.Failure) {
	ctx, cancel := context.WithTimeout(ctx, k.timeout.probe)
	defer cancel()
	oa, failure := k.opts.Zalo.GetOA(ctx, accessToken)
	if !oaIDShape.MatchString(oa.ID) {
		oa.ID = ""
	}
	return oa, failure
}

func (k *Keeper) confirm(ctx context.Context, c chain, oa zalo.OA) error {
	if c.confirmed && c.name == oa.Name {
		return nil
	}
	_, err := k.db.Exec(ctx, `
		UPDATE tingting.zalo_oa_token SET confirmed = true, name = $3
		WHERE oa_id = $1 AND generation = $2 AND (NOT confirmed OR name <> $3)`,
		c.oaID, c.generation, oa.Name)
	if err != nil {
		return fmt.Errorf("confirm OA %s: %w", c.oaID, err)
	}
	return nil
}

// markLost checks the expiry again, since a token that ran out during the probe
// gives the same answer as one that was killed.
func (k *Keeper) markLost(ctx context.Context, c chain, f *zalo.Failure) error {
	// The token is dead already, so a store that fails is no reason to keep that quiet.
	if act := rand.Text(); k.withdraw(ctx, act) == nil {
		defer k.reinstate(ctx, act)
	}
	tag, err := k.db.Exec(ctx, `
		WITH lost AS (
			UPDATE tingting.zalo_oa_token SET state = 'lost', doubt_since = NULL, revision = revision + 1
			WHERE oa_id = $1 AND revision = $2 AND lock_owner IS NULL AND access_expires_at > now()
			RETURNING oa_id, generation
		)
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, zalo_code, detail, raw_response)
		SELECT oa_id, 'dead', $3, generation, $4, $5, $6 FROM lost`,
		c.oaID, c.revision, CauseChainLost, f.Code, f.Detail, f.Reply)
	if err != nil {
		return fmt.Errorf("mark OA %s lost: %w", c.oaID, err)
	}
	if tag.RowsAffected() == 0 {
		return nil
	}
	return lost(c.oaID)
}

func lost(oaID string) error {
	return fault.Unavailable("token_lost", "the token chain of OA %s is lost; its admin must consent again (tingting zalo connect)", oaID)
}

// holdUnprovable ends a doubt that no probe can settle any more.
func (k *Keeper) holdUnprovable(ctx context.Context, c chain) error {
	const detail = "the access token expired while a refresh was in doubt"
	tag, err := k.db.Exec(ctx, `
		WITH held AS (
			UPDATE tingting.zalo_oa_token SET state = 'held', doubt_since = NULL, revision = revision + 1
			WHERE oa_id = $1 AND revision = $2
			RETURNING oa_id, generation
		)
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, detail, raw_response)
		SELECT oa_id, 'dead', $3, generation, $4, $4 FROM held`,
		c.oaID, c.revision, CauseDoubtExpired, detail)
	if err != nil {
		return fmt.Errorf("hold OA %s: %w", c.oaID, err)
	}
	if tag.RowsAffected() == 0 {
		return nil
	}
	return fault.Unavailable("token_held", "OA %s is held: %s", c.oaID, detail)
}

// refile moves a pair that was filed while getoa was silent, under an id that
// turns out to be wrong.
func (k *Keeper) refile(ctx context.Context, c chain, owner zalo.OA) error {
	r := receipt{
		ID: rand.Text(), OAID: owner.ID, Cause: CauseImported, AskedAt: c.refreshedAt, ConnectedAt: c.connectedAt,
		Pair: zalo.Pair{Access: c.access, Refresh: c.refresh, Life: c.expiresAt.Sub(c.refreshedAt)},
	}
	detail := "the pair belongs to OA " + owner.ID + " and was moved there"
	tag, err := k.db.Exec(ctx, `
		WITH removed AS (
			DELETE FROM tingting.zalo_oa_token WHERE oa_id = $1 AND revision = $2 RETURNING oa_id
		), waiting AS (
			INSERT INTO tingting.zalo_new_pair (id, sealed) SELECT $3, $4 FROM removed
		)
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, detail, raw_response)
		SELECT oa_id, 'dead', $5, $6, $6 FROM removed`,
		c.oaID, c.revision, r.ID, k.sealReceipt(r), CauseWrongOA, detail)
	if err != nil {
		return fmt.Errorf("move the pair of OA %s: %w", c.oaID, err)
	}
	if tag.RowsAffected() == 0 {
		return nil
	}
	if _, err := k.identify(ctx, r); err != nil {
		return err
	}
	return fault.Conflict("wrong_oa", "OA %s: %s", c.oaID, detail)
}
