package token

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/fault"
)

const (
	secondTapWait = 10 * time.Second
	secondTapPoll = 200 * time.Millisecond
)

// claimLink takes a link's one use, and returns the zero Connection. If the same
// callback has taken it already, it returns the Connection that this makes: the
// browser shows only the answer to the last tap.
func (k *Keeper) claimLink(ctx context.Context, nonce, code string) (Connection, error) {
	digest := sha256.Sum256([]byte(code))
	for patience := time.Now().Add(secondTapWait); ; {
		tag, err := k.db.Exec(ctx, `
			INSERT INTO tingting.zalo_used_consent (nonce, used_at, code_digest) VALUES ($1, now(), $2)
			ON CONFLICT (nonce) DO NOTHING`, nonce, digest[:])
		if err != nil {
			return Connection{}, fmt.Errorf("use the consent link: %w", err)
		}
		if tag.RowsAffected() == 1 {
			return Connection{}, nil
		}
		earlier, err := k.earlierTap(ctx, nonce, digest[:])
		if err != nil || earlier.OAID != "" {
			return earlier, err
		}
		if time.Now().After(patience) {
			return Connection{}, fault.Unavailable("consent_running", "this consent is still being completed; load the page again in a minute")
		}
		if err := clock.Sleep(ctx, secondTapPoll); err != nil {
			return Connection{}, err
		}
	}
}

// earlierTap returns the zero Connection while there is no result yet.
func (k *Keeper) earlierTap(ctx context.Context, nonce string, codeDigest []byte) (Connection, error) {
	var c Connection
	var sameCode, ended bool
	err := k.db.QueryRow(ctx, `
		SELECT coalesce(u.code_digest = $2, false), p.filed_as IS NOT NULL OR p.id IS NULL AND u.used_at + $3::interval < now(),
		       coalesce(t.oa_id, ''), coalesce(t.name, ''), coalesce(t.confirmed, false)
		FROM tingting.zalo_used_consent u
		LEFT JOIN tingting.zalo_new_pair p ON p.id = u.nonce
		LEFT JOIN tingting.zalo_oa_token t ON t.oa_id = p.filed_as AND t.state = 'active'
		WHERE u.nonce = $1`, nonce, codeDigest, leaseLife,
	).Scan(&sameCode, &ended, &c.OAID, &c.Name, &c.Confirmed)
	switch {
	case errors.Is(err, pgx.ErrNoRows): // it failed, and freed the link
		return Connection{}, nil
	case err != nil:
		return Connection{}, fmt.Errorf("read what became of the consent: %w", err)
	case !sameCode, ended && c.OAID == "":
		return Connection{}, fault.Invalid("state_used", "this link has been used already; `tingting status` shows whether it worked")
	}
	return c, nil
}

// freeLink lets a link be used again after a try that surely gave no pair.
func (k *Keeper) freeLink(ctx context.Context, nonce string) error {
	if _, err := k.db.Exec(ctx, `DELETE FROM tingting.zalo_used_consent WHERE nonce = $1`, nonce); err != nil {
		return fmt.Errorf("free the consent link: %w", err)
	}
	return nil
}
