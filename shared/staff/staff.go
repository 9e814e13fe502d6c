// Package staff knows who works in the shop, and what each may do. Every link and
// code is signed, so a stranger's is refused without the database. Every login is
// a row, so it can be ended at once.
package staff

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
)

// Options are what a Roster works with.
type Options struct {
	DB       *store.DB
	Key      seal.Key // the zero Key accepts no link and no code
	Password string   // invitations are signed with it, so a new one voids them
	Language i18n.Language
}

// Roster is the shop's people.
type Roster struct {
	db            *store.DB
	language      i18n.Language
	invitations   tickets
	linkCodes     tickets
	passwordMarks []string
}

// New returns a Roster. It does no I/O.
func New(options Options) *Roster {
	return &Roster{
		db: options.DB, language: options.Language, passwordMarks: marksOf(options.Key, options.Password),
		invitations: tickets{options.Key.Signer("invitation/"+options.Password, signatureSize), InvitationLife, errBadInvitation, errInvitationExpired},
		linkCodes:   tickets{options.Key.Signer("telegram link", signatureSize), linkCodeLife, ErrBadLinkCode, ErrLinkCodeExpired},
	}
}

// Person is somebody who works in the shop.
type Person struct {
	ID   int64
	Name string
	Role Role
	// ByPassword marks whoever types the shop's password: an owner who cannot be removed.
	ByPassword bool
	Version    int        // rises when the name or the role changes
	TelegramID int64      // zero until an account is linked
	SeenAt     *time.Time // nil until the first login

	InviteSerial, TelegramSerial int
	// TelegramDoubted marks an account to which the bot gives no login link: see ErrDoubted.
	TelegramDoubted bool
}

const personColumns = `p.id, p.name, p.role, p.by_password, p.version, coalesce(p.telegram_id, 0), p.seen_at, p.invite_serial, p.telegram_serial,
	p.telegram_doubted AND p.telegram_id IS NOT NULL`

var errUnknownPerson = fault.NotFound("unknown_person", "there is no such person; they may have been removed")

// one runs a statement that returns personColumns, or fails with missing if it returns no row.
func (r *Roster) one(ctx context.Context, missing error, sql string, args ...any) (Person, error) {
	person, err := afterNotice(ctx, r, store.Row(pgx.RowToStructByPos[Person], sql, args...))
	if errors.Is(err, pgx.ErrNoRows) {
		return Person{}, missing
	}
	if err != nil {
		return Person{}, explainTakenName(err)
	}
	return r.named(person), nil
}

// afterNotice reads in one round trip, and never from a restored database whose logins and links are still to be ended.
func afterNotice[T any](ctx context.Context, r *Roster, reading store.Reading[T]) (found T, err error) {
	batch := &pgx.Batch{}
	batch.Queue(restored.Notice)
	reading.In(batch, &found)
	err = r.db.SendBatch(ctx, batch).Close()
	return found, err
}

// named gives the password's owner a name, if nobody has.
func (r *Roster) named(person Person) Person {
	if person.Name == "" {
		person.Name = r.language.Say("Chủ shop", "Owner")
	}
	return person
}
