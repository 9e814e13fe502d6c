// Package telegram calls the Bot API. It sends plain text only, so nothing in
// a message is markup, and no error that it returns holds the bot's token.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/service/botapi"
)

// Client speaks as one bot.
type Client struct {
	// BotID is the part of the token that names the bot, and is no secret.
	BotID string

	api botapi.API
}

// pastedFromURL is a token copied together with the "bot" before it.
var pastedFromURL = regexp.MustCompile(`^bot(\d+:)`)

// New returns a client for the Bot API at baseURL, a scheme and host.
func New(baseURL, token string) (*Client, error) {
	token = pastedFromURL.ReplaceAllString(strings.TrimSpace(token), "$1")
	api, ok := botapi.New("Telegram", baseURL, token)
	if !ok {
		return nil, errors.New("must be the token from @BotFather, such as 123456789:AAE…, with no spaces or quotes")
	}
	return &Client{botapi.BotID(token), api}, nil
}

func call[Result, Parameters any](ctx context.Context, c *Client, method string, parameters Parameters) (result Result, err error) {
	body, err := json.Marshal(parameters)
	if err != nil {
		return result, err
	}
	return exchange[Result](ctx, c, method, "application/json", body)
}

func exchange[Result any](ctx context.Context, c *Client, method, contentType string, body []byte) (result Result, _ error) {
	raw, refusal, err := c.api.Post(ctx, method, contentType, body)
	switch {
	case refusal != nil:
		return result, (*Refusal)(refusal)
	case err == nil && raw != nil && json.Unmarshal(raw, &result) != nil:
		return result, errors.New("the answer is not Telegram's: its result has an unknown form")
	}
	return result, err
}
