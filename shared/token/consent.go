package token

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/service/zalo"
)

// PKCE is how a consent's code is tied to the link that asked for it.
type PKCE string

const (
	PKCERequest PKCE = "request" // a fresh verifier for each link; the default
	PKCEFixed   PKCE = "fixed"   // the verifier whose challenge is in the app's console
	PKCEOff     PKCE = "off"
)

// ConsentLife is how long a consent link works.
const ConsentLife = time.Hour

// Callback is the query with which Zalo sends the admin's browser back.
type Callback struct{ State, Code, OAID string }

// ConsentLink returns a link with which an OA's admin connects it, once. The
// link's state is signed rather than stored, so that a callback can be refused
// without waking the database.
func (k *Keeper) ConsentLink() (string, error) {
	if err := k.requireZalo(); err != nil {
		return "", err
	}
	if k.opts.CallbackURL == "" {
		return "", fault.Invalid("no_public_url", "set TINGTING_PUBLIC_URL, so that Zalo knows where to send the browser back")
	}
	claim := rand.Text() + "-" + strconv.FormatInt(time.Now().Add(ConsentLife).Unix(), 10)
	state := claim + "-" + stateSigner(k.opts.Key).Sign(claim)
	return k.opts.Zalo.ConsentLink(k.opts.CallbackURL, state, k.verifier(k.opts.Key, state)), nil
}

// CompleteConsent exchanges a callback's code for the first pair of a new chain.
// The same callback again waits for the first, and gives its result.
func (k *Keeper) CompleteConsent(ctx context.Context, callback Callback) (Connection, error) {
	if err := k.requireZalo(); err != nil {
		return Connection{}, err
	}
	nonce, signedWith, err := k.checkState(callback.State)
	if err != nil {
		return Connection{}, err
	}
	if callback.Code == "" || !oaIDShape.MatchString(callback.OAID) {
		return Connection{}, fault.Invalid("consent_declined", "Zalo did not grant access; open the link again and allow the app")
	}

	if earlier, err := k.claimLink(ctx, nonce, callback.Code); err != nil || earlier.OAID != "" {
		return earlier, err
	}
	mayBeGranted := false
	r := receipt{ID: nonce, OAID: callback.OAID, Cause: CauseConsented}
	connection, err := k.connect(ctx, r, func(ctx context.Context) (zalo.Pair, *zalo.Failure) {
		pair, failure := k.opts.Zalo.Exchange(ctx, callback.Code, k.verifier(signedWith, callback.State))
		mayBeGranted = failure == nil || failure.Class == zalo.NoAnswer
		return pair, failure
	})
	if !mayBeGranted {
		err = errors.Join(err, k.freeLink(ctx, nonce))
	}
	return connection, err
}

func stateSigner(key seal.Key) seal.Signer { return key.Signer("zalo/state", 16) }

// checkState also says which key signed the state, since the link's verifier came from that one.
func (k *Keeper) checkState(state string) (nonce string, signedWith seal.Key, err error) {
	nonce, rest, _ := strings.Cut(state, "-")
	expiry, signature, _ := strings.Cut(rest, "-")
	keys := k.opts.Key.Each()
	i := slices.IndexFunc(keys, func(key seal.Key) bool { return stateSigner(key).Verify(nonce+"-"+expiry, signature) })
	if i < 0 {
		return "", seal.Key{}, fault.Invalid("state_invalid", "this link was not made with this Tingting's key; get one from `tingting zalo connect`")
	}
	if seconds, err := strconv.ParseInt(expiry, 10, 64); err != nil || time.Now().Unix() >= seconds {
		return "", seal.Key{}, fault.Invalid("state_expired", "this link has expired; get a new one from `tingting zalo connect`")
	}
	return nonce, keys[i], nil
}

// verifier is derived from the state, so it is fresh for each link, secret, and
// never stored. Zalo wants 43 letters and digits: 256 bits in base 62.
func (k *Keeper) verifier(key seal.Key, state string) string {
	switch k.opts.PKCE {
	case PKCEOff:
		return ""
	case PKCEFixed:
		return k.opts.Verifier
	default:
		return fmt.Sprintf("%043s", new(big.Int).SetBytes(key.Derive("zalo/verifier/"+state)).Text(62))
	}
}
