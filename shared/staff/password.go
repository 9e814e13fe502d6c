package staff

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
)

// marksOf signs a password with each key. So a new key is no new password, and a copy of the database helps nobody to guess it.
func marksOf(key seal.Key, password string) []string {
	if key.IsZero() || password == "" {
		return []string{"none"}
	}
	var marks []string
	for _, each := range key.Each() {
		marks = append(marks, each.Signer("password mark", signatureSize).Sign(password))
	}
	return marks
}

// AdoptPassword tells the database which password is in use, and ends every login and
// invitation if that was another. A new password refuses their signatures by itself,
// but going back to the earlier one would accept them again.
//
// It is for what starts to serve with these settings, and not for a command, whose .env may be old.
func (r *Roster) AdoptPassword(ctx context.Context) error {
	const read = `SELECT password_marks FROM tingting.people WHERE by_password`
	stored, err := afterNotice(ctx, r, store.Row(pgx.RowTo[[]string], read))
	if err != nil || slices.Equal(stored, r.passwordMarks) {
		return err
	}
	return r.db.Tx(ctx, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, read+` FOR NO KEY UPDATE`).Scan(&stored); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		batch.Queue(`UPDATE tingting.people SET password_marks = $1 WHERE by_password`, r.passwordMarks)
		same := slices.ContainsFunc(stored, func(mark string) bool { return slices.Contains(r.passwordMarks, mark) })
		if !same && len(stored) > 0 {
			// Whoever knew the old password may have linked their own account to its row.
			batch.Queue(`UPDATE tingting.people SET telegram_id = NULL WHERE by_password`)
			batch.Queue(`SELECT tingting.end_logins()`)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}
