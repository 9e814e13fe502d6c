package token

import (
	"context"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/store"
)

// Cause says why an event was logged.
type Cause string

// Causes of ok events.
const (
	CauseRotated   Cause = "rotated"
	CauseImported  Cause = "imported"
	CauseConsented Cause = "consented"
	CauseExported  Cause = "exported"
	CauseForgotten Cause = "forgotten"
)

// Causes of dead letters.
const (
	CauseNotSent       Cause = "not_sent"       // the request never left
	CauseNotWithdrawn  Cause = "not_withdrawn"  // the store failed, so the rotation waits
	CauseRefused       Cause = "refused"        // Zalo answered without a pair
	CauseNoAnswer      Cause = "no_answer"      // silence, or a 5xx
	CauseLeaseExpired  Cause = "lease_expired"  // a refresher stopped half way
	CauseDoubtExpired  Cause = "doubt_expired"  // the access token ran out before a probe passed
	CauseChainLost     Cause = "chain_lost"     // the access token died early
	CauseWrongOA       Cause = "wrong_oa"       // the pair turned out to be another OA's
	CauseConnectFailed Cause = "connect_failed" // an import or a consent gave no pair
)

// Event is a line of an OA's history. Its texts hold no token.
type Event struct {
	ID        int64
	OAID      string
	Dead      bool // a dead letter
	Cause     Cause
	ExpiresIn int    // seconds, as Zalo stated them; zero if it did not
	ZaloCode  int    // zero if there was none
	Detail    string // one line
	Reply     string // Zalo's reply, masked
	CreatedAt time.Time
	HandledAt *time.Time
}

// Events returns the latest events of an OA, or of all if oaID is empty, newest
// first. It needs no Zalo settings.
func (k *Keeper) Events(ctx context.Context, oaID string, limit int) ([]Event, error) {
	if oaID != "" && !oaIDShape.MatchString(oaID) {
		return nil, unknownOA(oaID)
	}
	events, err := store.All[Event](ctx, k.db, `
		SELECT id, oa_id, status = 'dead', cause, coalesce(expires_in, 0), zalo_code, detail,
		       coalesce(raw_response, ''), created_at, handled_at
		FROM tingting.zalo_token_events
		WHERE $1 IN ('', oa_id)
		ORDER BY id DESC
		LIMIT $2`, oaID, limit)
	if err != nil {
		return nil, fmt.Errorf("list token events: %w", err)
	}
	return events, nil
}

// MarkHandled marks an OA's dead letters as handled, up to and including one.
// It does not lift a hold.
func (k *Keeper) MarkHandled(ctx context.Context, eventID int64) error {
	_, err := k.db.Exec(ctx, `
		UPDATE tingting.zalo_token_events SET handled_at = now()
		WHERE oa_id = (SELECT oa_id FROM tingting.zalo_token_events WHERE id = $1)
		  AND id <= $1 AND status = 'dead' AND handled_at IS NULL`, eventID)
	if err != nil {
		return fmt.Errorf("mark dead letters handled: %w", err)
	}
	return nil
}
