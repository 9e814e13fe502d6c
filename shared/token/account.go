package token

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// Account is an OA as an operator may see it: everything but its tokens.
type Account struct {
	OAID        string
	Name        string
	Confirmed   bool // getoa has said that the pair is this OA's
	State       State
	Generation  int64
	RefreshedAt time.Time
	ExpiresAt   time.Time // of the access token
	WrongKey    bool      // its tokens were sealed with another key
	SeenAt      time.Time // the database's clock when this was read
}

// Left is how long the access token still works: zero once it is dead.
func (a Account) Left() time.Duration {
	if a.State == Lost {
		return 0
	}
	return max(0, a.ExpiresAt.Sub(a.SeenAt))
}

// The columns are named after Account's fields. $1 holds the keys' prefixes.
const accountsSQL = `
	SELECT oa_id AS oaid, name, confirmed, state, generation, updated_at AS refreshedat, access_expires_at AS expiresat,
	       cardinality($1::text[]) > 0 AND NOT refresh_token ^@ ANY ($1) AS wrongkey, now() AS seenat
	FROM tingting.zalo_oa_token
	ORDER BY oa_id`

// Accounts lists every OA. It needs no Zalo settings.
func (k *Keeper) Accounts(ctx context.Context) ([]Account, error) {
	health, err := k.Health().From(ctx, k.db)
	return health.Accounts, err
}

// Health is the OAs and their dead letters, as of one moment.
type Health struct {
	Accounts    []Account
	DeadLetters []DeadLetter
}

// Health needs no Zalo settings.
func (k *Keeper) Health() store.Reading[Health] {
	return store.Row(pgx.RowToStructByPos[Health],
		`SELECT (SELECT json_agg(a) FROM (`+accountsSQL+`) a), (SELECT json_agg(l) FROM (`+deadLettersSQL+`) l)`, k.opts.Key.Prefixes())
}
