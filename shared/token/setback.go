package token

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/shared/store"
)

// Setbacks returns, for each OA, the newest dead letter that still matters: one
// that is not handled, or a failed refresh that no success has followed. Handling
// a letter does not end an outage, so the second kind is returned either way.
func (k *Keeper) Setbacks(ctx context.Context) ([]DeadLetter, error) {
	letters, err := store.All[DeadLetter](ctx, k.db, `
		WITH letters AS (
			SELECT e.* FROM tingting.zalo_token_events e
			WHERE status = 'dead' AND handled_at IS NULL
			  AND NOT EXISTS (SELECT FROM tingting.zalo_oa_token t WHERE t.oa_id = e.oa_id AND t.generation > e.generation)
			UNION
			SELECT e.* FROM tingting.zalo_oa_token t, LATERAL (
				SELECT * FROM tingting.zalo_token_events WHERE oa_id = t.oa_id AND cause <> $1 ORDER BY id DESC LIMIT 1) e
			WHERE e.status = 'dead' AND e.generation = t.generation AND e.cause <> $2 AND t.state <> 'exported')
		SELECT DISTINCT ON (oa_id) id, oa_id, true, cause, 0, zalo_code, detail,
		       coalesce(raw_response, ''), created_at, handled_at, min(id) OVER (PARTITION BY oa_id)
		FROM letters ORDER BY oa_id, id DESC`, CauseConnectFailed, CauseWrongOA)
	if err != nil {
		return nil, fmt.Errorf("list the setbacks: %w", err)
	}
	return letters, nil
}
