package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
)

// edit is the payload of KindEdit. What to write is read when the task runs, so
// the last edit of a message always holds every note.
type edit struct {
	Chat    int64 `json:"chat"`
	Message int64 `json:"message_id"`
}

// NoteData is the data of a button that only shows a note.
const NoteData = "note"

// Note has a message edited to say what was done about the notice whose button
// was tapped, and to lose that notice's buttons other than links. Only a notice's
// first note counts. Wake the drainer afterwards.
func Note(ctx context.Context, db *store.DB, message *telegram.Received, tapped telegram.Button, note string) error {
	batch := &pgx.Batch{}
	batch.Queue(`
		WITH noted AS (
			INSERT INTO tingting.telegram_messages AS m (chat, message_id, original, notes)
			VALUES ($1, $2, $3, jsonb_build_object($4::text, $5::text))
			ON CONFLICT (chat, message_id) DO UPDATE SET notes = m.notes || excluded.notes
			WHERE NOT m.notes ? $4
			RETURNING 1)
		SELECT tingting.add_task($6, $8, $7, is_send => true) FROM noted`,
		message.Chat.ID, message.ID, message.Content(), markOf(tapped), note,
		KindEdit, laneOf(string(message.Where().ID)), edit{message.Chat.ID, message.ID})
	batch.Queue(`DELETE FROM tingting.telegram_messages WHERE first_tap < now() - $1::interval AND (chat, message_id) <> ($2, $3)`,
		queue.KeepCompleted, message.Chat.ID, message.ID)
	return db.SendBatch(ctx, batch).Close()
}

// edit works one KindEdit. c is the team's chat.
func (c *Chat) edit(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	var e edit
	if err := json.Unmarshal(tasks[0].Payload, &e); err != nil {
		return []queue.Outcome{queue.Fail(err)}
	}
	to := *c
	to.chat = telegram.Chat{ID: telegram.Numbered(e.Chat)}
	return []queue.Outcome{to.paced(ctx, true, func(*history) error {
		var original telegram.Message
		var notes map[string]string
		err := c.db.QueryRow(ctx, `SELECT original, notes FROM tingting.telegram_messages WHERE chat = $1 AND message_id = $2`,
			e.Chat, e.Message).Scan(&original, &notes)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil // a month has passed
		}
		if err != nil {
			return err
		}
		err = c.client.Edit(ctx, to.chat.ID, e.Message, withNotes(original, notes))
		if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && (refusal.BadMessage() || refusal.MigratedTo != 0) {
			// It is already so, or has been deleted. The books have the act either way.
			c.log.InfoContext(ctx, "a Telegram message was not edited", "error", err)
			return nil
		}
		return err
	})}
}

// withNotes writes each note under the text or, if the message is full, on a button.
func withNotes(message telegram.Message, notes map[string]string) telegram.Message {
	message.Keyboard = message.Keyboard.Without(func(b telegram.Button) bool {
		return b.Data != "" && notes[markOf(b)] != ""
	})
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	gap := separator
	for _, mark := range slices.SortedFunc(maps.Keys(notes), byNumber) {
		line := mark + notes[mark]
		if text := message.Text + gap + line; telegram.Length(text) <= telegram.MaxText {
			message.Text, gap = text, "\n"
		} else {
			message.Keyboard = append(message.Keyboard, []telegram.Button{{Text: line, Data: NoteData}})
		}
	}
	return message
}

// EraseIn takes a customer's details out of the kept messages that name one of their orders.
func EraseIn(batch *pgx.Batch, codes, details []string) {
	batch.Queue(`
		UPDATE tingting.telegram_messages
		SET original = jsonb_set(original, '{text}', tingting.without_details(original -> 'text', $2::text[]))
		WHERE EXISTS (SELECT FROM unnest($1::text[]) code WHERE strpos(original ->> 'text', code) > 0)`,
		codes, append([]string{}, details...))
}
