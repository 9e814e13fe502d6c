package token

import (
	"context"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const shortestLife = 10 * time.Minute // a token with less could die in the reader's hands

// Access is what a caller of Zalo's OpenAPI needs.
type Access struct {
	Token      string    `json:"access_token"`
	ExpiresAt  time.Time `json:"expires_at"`
	Generation int64     `json:"generation"`
	Proof      string    `json:"appsecret_proof,omitempty"`
}

// An answer is the part of an OA's row that readers need. The zero answer is an unknown OA's.
type answer struct {
	State       State     `json:"state"`
	Sealed      string    `json:"access_token"` // empty if the chain is lost or exported
	ExpiresAt   time.Time `json:"expires_at"`
	Generation  int64     `json:"generation"`
	ConnectedAt time.Time `json:"connected_at"` // names the chain
	LeasedUntil time.Time `json:"leased_until,omitzero"`
}

// settled is false while a pair that replaces this one may still be committed.
func (a answer) settled() bool { return a.LeasedUntil.IsZero() && a.State != InDoubt }

func (a answer) expiring(now time.Time) bool { return a.ExpiresAt.Sub(now) < shortestLife }

// supersedes reports whether a holds a later token of the row's own chain, as it
// does while that pair is in escrow, or after a restore. The row's pair is then
// spent, so the row has nothing newer to say until it is lost, exported or connected again.
func (a answer) supersedes(row answer) bool {
	return row.Sealed != "" && a.ConnectedAt.Equal(row.ConnectedAt) && a.Generation > row.Generation
}

// rows is what Postgres says at one moment, on its own clock.
type rows struct {
	answers   map[string]answer
	pairsWait bool // a new chain's pair is not filed yet
	at        time.Time
}

// readRows reads one OA's answer, or every OA's if oaID is empty. It never selects a refresh token.
func (k *Keeper) readRows(ctx context.Context, oaID string) (r rows, err error) {
	err = k.db.QueryRow(ctx, `
		SELECT coalesce(json_object_agg(oa_id, json_build_object(
		           'state', state, 'access_token', CASE WHEN state NOT IN ('lost', 'exported') THEN access_token END,
		           'expires_at', access_expires_at, 'generation', generation, 'connected_at', connected_at,
		           'leased_until', CASE WHEN lock_owner IS NOT NULL THEN lock_until END)), '{}'),
		       EXISTS (SELECT FROM tingting.zalo_new_pair WHERE sealed IS NOT NULL), now()
		FROM tingting.zalo_oa_token
		WHERE $1 IN ('', oa_id)`, oaID).Scan(&r.answers, &r.pairsWait, &r.at)
	if err != nil {
		return rows{}, fmt.Errorf("read the access tokens: %w", err)
	}
	return r, nil
}

// access gives an answer's token, or says why there is none.
func (k *Keeper) access(oaID string, a answer, now time.Time) (Access, error) {
	switch {
	case a.State == "":
		return Access{}, unknownOA(oaID)
	case a.State == Lost:
		return Access{}, lost(oaID)
	case a.State == Exported:
		return Access{}, exported(oaID)
	case a.expiring(now):
		return Access{}, fault.Unavailable("token_expiring", "the access token of OA %s has under 10 minutes to live and has not been refreshed; see `tingting status`", oaID)
	}
	token, err := k.open(a.Sealed, oaID, accessField)
	if err != nil {
		return Access{}, err
	}
	access := Access{Token: token, ExpiresAt: a.ExpiresAt.In(bank.Vietnam).Truncate(time.Second), Generation: a.Generation}
	if k.Enabled() {
		access.Proof = k.opts.Zalo.Proof(token)
	}
	return access, nil
}
