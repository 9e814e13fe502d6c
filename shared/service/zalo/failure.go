package zalo

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"github.com/tingting/tingting/shared/base/plain"
)

// Class says what a failed request may have done at Zalo.
type Class int

const (
	NoAnswer Class = iota // it may have been carried out, or may be yet: silence or a 5xx
	NotSent               // it never left: DNS, connect or TLS failed
	Refused               // Zalo answered, without what was asked for
)

// Codes of Zalo's that change what happens next.
const (
	CodeBadApp       = -14002
	CodeBadSecret    = -14004
	CodeInvalidToken = -216
	CodeExpiredToken = -220
)

// Failure is a request that did not get what it asked for. Its texts are masked
// and safe to store and show.
type Failure struct {
	Class  Class
	Code   int    // Zalo's error code, or zero
	Detail string // one line
	Reply  string // the reply's body, or the network's error
}

func (f *Failure) Error() string { return f.Detail }

// TokenDead reports whether Zalo said that the access token no longer works.
func (f *Failure) TokenDead() bool {
	return f.Class == Refused && (f.Code == CodeInvalidToken || f.Code == CodeExpiredToken)
}

const (
	maxReply  = 4000
	maxDetail = 300
)

func (a answer) failure(secrets []string) *Failure {
	secrets = append(secrets, a.AccessToken.string(), a.RefreshToken.string())
	f := &Failure{Class: Refused, Reply: plain.Cut(mask(string(a.body), secrets), maxReply)}
	if a.status >= http.StatusInternalServerError {
		f.Class = NoAnswer
	}
	if code, err := strconv.ParseInt(a.Error.text(), 10, 32); err == nil {
		f.Code = int(code)
	}

	detail := fmt.Sprintf("HTTP %d", a.status)
	if len(a.body) == 0 {
		detail += ", empty body"
	}
	if code := a.Error.text(); code != "" {
		detail += ", error " + code
	}
	if words := cmp.Or(a.ErrorName.string(), a.Message.string(), a.ErrorDescription.string()); words != "" {
		detail += ": " + words
	}
	f.Detail = plain.Cut(plain.Line(mask(detail, secrets)), maxDetail)
	return f
}

var (
	namedSecret = regexp.MustCompile(`(?i)((?:_token|secret_key)\\?"?\s*[:=]\s*\\?"?)[^\s"\\&,}]+`)
	tokenShaped = regexp.MustCompile(`[A-Za-z0-9_-]{40,}`)
)

// mask hides the secrets that were sent, and also whatever is labelled or shaped
// like a token, because a broken reply can hold a new one that we never parsed.
func mask(text string, secrets []string) string {
	text = plain.Text(text)
	for _, secret := range secrets {
		text = plain.Mask(text, secret, url.QueryEscape(secret))
	}
	text = namedSecret.ReplaceAllString(text, "${1}[masked]")
	return tokenShaped.ReplaceAllString(text, "[masked]")
}
