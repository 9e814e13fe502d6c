// Package sheets calls the Google Sheets API as a service account. Values are
// always written RAW, so no text can become a formula. No error holds the key or a token.
package sheets

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/tingting/tingting/shared/base/outbound"
)

const (
	scope         = "https://www.googleapis.com/auth/spreadsheets"
	callTimeout   = 15 * time.Second
	signInTimeout = 10 * time.Second
	maxReply      = 32 << 20
)

// Client calls Sheets as one service account.
type Client struct {
	// Email is whom a spreadsheet must be shared with.
	Email string

	url    string
	http   *http.Client
	tokens oauth2.TokenSource
}

// New reads a service account's key file. It ignores the file's own token_uri,
// so that a key cannot choose where it is sent.
func New(keyFile, sheetsURL, tokenURL string) (*Client, error) {
	var key struct {
		Email      string `json:"client_email"`
		PrivateKey string `json:"private_key"`
		ID         string `json:"private_key_id"`
	}
	if json.Unmarshal([]byte(keyFile), &key) != nil || key.Email == "" {
		return nil, errors.New("must be the JSON key file of a Google service account, with client_email and private_key")
	}
	if !isPrivateKey(key.PrivateKey) {
		return nil, errors.New("its private_key is damaged; use the key file as Google gave it")
	}
	account := jwt.Config{Email: key.Email, PrivateKey: []byte(key.PrivateKey), PrivateKeyID: key.ID, Scopes: []string{scope}, TokenURL: tokenURL}
	// The library's request ignores a context's deadline, so its client has its own.
	signIn := context.WithValue(context.Background(), oauth2.HTTPClient, outbound.Client(signInTimeout))
	return &Client{Email: key.Email, url: sheetsURL, http: outbound.Client(callTimeout), tokens: account.TokenSource(signIn)}, nil
}

func isPrivateKey(text string) bool {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	_, asPKCS8 := x509.ParsePKCS8PrivateKey(block.Bytes)
	if asPKCS8 == nil {
		return true
	}
	_, asPKCS1 := x509.ParsePKCS1PrivateKey(block.Bytes)
	return asPKCS1 == nil
}

// call makes one request under a spreadsheet: a POST if it has a body. Its error is a *Refusal.
func (c *Client) call(ctx context.Context, spreadsheet, path string, query url.Values, body, answer any) error {
	token, err := c.tokens.Token()
	if err != nil {
		return signInRefusal(err)
	}
	method, encoded := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		if encoded, err = json.Marshal(body); err != nil {
			return &Refusal{BadRequest, "the values cannot be written as JSON"}
		}
	}
	address := c.url + "/v4/spreadsheets/" + url.PathEscape(spreadsheet) + path + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(encoded))
	if err != nil {
		return &Refusal{SetUp, "TINGTING_SHEETS_URL is not a URL"}
	}
	request.Header.Set("Content-Type", "application/json")
	token.SetAuthHeader(request)

	reply, err := outbound.Do(c.http, request, maxReply)
	if err != nil {
		return &Refusal{Unavailable, fmt.Sprintf("no answer from Google Sheets: %v", err)}
	}
	if reply.Status != http.StatusOK {
		return c.refusal(reply, token.AccessToken)
	}
	if json.Unmarshal(reply.Body, answer) != nil {
		return &Refusal{Unavailable, "the answer of Google Sheets cannot be read"}
	}
	return nil
}
