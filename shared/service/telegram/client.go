// Package telegram calls the Bot API. It sends plain text only, so nothing in
// a message is markup, and no error that it returns holds the bot's token.
package telegram

import (
	"bytes"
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

// Client speaks as one bot.
type Client struct {
	// BotID is the part of the token that names the bot, and is no secret.
	BotID string

	http    *http.Client
	methods string // the URL that a method's name completes
	secrets []string
}

var (
	tokenForm = regexp.MustCompile(`^[A-Za-z0-9:_-]+$`)
	// pastedFromURL is a token copied together with the "bot" before it.
	pastedFromURL = regexp.MustCompile(`^bot(\d+:)`)
)

// New returns a client for the Bot API at baseURL, a scheme and host.
func New(baseURL, token string) (*Client, error) {
	token = pastedFromURL.ReplaceAllString(strings.TrimSpace(token), "$1")
	if !tokenForm.MatchString(token) {
		return nil, errors.New("must be the token from @BotFather, such as 123456789:AAE…, with no spaces or quotes")
	}
	// A proxy's error page may quote the path with its colon escaped.
	id, secret, hasID := strings.Cut(token, ":")
	if !hasID {
		id = ""
	}
	return &Client{
		BotID:   id,
		http:    outbound.Client(10 * time.Second),
		methods: strings.TrimRight(baseURL, "/") + "/bot" + token + "/",
		secrets: []string{token, secret},
	}, nil
}

func call[Result, Parameters any](ctx context.Context, c *Client, method string, parameters Parameters) (result Result, err error) {
	body, err := json.Marshal(parameters)
	if err != nil {
		return result, err
	}
	return exchange[Result](ctx, c, method, "application/json", body)
}

func exchange[Result any](ctx context.Context, c *Client, method, contentType string, body []byte) (Result, error) {
	var answer struct {
		OK          bool   `json:"ok"`
		Result      Result `json:"result"`
		Code        int    `json:"error_code"`
		Description string `json:"description"`
		Parameters  struct {
			RetryAfter int32 `json:"retry_after"`
			MigratedTo int64 `json:"migrate_to_chat_id"`
		} `json:"parameters"`
	}
	reply, err := c.post(ctx, method, contentType, body)
	if err != nil && reply.Status == 0 {
		return answer.Result, fmt.Errorf("no answer from Telegram: %s", c.quote(err.Error()))
	}
	// A body that is not JSON comes from something in between; its status still counts.
	unreadable := json.Unmarshal(reply.Body, &answer)
	if unreadable == nil && answer.OK {
		return answer.Result, nil
	}
	refusal := &Refusal{
		Code:        answer.Code,
		Description: c.quote(answer.Description),
		RetryAfter:  max(time.Duration(answer.Parameters.RetryAfter)*time.Second, reply.RetryAfter()),
		MigratedTo:  answer.Parameters.MigratedTo,
	}
	if refusal.Code == 0 {
		refusal.Code = reply.Status
	}
	if refusal.Code < http.StatusMultipleChoices {
		return answer.Result, fmt.Errorf("the answer is not Telegram's: HTTP %d without a result", reply.Status)
	}
	return answer.Result, refusal
}

func (c *Client) post(ctx context.Context, method, contentType string, body []byte) (outbound.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.methods+method, bytes.NewReader(body))
	if err != nil {
		return outbound.Reply{}, outbound.Cause(err)
	}
	request.Header.Set("Content-Type", contentType)
	return outbound.Do(c.http, request, 4<<20)
}

func (c *Client) quote(s string) string {
	return plain.Quote(s, 200, c.secrets...)
}
