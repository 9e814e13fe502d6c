package telegram

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/store"
)

// Telegram lets a bot post 20 messages a minute in a group. Spent one to a
// notice, they would be gone in the first second of a sale, and the rest would
// wait out the minute. So the fuller the minute, the longer a message that
// still has room waits for company.
const (
	window     = 61 * time.Second
	perWindow  = 19 // the twentieth is left for an alert
	atOnce     = 5
	longestGap = 5 * time.Second
)

// history is a chat's stored state.
type history struct {
	MigratedTo int64
	Ages       []time.Duration // of the messages within the window, newest first
	TapsArrive bool            // the bot's webhook has been set up
}

// wait returns how long the next message must wait.
func (h history) wait(full bool) time.Duration {
	switch sent := len(h.Ages); {
	case sent >= perWindow:
		return window - h.Ages[perWindow-1]
	case full || sent < atOnce:
		return 0
	default:
		gap := min(time.Duration(sent-atOnce+1)*time.Second, longestGap)
		return max(gap-h.Ages[0], 0)
	}
}

// history counts a group and the supergroup that it has become as one chat.
func (c *Chat) history(ctx context.Context) (history, error) {
	return store.One[history](ctx, c.db, `
		SELECT coalesce((SELECT migrated_to FROM tingting.telegram_chats WHERE chat = $1), 0),
		       ARRAY(SELECT now() - at FROM tingting.telegram_chats, unnest(sent_at) at
		             WHERE (chat = $1 OR migrated_to::text = $1 OR chat = (SELECT migrated_to::text FROM tingting.telegram_chats WHERE chat = $1))
		               AND at > now() - $2::interval ORDER BY at DESC),
		       EXISTS (SELECT FROM tingting.telegram_webhooks WHERE bot = $3)`,
		string(c.chat.ID), window, c.client.BotID)
}

// remember counts messages that have just been accepted. Losing this write
// costs at worst a 429, which is no reason to send them again.
func (c *Chat) remember(ctx context.Context, messages int, migratedTo int64) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := c.db.Exec(ctx, `
		WITH proven AS (INSERT INTO tingting.evidence (subject, seen_at) SELECT $5, now() WHERE $5 <> '' ON CONFLICT DO NOTHING)
		INSERT INTO tingting.telegram_chats AS c (chat, migrated_to, sent_at)
		VALUES ($1, nullif($2::bigint, 0), array_fill(now(), ARRAY[$3::int]))
		ON CONFLICT (chat) DO UPDATE
		SET migrated_to = coalesce(excluded.migrated_to, c.migrated_to),
		    sent_at = ARRAY(SELECT at FROM unnest(c.sent_at) at WHERE at > now() - $4::interval) || excluded.sent_at`,
		string(c.chat.ID), migratedTo, messages, window, c.proves)
	if err != nil {
		c.log.WarnContext(ctx, "a Telegram message was sent but not counted", "error", err)
	}
}
