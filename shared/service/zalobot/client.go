// Package zalobot calls Zalo's Bot API, which is not an Official Account's. It
// sends plain text only, and no error that it returns holds the bot's token.
package zalobot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/tingting/tingting/shared/service/botapi"
)

// MaxText is the longest message. Zalo counts its styles in UTF-16 units, so this is counted in them too.
const MaxText = 2000

// Client speaks as one bot.
type Client struct{ api botapi.API }

var chatShape = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// IsChat reports whether a chat could have this id.
func IsChat(id string) bool { return chatShape.MatchString(id) }

// New returns a client for the API at baseURL, a scheme and host.
func New(baseURL, token string) (*Client, error) {
	api, ok := botapi.New("Zalo Bot", baseURL, token)
	if !ok {
		return nil, errors.New("must be the token from Zalo Bot Manager, such as 1234567890:abc…, with no spaces or quotes")
	}
	return &Client{api}, nil
}

// Refusal is Zalo's answer that it did not do what was asked.
type Refusal botapi.Refusal

func (r *Refusal) Error() string {
	return fmt.Sprintf("Zalo Bot answered %d %s", r.Code, cmp.Or(r.Description, http.StatusText(r.Code)))
}

// CodeOf returns the code of a Refusal, or zero for any other error.
func CodeOf(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return 0
}

func call[Result, Parameters any](ctx context.Context, c *Client, method string, parameters Parameters) (result Result, _ error) {
	body, err := json.Marshal(parameters)
	if err != nil {
		return result, err
	}
	raw, refusal, err := c.api.Post(ctx, method, "application/json", body)
	if refusal != nil {
		return result, (*Refusal)(refusal)
	}
	_ = json.Unmarshal(raw, &result) // without an error it has been done, whatever shape its result has
	return result, err
}

// Bot is who a token is.
type Bot struct {
	Name          string `json:"account_name"`
	CanJoinGroups bool   `json:"can_join_groups"`
}

// GetMe proves the token.
func (c *Client) GetMe(ctx context.Context) (Bot, error) {
	return call[Bot](ctx, c, "getMe", struct{}{})
}

// Send posts a message.
func (c *Client) Send(ctx context.Context, chat, text string) error {
	_, err := call[struct{}](ctx, c, "sendMessage", struct {
		Chat string `json:"chat_id"`
		Text string `json:"text"`
	}{chat, text})
	return err
}
