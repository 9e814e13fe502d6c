// Package zalobot calls Zalo's Bot API, which is not an Official Account's. It
// sends plain text only, and no error that it returns holds the bot's token.
package zalobot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

// MaxText is the longest message. Zalo counts its styles in UTF-16 units, so this is counted in them too.
const MaxText = 2000

// Client speaks as one bot.
type Client struct {
	http    *http.Client
	methods string // the URL that a method's name completes
	secrets []string
}

var (
	tokenInText = regexp.MustCompile(`\d{5,}:[A-Za-z0-9_-]{16,}`)
	tokenShape  = regexp.MustCompile(`^[A-Za-z0-9:_-]+$`)
	chatShape   = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)
)

// TokenIn returns the token in a text, such as Zalo's whole message, or else the text.
func TokenIn(text string) string {
	return cmp.Or(tokenInText.FindString(text), strings.TrimSpace(text))
}

// IsChat reports whether a chat could have this id.
func IsChat(id string) bool { return chatShape.MatchString(id) }

// New returns a client for the API at baseURL, a scheme and host.
func New(baseURL, token string) (*Client, error) {
	if !tokenShape.MatchString(token) {
		return nil, errors.New("must be the token from Zalo Bot Manager, such as 1234567890:abc…, with no spaces or quotes")
	}
	_, secret, _ := strings.Cut(token, ":") // a proxy's error page may quote the path with its colon escaped
	return &Client{http: outbound.Client(10 * time.Second), methods: baseURL + "/bot" + token + "/", secrets: []string{token, secret}}, nil
}

// Refusal is Zalo's answer that it did not do what was asked. It may come in an HTTP 200.
type Refusal struct {
	Code        int
	Description string
}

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
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.methods+method, bytes.NewReader(body))
	if err != nil {
		return result, outbound.Cause(err)
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := outbound.Do(c.http, request, 1<<20)
	if reply.Status == 0 {
		return result, fmt.Errorf("no answer from Zalo Bot: %s", c.quote(err.Error()))
	}
	var answer struct {
		OK          bool            `json:"ok"`
		Result      json.RawMessage `json:"result"`
		Code        int             `json:"error_code"`
		Description string          `json:"description"`
	}
	_ = json.Unmarshal(reply.Body, &answer) // a body that is not JSON comes from something in between; its status still counts
	switch {
	case answer.OK:
		_ = json.Unmarshal(answer.Result, &result) // it has been done, whatever shape its result has
		return result, nil
	case answer.Code == 0 && reply.Status < http.StatusMultipleChoices:
		return result, fmt.Errorf("the answer is not Zalo Bot's: HTTP %d without a result", reply.Status)
	}
	return result, &Refusal{cmp.Or(answer.Code, reply.Status), c.quote(answer.Description)}
}

func (c *Client) quote(text string) string { return plain.Quote(text, 200, c.secrets...) }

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
