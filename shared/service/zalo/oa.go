package zalo

import (
	"cmp"
	"context"
	"net/http"

	"github.com/tingting/tingting/shared/base/plain"
)

// OA is an Official Account. Zalo may leave out either field.
type OA struct{ ID, Name string }

// GetOA asks whose access token this is, which also shows that the token lives.
// It spends nothing.
func (c *Client) GetOA(ctx context.Context, accessToken string) (OA, *Failure) {
	req, err := http.NewRequest(http.MethodGet, c.APIURL+"/v2.0/oa/getoa", nil)
	if err != nil {
		return OA{}, &Failure{Class: NotSent, Detail: "TINGTING_ZALO_API_URL is not a URL"}
	}
	secrets := c.authorize(req, accessToken)
	got, failure := c.send(ctx, req, secrets)
	if failure != nil {
		return OA{}, failure
	}
	// Only Zalo's own "error": 0 proves life; a proxy's empty 200 does not.
	if got.status != http.StatusOK || got.Error.text() != "0" {
		return OA{}, got.failure(secrets)
	}
	return OA{
		ID:   cmp.Or(got.Data.OAID.text(), got.Data.OAIDJoined.text()),
		Name: plain.Cut(plain.Line(got.Data.Name.string()), 200),
	}, nil
}
