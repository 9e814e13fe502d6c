package notice

import (
	"context"

	"github.com/tingting/tingting/shared/base/store"
)

// On reports whether the team gets the built-in notices of money.
func On(ctx context.Context, db *store.DB) (on bool, err error) {
	err = db.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM tingting.notices_off)`).Scan(&on)
	return on, err
}

// Turn turns the built-in notices on or off. Alerts and the daily summary go on.
func Turn(ctx context.Context, db *store.DB, on bool) error {
	statement := `INSERT INTO tingting.notices_off DEFAULT VALUES ON CONFLICT DO NOTHING`
	if on {
		statement = `DELETE FROM tingting.notices_off`
	}
	_, err := db.Exec(ctx, statement)
	return err
}
