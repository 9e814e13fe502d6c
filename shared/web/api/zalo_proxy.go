package api

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
)

// The limits of the proxy. Lambda carries 6 MB each way, in base64.
const (
	MaxUpload       = 6 << 20 // Zalo's largest file is 5 MB
	MaxLambdaUpload = 4 << 20
	maxProxyAnswer  = 4 << 20
	proxyTimeout    = 20 * time.Second
)

var proxyMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// proxy passes a request to Zalo with the OA's token. Zalo cannot tell a repeat,
// so the call is made again only when Zalo has said that it did nothing.
func (z Zalo) proxy(w http.ResponseWriter, r *http.Request) error {
	if z.Business.Client == nil {
		return fault.NotFound("zalo_off", "Zalo is not set up: set TINGTING_ZALO_APP_ID and TINGTING_ZALO_APP_SECRET")
	}
	call, business, err := readCall(w, r, z.MaxUpload)
	if err != nil {
		return err
	}
	relay := z.Business.Client.Relay
	if business {
		relay = z.Business.Relay
	}
	send := func(access token.Access) (zalo.Relayed, *zalo.Failure) {
		ctx, cancel := context.WithTimeout(r.Context(), proxyTimeout)
		defer cancel()
		return relay(ctx, access.Token, call, maxProxyAnswer+1)
	}

	oaID := r.PathValue("oa_id")
	access, err := z.Tokens.Current(r.Context(), oaID)
	if err != nil {
		return err
	}
	answer, failure := send(access)
	if answer.TokenRefused {
		if newer, exists := z.Tokens.Newer(r.Context(), oaID, access); exists {
			answer, failure = send(newer)
		}
	}

	switch {
	case failure != nil && failure.Class == zalo.NotSent:
		return fault.Unavailable("zalo_unreachable", "Zalo could not be reached, and nothing was sent (%s)", failure.Detail)
	case failure != nil:
		return fault.Unclear("zalo_no_answer", "Zalo's answer did not arrive, so it may have done what was asked; the call was not repeated (%s)", failure.Detail)
	case len(answer.Body) > maxProxyAnswer:
		return fault.Unclear("answer_too_large", "Zalo took the call, but its answer is larger than the limit of %d MiB", maxProxyAnswer>>20)
	}
	maps.Copy(w.Header(), answer.Header)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body) // a caller that has left cannot be told
	return nil
}

// readCall takes the path as it was written, with its escapes.
func readCall(w http.ResponseWriter, r *http.Request, limit int64) (call zalo.Call, business bool, err error) {
	written := strings.SplitN(r.URL.EscapedPath(), "/", 6)[5] // after /v1/zalo/{oa_id}/proxy/
	written, business = strings.CutPrefix(written, "business/")
	call = zalo.Call{Method: r.Method, Header: r.Header, Target: &url.URL{RawPath: "/" + written, RawQuery: r.URL.RawQuery}}
	if call.Target.Path, err = url.PathUnescape(call.Target.RawPath); err != nil || call.IsOAuth() {
		return call, business, fault.Invalid("invalid_path", "the proxy does not reach Zalo's OAuth routes: only Tingting may renew the token")
	}
	call.Body, err = inbound.BodyUpTo(w, r, limit)
	return call, business, err
}
