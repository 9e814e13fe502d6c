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

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
)

// edit is the payload of kindEdit. What to write is read when the task runs, so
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
		kindEdit, laneOf(string(message.Where().ID)), edit{message.Chat.ID, message.ID})
	return db.SendBatch(ctx, batch).Close()
}

// NoteIn adds to a commit what Note does, for the notices of transactions that were settled in any other way. A later note replaces an earlier.
func NoteIn(commit *pgx.Batch, notes map[int64]string) {
	if len(notes) == 0 {
		return
	}
	commit.Queue(`
		WITH new AS (
			SELECT chat, message_id, jsonb_object_agg(marks ->> key, value) AS notes
			FROM tingting.telegram_messages, jsonb_each($1::jsonb) WHERE marks ? key GROUP BY chat, message_id
		), noted AS (
			UPDATE tingting.telegram_messages m SET notes = m.notes || new.notes FROM new
			WHERE (m.chat, m.message_id) = (new.chat, new.message_id) AND NOT m.notes @> new.notes RETURNING m.chat, m.message_id)
		SELECT tingting.add_task($2, to_jsonb(noted), $3::text || chat, is_send => true) FROM noted`, notes, kindEdit, laneOf(""))
}

// keep stores a message that has buttons, so that it can be edited. Losing this write costs only that.
func (c *Chat) keep(ctx context.Context, posted *telegram.Received, marks map[int64]string) {
	if len(marks) == 0 {
		return
	}
	_, err := c.db.Exec(ctx, `
		WITH pruned AS (DELETE FROM tingting.telegram_messages WHERE kept_at < now() - $5::interval)
		INSERT INTO tingting.telegram_messages (chat, message_id, original, marks, notes) VALUES ($1, $2, $3, $4, '{}') ON CONFLICT DO NOTHING`,
		posted.Chat.ID, posted.ID, posted.Content(), marks, queue.KeepCompleted)
	if err != nil {
		c.log.WarnContext(ctx, "a Telegram notice was sent but not kept", "error", err)
	}
}

// dropButtonsOfSettled is for the notices whose money has been settled while they waited to be sent.
func (c *Chat) dropButtonsOfSettled(ctx context.Context, notices []Message) error {
	var asked []int64
	for _, notice := range notices {
		if notice.Transaction != 0 {
			asked = append(asked, notice.Transaction)
		}
	}
	if asked == nil {
		return nil
	}
	settled, err := store.Values[int64](`SELECT id FROM tingting.transactions WHERE id = ANY ($1) AND NOT waits`, asked).From(ctx, c.db)
	for i, notice := range notices {
		if slices.Contains(settled, notice.Transaction) {
			notices[i] = Message{Text: "✔️ " + notice.Text}
		}
	}
	return err
}

// edit works one kindEdit. c is the team's chat.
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
		if text := message.Text + gap + line; plain.Units(text) <= telegram.MaxText {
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
