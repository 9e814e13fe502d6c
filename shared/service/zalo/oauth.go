package zalo

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// AccessLife is how long Zalo documents an access token to live.
const AccessLife = 25 * time.Hour

// Pair is an access token and the refresh token that buys its successor.
type Pair struct {
	Access, Refresh string
	Life            time.Duration // zero if Zalo stated none that makes sense
}

// Refresh spends a refresh token. If it gets no pair it says why.
func (c *Client) Refresh(ctx context.Context, refreshToken string) (Pair, *Failure) {
	return c.grant(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}})
}

// Exchange spends the code that a consent gave. The verifier is empty without PKCE.
func (c *Client) Exchange(ctx context.Context, code, verifier string) (Pair, *Failure) {
	form := url.Values{"grant_type": {"authorization_code"}, "code": {code}}
	if verifier != "" {
		form.Set("code_verifier", verifier)
	}
	return c.grant(ctx, form)
}

// ConsentLink is where an OA's admin lets the app in. The verifier is empty without PKCE.
func (c *Client) ConsentLink(callbackURL, state, verifier string) string {
	query := url.Values{"app_id": {c.AppID}, "redirect_uri": {callbackURL}, "state": {state}}
	if verifier != "" {
		digest := sha256.Sum256([]byte(verifier))
		query.Set("code_challenge", base64.RawURLEncoding.EncodeToString(digest[:]))
	}
	return c.OAuthURL + "/v4/oa/permission?" + query.Encode()
}

func (c *Client) grant(ctx context.Context, form url.Values) (Pair, *Failure) {
	form.Set("app_id", c.AppID)
	secrets := []string{c.AppSecret, form.Get("refresh_token"), form.Get("code"), form.Get("code_verifier")}

	req, err := http.NewRequest(http.MethodPost, c.OAuthURL+"/v4/oa/access_token", strings.NewReader(form.Encode()))
	if err != nil {
		return Pair{}, &Failure{Class: NotSent, Detail: "TINGTING_ZALO_OAUTH_URL is not a URL"}
	}
	// net/http resends a request whose body it can rewind, over HTTP/1 and 2 alike.
	req.GetBody = nil
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header["secret_key"] = []string{c.AppSecret}

	got, failure := c.send(ctx, req, secrets)
	// Tokens make a success, whatever else the reply says, unless it is an
	// error that only echoes what was sent.
	pair := Pair{Access: got.AccessToken.string(), Refresh: got.RefreshToken.string(), Life: got.life()}
	echo := pair.Refresh == form.Get("refresh_token") && !got.succeeded()
	switch {
	case pair.Access != "" && pair.Refresh != "" && !echo:
		return pair, nil
	case failure != nil:
		return Pair{}, failure
	}
	return Pair{}, got.failure(secrets)
}
