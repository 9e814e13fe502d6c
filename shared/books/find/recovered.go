package find

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// Recovered is the money that was found again after the last restore, and still waits for a person.
type Recovered struct {
	Count, Sum int64
	FirstID    int64 // 0 if there is none
}

// RecoveredMoney reads it.
func RecoveredMoney() store.Reading[Recovered] {
	return store.Row(pgx.RowToStructByPos[Recovered], `
		SELECT count(*), coalesce(sum(t.amount - t.allocated), 0)::bigint, coalesce(min(t.id), 0) FROM tingting.transactions t
		WHERE (SELECT noticed_at IS NOT NULL FROM tingting.restores) -- or else it reads nothing
		  AND t.waits AND t.direction = 'in' AND t.id >= (SELECT least_id FROM tingting.restores) AND t.booked_at < (SELECT noticed_at FROM tingting.restores)`)
}
