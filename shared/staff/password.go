package staff

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/seal"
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
	var stored []string
	if err := r.db.QueryRow(ctx, read).Scan(&stored); err != nil || slices.Equal(stored, r.passwordMarks) {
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
			batch.Queue(`UPDATE tingting.people SET telegram_doubted = true WHERE by_password`)
			endLogins(batch)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// EndAccessIn ends every login, invitation and linking code, for a database that was
// restored. It may list people who were removed later, so the bot gives nobody a login
// link until they have come in by an invitation or linked Telegram again.
func EndAccessIn(batch *pgx.Batch) {
	batch.Queue(`UPDATE tingting.people SET telegram_doubted = true`)
	endLogins(batch)
}

func endLogins(batch *pgx.Batch) {
	// Serials jump to the clock, past any that a restore has forgotten. The links
	// go first: one that is accepted meanwhile has its login ended below.
	batch.Queue(`
		UPDATE tingting.people
		SET invite_serial = greatest(invite_serial + 1, clock), telegram_serial = greatest(telegram_serial + 1, clock)
		FROM (SELECT extract(epoch FROM now() - '2025-01-01Z')::integer AS clock) c`)
	batch.Queue(`DELETE FROM tingting.logins`)
}
