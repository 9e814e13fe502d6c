package zalobot

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

// SecretHeader carries the secret of SetWebhook.
const SecretHeader = "X-Bot-Api-Secret-Token"

// Received is a message to the bot. In a group it hears only mentions and replies.
type Received struct {
	Chat struct {
		ID string `json:"id"`
	} `json:"chat"`
	Text string `json:"text"`
}

type update struct {
	Message Received `json:"message"`
}

// IsGroup tells a group's id from a person's.
func IsGroup(chat string) bool { return strings.HasPrefix(chat, "zgr-") }

// ParseWebhook returns the message in a webhook's body, with or without its envelope. It is zero if there is none.
func ParseWebhook(body []byte) Received {
	var call struct {
		update
		Result update `json:"result"`
	}
	_ = json.Unmarshal(body, &call) // any other event is of no use to us
	return cmp.Or(call.Result.Message, call.Message)
}

// Next waits some seconds for a message, and is zero if none comes. Each is
// given once, and one that comes while nobody asks may be lost. A webhook turns this off.
func (c *Client) Next(ctx context.Context, seconds int) (Received, error) {
	next, err := call[update](ctx, c, "getUpdates", struct {
		Timeout int `json:"timeout"`
	}{seconds})
	if CodeOf(err) == http.StatusRequestTimeout {
		return Received{}, nil
	}
	return next.Message, err
}

type webhook struct {
	URL    string `json:"url"`
	Secret string `json:"secret_token"`
}

// Webhook returns where the bot's messages go, or "".
func (c *Client) Webhook(ctx context.Context) (string, error) {
	set, err := call[webhook](ctx, c, "getWebhookInfo", struct{}{})
	if CodeOf(err) == http.StatusNotFound {
		return "", nil
	}
	return set.URL, err
}

// SetWebhook takes only an HTTPS address.
func (c *Client) SetWebhook(ctx context.Context, address, secret string) error {
	_, err := call[struct{}](ctx, c, "setWebhook", webhook{address, secret})
	return err
}

// DeleteWebhook leaves the bot's messages to whoever asks for them.
func (c *Client) DeleteWebhook(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, "deleteWebhook", struct{}{})
	return err
}
