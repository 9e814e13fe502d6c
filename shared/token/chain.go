package token

import (
	"context"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
)

// State is what may be done with an OA's refresh token.
type State string

const (
	Active   State = "active"   // it is spent when due
	InDoubt  State = "doubt"    // it was sent without an answer; the probe decides
	Held     State = "held"     // it waits for the operator; the access token is still served
	Lost     State = "lost"     // the access token died early: only a new consent helps
	Exported State = "exported" // another refresher has it
)

const (
	accessField  = "access_token"
	refreshField = "refresh_token"
)

// chain is an OA's row, opened, as it was at seenAt on the database's clock.
type chain struct {
	oaID, name                  string
	confirmed                   bool
	sealedAccess, sealedRefresh string
	access, refresh             string
	state                       State
	generation                  int64
	revision                    int64
	connectedAt                 time.Time
	refreshedAt                 time.Time
	expiresAt                   time.Time
	doubtSince                  *time.Time
	leasedUntil                 *time.Time
	seenAt                      time.Time
}

func (c chain) leased() bool    { return c.leasedUntil != nil }
func (c chain) abandoned() bool { return c.leased() && !c.leasedUntil.After(c.seenAt) }
func (c chain) expired() bool   { return !c.expiresAt.After(c.seenAt) }

// due is true a twentieth early, so that hourly runs do not slip an hour, and in
// any case when the access token nears its end.
func (c chain) due(every time.Duration) bool {
	life, left := c.expiresAt.Sub(c.refreshedAt), c.expiresAt.Sub(c.seenAt)
	return c.seenAt.Sub(c.refreshedAt) >= every-every/20 || left <= min(5*time.Hour, life/2)
}

// survey reads the chain of one OA, or of all if oaID is empty, without opening
// them. It also reports whether a new pair waits to be filed.
func (k *Keeper) survey(ctx context.Context, oaID string) (chains []chain, pairsWait bool, err error) {
	// The outer join gives a row even when there is no OA yet.
	rows, err := k.db.Query(ctx, `
		SELECT waiting, oa_id, name, confirmed, access_token, refresh_token, state, generation, revision, connected_at,
		       updated_at, access_expires_at, doubt_since, CASE WHEN lock_owner IS NOT NULL THEN lock_until END, now()
		FROM (SELECT EXISTS (SELECT FROM tingting.zalo_new_pair WHERE sealed IS NOT NULL) AS waiting) w
		LEFT JOIN tingting.zalo_oa_token ON $1 IN ('', oa_id)
		ORDER BY oa_id`, oaID)
	if err != nil {
		return nil, false, fmt.Errorf("read the OAs: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var c chain
		columns := []any{
			&pairsWait, &c.oaID, &c.name, &c.confirmed, &c.sealedAccess, &c.sealedRefresh, &c.state, &c.generation, &c.revision,
			&c.connectedAt, &c.refreshedAt, &c.expiresAt, &c.doubtSince, &c.leasedUntil, &c.seenAt,
		}
		noOA := rows.RawValues()[1] == nil
		if noOA {
			clear(columns[1:])
		}
		if err := rows.Scan(columns...); err != nil {
			return nil, false, fmt.Errorf("read the OAs: %w", err)
		}
		if !noOA {
			chains = append(chains, c)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, false, fmt.Errorf("read the OAs: %w", err)
	}
	return chains, pairsWait, nil
}

func (k *Keeper) load(ctx context.Context, oaID string) (chain, error) {
	if !oaIDShape.MatchString(oaID) {
		return chain{}, unknownOA(oaID)
	}
	chains, _, err := k.survey(ctx, oaID)
	if err != nil {
		return chain{}, err
	}
	if len(chains) == 0 {
		return chain{}, unknownOA(oaID)
	}
	return k.opened(chains[0])
}

// opened opens both tokens before anything else happens, so that a wrong key
// spends and overwrites nothing.
func (k *Keeper) opened(c chain) (_ chain, err error) {
	if c.access, err = k.open(c.sealedAccess, c.oaID, accessField); err != nil {
		return chain{}, err
	}
	c.refresh, err = k.open(c.sealedRefresh, c.oaID, refreshField)
	return c, err
}

func (k *Keeper) open(sealed, oaID, field string) (string, error) {
	token, err := k.opts.Key.Open(sealed, oaID, field)
	if err != nil {
		return "", unreadable(oaID, err)
	}
	return token, nil
}

func unreadable(oaID string, why error) error {
	return fault.Unavailable("token_unreadable", "the tokens of OA %s are %v; nothing was spent or changed", oaID, why)
}

// reclaim turns a lease that ran out into doubt: its owner may have sent the
// token at any moment while it held the lease. It returns the chain as it then
// is, and whether this call did that.
func (k *Keeper) reclaim(ctx context.Context, c chain) (_ chain, reclaimed bool, err error) {
	if !c.abandoned() {
		return c, false, nil
	}
	oaID := c.oaID
	tag, err := k.db.Exec(ctx, `
		WITH reclaimed AS (
			UPDATE tingting.zalo_oa_token
			SET state       = CASE WHEN state = 'lost' THEN state ELSE 'doubt' END,
			    doubt_since = CASE WHEN state <> 'lost' THEN lock_until END,
			    lock_owner = NULL, lock_until = NULL, revision = revision + 1
			WHERE oa_id = $1 AND revision = $2
			RETURNING oa_id, generation
		)
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, detail, raw_response)
		SELECT oa_id, 'dead', $3, generation, $4, $4 FROM reclaimed`,
		oaID, c.revision, CauseLeaseExpired, "the refresher's lease ran out with no result")
	if err != nil {
		return chain{}, false, fmt.Errorf("reclaim the lease of OA %s: %w", oaID, err)
	}
	c, err = k.load(ctx, oaID)
	return c, tag.RowsAffected() > 0, err
}
