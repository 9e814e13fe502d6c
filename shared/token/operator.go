package token

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Retry sends a held or lost chain's refresh token again, now. It is a person's
// decision, because the token may be spent.
func (k *Keeper) Retry(ctx context.Context, oaID string) error {
	c, err := k.settled(ctx, oaID)
	if err != nil {
		return err
	}
	switch c.state {
	case Active:
		return fault.Conflict("not_held", "OA %s is neither held nor lost; it is refreshed when due", oaID)
	case InDoubt:
		return fault.Conflict("in_doubt", "OA %s is not held: a refresh got no answer, and the first run after %s finds out what became of it",
			oaID, c.doubtSince.Add(k.opts.Settle).In(bank.Vietnam).Format("15:04 on 02/01/2006"))
	case Exported:
		return exported(oaID)
	}
	rotated, err := k.rotate(ctx, c)
	_, unpublished := k.publish(ctx, nil)
	k.warnUnpublished(ctx, unpublished)
	if err != nil {
		k.opts.WakeAlert(ctx)
		return err
	}
	if !rotated {
		return busy(oaID)
	}
	return nil
}

// Handover is a chain in plain text, for the refresher that takes it over.
type Handover struct {
	OAID         string    `json:"oa_id"`
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token"`
	ExpiresAt    time.Time `json:"access_expires_at"`
	Was          State     `json:"-"` // unless Active or Exported, the refresh token may be dead
}

// Export stops refreshing and serving an OA, and only then reveals its pair, so
// that the chain never has two refreshers. It can be repeated; Import undoes it.
func (k *Keeper) Export(ctx context.Context, oaID string) (Handover, error) {
	c, err := k.settled(ctx, oaID)
	if err != nil {
		return Handover{}, err
	}
	if err := k.whileWithdrawn(ctx, func() error { return k.markExported(ctx, c) }); err != nil {
		return Handover{}, err
	}
	return Handover{OAID: oaID, AccessToken: c.access, RefreshToken: c.refresh, ExpiresAt: c.expiresAt.In(bank.Vietnam), Was: c.state}, nil
}

func (k *Keeper) markExported(ctx context.Context, c chain) error {
	var stopped bool
	err := k.db.QueryRow(ctx, `
		WITH stopped AS (
			UPDATE tingting.zalo_oa_token SET state = 'exported', doubt_since = NULL, revision = revision + 1
			WHERE oa_id = $1 AND revision = $2
			RETURNING oa_id, generation
		), resolved AS (
			UPDATE tingting.zalo_token_events SET handled_at = now()
			WHERE oa_id = (SELECT oa_id FROM stopped) AND status = 'dead' AND handled_at IS NULL
		), logged AS (
			INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation)
			SELECT oa_id, 'ok', $3, generation FROM stopped
		)
		SELECT EXISTS (SELECT FROM stopped)`, c.oaID, c.revision, CauseExported).Scan(&stopped)
	if err != nil {
		return fmt.Errorf("export OA %s: %w", c.oaID, err)
	}
	if !stopped {
		return busy(c.oaID)
	}
	return nil
}

// Forget deletes an OA's tokens without opening them: for an OA that is no longer
// wanted, or a key that is gone for good. Its events stay.
func (k *Keeper) Forget(ctx context.Context, oaID string) error {
	if !oaIDShape.MatchString(oaID) {
		return unknownOA(oaID)
	}
	return k.whileWithdrawn(ctx, func() error { return k.remove(ctx, oaID) })
}

func (k *Keeper) remove(ctx context.Context, oaID string) error {
	tag, err := k.db.Exec(ctx, `
		WITH removed AS (
			DELETE FROM tingting.zalo_oa_token WHERE oa_id = $1 RETURNING oa_id, generation
		), resolved AS (
			UPDATE tingting.zalo_token_events SET handled_at = now()
			WHERE oa_id = (SELECT oa_id FROM removed) AND status = 'dead' AND handled_at IS NULL
		)
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation)
		SELECT oa_id, 'ok', $2, generation FROM removed`, oaID, CauseForgotten)
	if err != nil {
		return fmt.Errorf("forget OA %s: %w", oaID, err)
	}
	if tag.RowsAffected() == 0 {
		return unknownOA(oaID)
	}
	return nil
}

// settled returns a chain that nobody is rotating and whose successor does not
// lie in escrow.
func (k *Keeper) settled(ctx context.Context, oaID string) (chain, error) {
	if err := k.requireZalo(); err != nil {
		return chain{}, err
	}
	if err := errors.Join(k.takeUp(ctx), k.fileWaiting(ctx)); err != nil {
		return chain{}, err
	}
	c, err := k.load(ctx, oaID)
	if err != nil {
		return chain{}, err
	}
	c, _, err = k.reclaim(ctx, c)
	if err == nil && c.leased() {
		return chain{}, busy(oaID)
	}
	return c, err
}

func busy(oaID string) error {
	return fault.Conflict("rotating", "OA %s is being refreshed right now; try again in a minute", oaID)
}

func exported(oaID string) error {
	return fault.Unavailable("token_exported", "OA %s was exported to another refresher; `tingting zalo import %s` takes it back", oaID, oaID)
}
