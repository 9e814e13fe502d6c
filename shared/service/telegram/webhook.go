package telegram

import (
	"context"
	"time"
)

// SecretHeader carries the webhook's secret in each update.
const SecretHeader = "X-Telegram-Bot-Api-Secret-Token"

// Webhook is where Telegram sends a bot's updates. URL is empty if it has none.
type Webhook struct {
	URL     string   `json:"url"`
	Pending int      `json:"pending_update_count"`
	Allowed []string `json:"allowed_updates"`
	// LastError stays after deliveries work again.
	LastError   string `json:"last_error_message"`
	LastErrorAt int64  `json:"last_error_date"`
}

// FailedWithin reports whether a delivery has failed in the last period.
func (w Webhook) FailedWithin(period time.Duration) bool {
	return w.LastError != "" && time.Since(time.Unix(w.LastErrorAt, 0)) < period
}

// GetWebhook returns the bot's webhook.
func (c *Client) GetWebhook(ctx context.Context) (Webhook, error) {
	w, err := call[Webhook](ctx, c, "getWebhookInfo", struct{}{})
	w.LastError = c.api.Quote(w.LastError)
	return w, err
}

// SetWebhook asks for messages and taps at url, in place of any other webhook.
// With fresh, the updates that have piled up until now are dropped.
func (c *Client) SetWebhook(ctx context.Context, url, secret string, fresh bool) error {
	_, err := call[bool](ctx, c, "setWebhook", struct {
		URL         string   `json:"url"`
		Secret      string   `json:"secret_token"`
		Allowed     []string `json:"allowed_updates"` // left out, an earlier list would stay
		Connections int      `json:"max_connections"`
		Drop        bool     `json:"drop_pending_updates"`
	}{url, secret, []string{"message", "callback_query"}, 5, fresh})
	return err
}

// DeleteWebhook ends the bot's webhook.
func (c *Client) DeleteWebhook(ctx context.Context) error {
	_, err := call[bool](ctx, c, "deleteWebhook", struct{}{})
	return err
}

// Command is a line of the menu that Telegram shows after "/".
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

// SetCommands sets the menu of one chat, and leaves the bot's other menus alone.
func (c *Client) SetCommands(ctx context.Context, chat ChatID, commands []Command) error {
	type scope struct {
		Type string `json:"type"`
		Chat ChatID `json:"chat_id"`
	}
	_, err := call[bool](ctx, c, "setMyCommands", struct {
		Commands []Command `json:"commands"`
		Scope    scope     `json:"scope"`
	}{commands, scope{"chat", chat}})
	return err
}
