// Package botapi is the protocol of Telegram's bots, which Zalo's have copied: a POST to
// /bot<token>/<method>, answered in an envelope. No error that it returns holds the token.
package botapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

// API speaks as one bot.
type API struct {
	service string // in errors
	http    *http.Client
	methods string // the URL that a method's name completes
	secrets []string
}

var (
	tokenShape  = regexp.MustCompile(`^[A-Za-z0-9:_-]+$`)
	tokenInText = regexp.MustCompile(`\d{5,}:[A-Za-z0-9_-]{16,}`)
)

// TokenIn returns the token in a text, such as the whole message that gave it, or else the text.
func TokenIn(text string) string {
	return cmp.Or(tokenInText.FindString(text), strings.TrimSpace(text))
}

// BotID returns the part of a token that names the bot, and is no secret. It is "" if there is none.
func BotID(token string) string {
	if id, _, hasID := strings.Cut(token, ":"); hasID {
		return id
	}
	return ""
}

// New calls baseURL, a scheme and host. It returns false for a token that could not stand in a path.
func New(service, baseURL, token string) (API, bool) {
	_, secret, _ := strings.Cut(token, ":") // a proxy's error page may quote the path with its colon escaped
	methods := strings.TrimRight(baseURL, "/") + "/bot" + token + "/"
	return API{service, outbound.Client(10 * time.Second), methods, []string{token, secret}}, tokenShape.MatchString(token)
}

// Refusal is the answer that what was asked was not done. It may come in an HTTP 200.
type Refusal struct {
	Code        int
	Description string
	RetryAfter  time.Duration
	MigratedTo  int64 // the supergroup that a group on Telegram has become, or 0
}

// Post calls a method, and returns its result, or a Refusal, or an error. After an error, the call may have been carried out.
func (a API) Post(ctx context.Context, method, contentType string, body []byte) (json.RawMessage, *Refusal, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.methods+method, bytes.NewReader(body))
	if err != nil {
		return nil, nil, outbound.Cause(err)
	}
	request.Header.Set("Content-Type", contentType)
	reply, err := outbound.Do(a.http, request, 4<<20)
	if reply.Status == 0 {
		return nil, nil, fmt.Errorf("no answer from %s: %s", a.service, a.Quote(err.Error()))
	}
	var answer struct {
		OK          bool            `json:"ok"`
		Result      json.RawMessage `json:"result"`
		Code        int             `json:"error_code"`
		Description string          `json:"description"`
		Parameters  struct {
			RetryAfter int32 `json:"retry_after"`
			MigratedTo int64 `json:"migrate_to_chat_id"`
		} `json:"parameters"`
	}
	_ = json.Unmarshal(reply.Body, &answer) // a body that is not JSON comes from something in between; its status still counts
	switch {
	case answer.OK:
		return answer.Result, nil, nil
	case answer.Code == 0 && reply.Status < http.StatusMultipleChoices:
		return nil, nil, fmt.Errorf("the answer is not %s's: HTTP %d without a result", a.service, reply.Status)
	}
	return nil, &Refusal{
		Code: cmp.Or(answer.Code, reply.Status), Description: a.Quote(answer.Description), MigratedTo: answer.Parameters.MigratedTo,
		RetryAfter: max(time.Duration(answer.Parameters.RetryAfter)*time.Second, reply.RetryAfter()),
	}, nil
}

// Quote makes what the service said safe to store and show.
func (a API) Quote(text string) string { return plain.Quote(text, 200, a.secrets...) }
