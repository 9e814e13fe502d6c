package backup

import (
	"context"
	"errors"

	"github.com/tingting/tingting/shared/base/fault"
)

// ErrReplaced says that a new database has taken the place of the shop's. Its backup would
// become the latest, and in time push out those that hold the shop.
var ErrReplaced = fault.Conflict("database_replaced", "this database is newer than the shop's last backup, and was not restored from one")

// Replaced reports whether backups have stopped for ErrReplaced.
func (s State) Replaced() bool { return s.Problem == ErrReplaced.Error() }

// refuseReplaced lets a new database pass once it has a backup of its own, which Afresh makes.
func (s Shop) refuseReplaced(ctx context.Context, state State) error {
	if !state.MadeAt.IsZero() {
		return nil
	}
	latest, err := s.Find(ctx, Latest)
	if errors.Is(err, ErrUnknown) {
		return nil
	}
	if err != nil {
		return err
	}
	var replaced bool
	err = s.DB.QueryRow(ctx, `
		SELECT noticed_at IS NULL AND identity <> 'restored' AND (SELECT min(tstamp) FROM tingting.migrations) > $1::timestamptz
		FROM tingting.restores`, latest.MadeAt).Scan(&replaced)
	if err == nil && replaced {
		return ErrReplaced
	}
	return err
}
