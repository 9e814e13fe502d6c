package token

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	shortestLife = 10 * time.Minute // a token with less could die in the reader's hands
	readerWait   = 5 * time.Second
	readerPoll   = 50 * time.Millisecond
)

// Access is what a caller of Zalo's OpenAPI needs.
type Access struct {
	Token      string    `json:"access_token"`
	ExpiresAt  time.Time `json:"expires_at"`
	Generation int64     `json:"generation"`
	Proof      string    `json:"appsecret_proof,omitempty"`
}

// Read returns an OA's current access token. It never writes, never calls Zalo
// and never selects the refresh token. During a rotation, which is about to kill
// the stored token, it waits a moment for the new one.
func (k *Keeper) Read(ctx context.Context, oaID string) (Access, error) {
	if !oaIDShape.MatchString(oaID) {
		return Access{}, unknownOA(oaID)
	}
	var (
		access   Access
		state    State
		rotating bool
		now      time.Time
	)
	for patience := time.Now().Add(readerWait); ; {
		err := k.db.QueryRow(ctx, `
			SELECT access_token, access_expires_at, generation, state, lock_owner IS NOT NULL AND lock_until > now(), now()
			FROM tingting.zalo_oa_token
			WHERE oa_id = $1`, oaID,
		).Scan(&access.Token, &access.ExpiresAt, &access.Generation, &state, &rotating, &now)
		if errors.Is(err, pgx.ErrNoRows) {
			return Access{}, unknownOA(oaID)
		}
		if err != nil {
			return Access{}, fmt.Errorf("read the token of OA %s: %w", oaID, err)
		}
		if !rotating || time.Now().After(patience) {
			break
		}
		if err := clock.Sleep(ctx, readerPoll); err != nil {
			return Access{}, err
		}
	}

	switch {
	case state == Lost:
		return Access{}, lost(oaID)
	case state == Exported:
		return Access{}, exported(oaID)
	case access.ExpiresAt.Sub(now) < shortestLife:
		return Access{}, fault.Unavailable("token_expiring", "the access token of OA %s has under 10 minutes to live and has not been refreshed; see `tingting status`", oaID)
	}
	var err error
	if access.Token, err = k.open(access.Token, oaID, accessField); err != nil {
		return Access{}, err
	}
	if k.Enabled() {
		access.Proof = k.opts.Zalo.Proof(access.Token)
	}
	access.ExpiresAt = access.ExpiresAt.In(bank.Vietnam).Truncate(time.Second)
	return access, nil
}
