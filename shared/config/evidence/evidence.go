// Package evidence records when a part of a shop's set-up was last seen to work,
// where that leaves no other trace. A subject names the part, and holds no secret.
package evidence

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// GatewayTest is the subject of a test call from a gateway's dashboard.
func GatewayTest(gateway string) string { return "gateway " + gateway }

// GatewayKey is the subject of a call with a gateway's present key, while its old one works too.
func GatewayKey(gateway string) string { return "gateway key " + gateway }

// TelegramPost is the subject of a message that a bot has posted in a chat.
func TelegramPost(bot, chat string) string { return "chat " + bot + " " + chat }

// APIKey is the subject of a call with the API key. It is noted only for APIKeyWatch
// after the key was saved, since that costs each process a round trip.
const (
	APIKey      = "api key"
	APIKeyWatch = 30 * 24 * time.Hour
)

const note = `
	INSERT INTO tingting.evidence AS e (subject, seen_at) VALUES ($1, $2)
	ON CONFLICT (subject) DO UPDATE SET seen_at = greatest(e.seen_at, excluded.seen_at)`

// Note records that a subject has been seen now.
func Note(ctx context.Context, db store.Querier, subject string) error {
	_, err := db.Exec(ctx, note, subject, time.Now())
	return err
}

// NoteIn is Note in a batch, for a time. The zero time is now.
func NoteIn(batch *pgx.Batch, subject string, at time.Time) {
	batch.Queue(note, subject, cmp.Or(at, time.Now()))
}

// Seen holds when each subject was last seen.
type Seen map[string]time.Time

// Since reports whether a subject has been seen after a time, which may be zero.
func (s Seen) Since(subject string, t time.Time) bool { return s[subject].After(t) }

// Read reads every subject; a shop has about ten.
func Read() store.Reading[Seen] {
	return store.Row(pgx.RowTo[Seen], `SELECT coalesce(json_object_agg(subject, seen_at), '{}') FROM tingting.evidence`)
}
