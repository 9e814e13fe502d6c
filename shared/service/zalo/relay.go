package zalo

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/outbound"
)

// Call is another program's request to Zalo.
type Call struct {
	Method string
	Target *url.URL // only its path and query are used
	Header http.Header
	Body   []byte
}

// Relayed is Zalo's answer to a Call, as it came.
type Relayed struct {
	outbound.Reply
	// TokenRefused says that Zalo did nothing, because the access token is dead.
	TokenRefused bool
}

// Only these pass, so that no credential or cookie does. A Location stays behind
// too: the caller would follow it with its key.
var (
	callHeaders   = []string{"Accept", "Accept-Language", "Content-Encoding", "Content-Type"}
	answerHeaders = []string{"Content-Disposition", "Content-Encoding", "Content-Type", "Retry-After", "X-Ratelimit-Limit", "X-Ratelimit-Remain"}
)

// IsOAuth reports whether the call is one that makes or spends a token.
func (c Call) IsOAuth() bool {
	return slices.Contains([]string{"/v4/oa/access_token", "/v4/oa/permission", "/v4/access_token"}, path.Clean(strings.ToLower(c.Target.Path)))
}

// Relay sends a call to the OpenAPI host, once, and reads at most limit bytes of the answer.
func (c *Client) Relay(ctx context.Context, accessToken string, call Call, limit int64) (Relayed, *Failure) {
	return c.relay(ctx, c.APIURL, accessToken, call, limit, (*Failure).TokenDead)
}

// Relay is Client.Relay for the business host.
func (b Business) Relay(ctx context.Context, accessToken string, call Call, limit int64) (Relayed, *Failure) {
	return b.Client.relay(ctx, b.URL, accessToken, call, limit, func(f *Failure) bool { return RemedyFor(f) == ReadToken })
}

func (c *Client) relay(ctx context.Context, host, accessToken string, call Call, limit int64, tokenDead func(*Failure) bool) (Relayed, *Failure) {
	req, err := http.NewRequest(call.Method, host, bytes.NewReader(call.Body))
	if err != nil {
		return Relayed{}, &Failure{Class: NotSent, Detail: "Zalo's address is not a URL"}
	}
	// The host is parsed before the caller's path is added, so no path can change it.
	req.URL.RawPath = req.URL.EscapedPath() + call.Target.EscapedPath()
	req.URL.Path, req.URL.RawQuery = req.URL.Path+call.Target.Path, call.Target.RawQuery
	// net/http resends a GET by itself, unless it has a body that cannot be rewound.
	if req.GetBody = nil; len(call.Body) == 0 && (call.Method == http.MethodGet || call.Method == http.MethodHead) {
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	req.Header = only(callHeaders, call.Header)
	secrets := c.authorize(req, accessToken)
	reply, failure := c.roundTrip(ctx, req, limit, secrets)
	if failure != nil {
		return Relayed{}, failure
	}
	reply.Header = only(answerHeaders, reply.Header)
	if len(reply.Body) > longestRefusal {
		return Relayed{reply, false}, nil
	}
	got := parseAnswer(reply.Status, reply.Body)
	return Relayed{reply, !got.succeeded() && tokenDead(got.failure(secrets))}, nil
}

// longestRefusal is far past any refusal of a token. A longer answer is passed on unread.
const longestRefusal = 64 << 10

func only(names []string, header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range names {
		if values := header.Values(name); len(values) > 0 {
			kept[name] = values
		}
	}
	return kept
}
