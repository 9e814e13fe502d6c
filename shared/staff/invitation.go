package staff

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// InvitationLife is how long an unused invitation works.
const InvitationLife = 3 * 24 * time.Hour

var (
	errBadInvitation     = fault.NotFound("invitation_invalid", "this is not an invitation of this shop")
	errInvitationExpired = fault.NotFound("invitation_expired", "this invitation has expired")
	errInvitationUsed    = fault.Conflict("invitation_used", "this invitation has been used or withdrawn")
)

// Invitation returns a token that logs one browser in as person. Using it voids
// every other that was made for them before that. It does no I/O.
func (r *Roster) Invitation(person Person) string {
	return r.invitations.issue(person.ID, person.InviteSerial)
}

// Invited returns whom an invitation is for, and does not use it up: a chat app opens a link to preview it.
func (r *Roster) Invited(ctx context.Context, token string) (Person, error) {
	invitation, err := r.invitations.read(token)
	if err != nil {
		return Person{}, err
	}
	return r.one(ctx, errInvitationUsed, `
		SELECT `+personColumns+` FROM tingting.people p WHERE id = $1 AND invite_serial = $2`, invitation.person, invitation.serial)
}

// Accept uses an invitation up, and starts the login that has this id. The same
// two again succeed while that login lasts, so a double tap locks nobody out.
func (r *Roster) Accept(ctx context.Context, token, login string) (Person, error) {
	invitation, err := r.invitations.read(token)
	if err != nil {
		return Person{}, err
	}
	if _, err := afterNotice(ctx, r, store.Values[string](`
		WITH invited AS (
			UPDATE tingting.people SET invite_serial = invite_serial + 1, seen_at = now(), telegram_doubted = false
			WHERE id = $1 AND invite_serial = $2
			RETURNING id)
		INSERT INTO tingting.logins (id, person_id) SELECT $3, id FROM invited
		ON CONFLICT DO NOTHING RETURNING id`, invitation.person, invitation.serial, login)); err != nil {
		return Person{}, err
	}
	// A statement of its own, which sees the login of a first tap that the one above waited for.
	return r.one(ctx, errInvitationUsed, `
		SELECT `+personColumns+` FROM tingting.people p JOIN tingting.logins l ON l.person_id = p.id
		WHERE p.id = $1 AND l.id = $2`, invitation.person, login)
}
