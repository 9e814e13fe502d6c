package wire

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

const (
	requestTimeout = 15 * time.Second
	maxReply       = 8 << 20
	// A longer or more stubborn limit is left to the next run.
	maxWait  = 30 * time.Second
	maxTries = 5
)

// API is a gateway's read-only interface. Its errors never hold the key.
type API struct {
	name, base, scheme, key string
	client                  *http.Client
}

// NewAPI calls base with "Authorization: <scheme> <key>"; name starts its errors.
func NewAPI(name, base, scheme, key string) API {
	return API{name, strings.TrimRight(base, "/"), scheme, key, outbound.Client(requestTimeout)}
}

// Get returns the body of a 200 reply, waiting out short rate limits.
func (a API) Get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.base+path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, fmt.Errorf("%s has an unusable address: %w", a.name, outbound.Cause(err))
	}
	request.Header.Set("Authorization", a.scheme+" "+a.key)
	request.Header.Set("Accept", "application/json")
	for try := 1; ; try++ {
		reply, err := outbound.Do(a.client, request, maxReply)
		if err != nil {
			return nil, fmt.Errorf("%s did not answer: %w", a.name, err)
		}
		if reply.Status == http.StatusOK {
			return TrimBOM(reply.Body), nil
		}
		wait := cmp.Or(reply.RetryAfter(), time.Second)
		spentQuota := strings.Contains(string(reply.Body), "quota_exceeded") // waiting does not clear it
		if reply.Status != http.StatusTooManyRequests || spentQuota || try == maxTries || wait > maxWait {
			return nil, a.Refusal(reply.Status, reply.Body)
		}
		if err := clock.Sleep(ctx, wait); err != nil {
			return nil, fmt.Errorf("%w: %w", a.Refusal(reply.Status, reply.Body), err)
		}
	}
}

// Refusal describes a reply that is not the list that was asked for.
func (a API) Refusal(status int, body []byte) error {
	words := "no list of transactions"
	if object, err := ParseObject("the reply", body); err == nil {
		code, _ := Scalar(object["error_code"])
		message, _ := Scalar(object["message"])
		words = cmp.Or(plain.Quote(code+" "+message, 200, a.key), words)
	}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		words += "; check its API key"
	}
	return fmt.Errorf("%s answered HTTP %d: %s", a.name, status, words)
}
