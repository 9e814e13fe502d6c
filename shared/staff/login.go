package staff

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
)

const (
	// LoginLife is how long a login lasts without being used.
	LoginLife = 30 * 24 * time.Hour
	// renewAfter spares most requests a write.
	renewAfter = 5 * time.Minute
)

// ErrLoginEnded says that a login has run out or was ended, or that its person was removed.
var ErrLoginEnded = fault.Unauthorized("login_ended", "this login has ended")

// LogInOwner starts the login that has this id, for somebody who has given the password.
func (r *Roster) LogInOwner(ctx context.Context, login string) error {
	if err := r.AdoptPassword(ctx); err != nil {
		return err
	}
	_, err := r.db.Exec(ctx, `
		WITH lapsed AS (DELETE FROM tingting.logins WHERE used_at <= now() - $2::interval),
		     owner AS (UPDATE tingting.people SET seen_at = now() WHERE by_password RETURNING id)
		INSERT INTO tingting.logins (id, person_id) SELECT $1, id FROM owner`, login, LoginLife)
	return err
}

// Use returns whose a login is and renews it, in one round trip.
func (r *Roster) Use(ctx context.Context, login string) (Person, error) {
	// Renewing skips locked rows, so a page never waits for a removal or deadlocks with one.
	return r.one(ctx, ErrLoginEnded, `
		WITH due AS (
			SELECT l.id, l.person_id FROM tingting.logins l JOIN tingting.people p ON p.id = l.person_id
			WHERE l.id = $1 AND l.used_at > now() - $2::interval AND l.used_at < now() - $3::interval
			FOR NO KEY UPDATE SKIP LOCKED),
		renewed AS (UPDATE tingting.logins SET used_at = now() WHERE id IN (SELECT id FROM due)),
		seen AS (UPDATE tingting.people SET seen_at = now() WHERE id IN (SELECT person_id FROM due))
		SELECT `+personColumns+` FROM tingting.logins l JOIN tingting.people p ON p.id = l.person_id
		WHERE l.id = $1 AND l.used_at > now() - $2::interval`, login, LoginLife, renewAfter)
}

// LogOut ends one login.
func (r *Roster) LogOut(ctx context.Context, login string) error {
	_, err := r.db.Exec(ctx, `DELETE FROM tingting.logins WHERE id = $1`, login)
	return err
}

// LogOutEverywhere is for a lost phone. It ends a person's logins, except the one
// with the id keep, voids their unused links and codes, and unlinks their Telegram account.
func (r *Roster) LogOutEverywhere(ctx context.Context, id int64, keep string) (Person, error) {
	// The links first: one that is accepted meanwhile has its login ended below.
	person, err := r.one(ctx, errUnknownPerson, `
		UPDATE tingting.people p
		SET invite_serial = invite_serial + 1, telegram_serial = telegram_serial + 1, telegram_id = NULL
		WHERE id = $1
		RETURNING `+personColumns, id)
	if err != nil {
		return Person{}, err
	}
	_, err = r.db.Exec(ctx, `DELETE FROM tingting.logins WHERE person_id = $1 AND id <> $2`, id, keep)
	return person, err
}
