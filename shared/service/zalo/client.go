// Package zalo speaks to Zalo's OAuth and OpenAPI hosts for one app. A token
// request is sent at most once, and when it fails the error says whether Zalo
// can have acted on it. No error holds a token or the app's secret.
package zalo

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

// Client calls Zalo as one app. Callers bound each call with its context.
type Client struct {
	AppID, AppSecret string
	OAuthURL, APIURL string       // scheme and host
	HTTP             *http.Client // must not follow redirects, as outbound.Client does not
}

// Proof is the appsecret_proof header that goes with an access token.
func (c *Client) Proof(accessToken string) string {
	mac := hmac.New(sha256.New, []byte(c.AppSecret))
	mac.Write([]byte(accessToken))
	return hex.EncodeToString(mac.Sum(nil))
}

// authorize gives a request an access token, and returns what no error may then hold.
func (c *Client) authorize(req *http.Request, accessToken string) (secrets []string) {
	proof := c.Proof(accessToken)
	req.Header["access_token"] = []string{accessToken}
	req.Header["appsecret_proof"] = []string{proof}
	return []string{c.AppSecret, accessToken, proof}
}

// send makes one request, and returns what arrived even if the reply broke off.
func (c *Client) send(ctx context.Context, req *http.Request, secrets []string) (answer, *Failure) {
	reply, failure := c.roundTrip(ctx, req, 1<<20, secrets)
	return parseAnswer(reply.Status, reply.Body), failure
}

// roundTrip fails as NotSent only if the request was never handed a connection,
// since without one no byte of it can have left.
func (c *Client) roundTrip(ctx context.Context, req *http.Request, limit int64, secrets []string) (outbound.Reply, *Failure) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	// Keeping no connection means never writing into one that died while Lambda
	// was frozen, which would turn a sure refresh into a doubtful one.
	req.Close = true

	reply, err := outbound.Do(c.HTTP, req.WithContext(httptrace.WithClientTrace(ctx, trace)), limit)
	if err == nil {
		return reply, nil
	}
	text := plain.Cut(plain.Line(mask(err.Error(), secrets)), maxDetail)
	if connected.Load() {
		return reply, &Failure{Class: NoAnswer, Detail: text, Reply: text}
	}
	return reply, &Failure{Class: NotSent, Detail: text, Reply: text}
}
