package staff

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
)

// loginLinkLife is how long an invitation from the bot works.
const loginLinkLife = 15 * time.Minute

// ErrDoubted says that an account was linked before an upgrade or a restore.
var ErrDoubted = fault.Unauthorized("telegram_doubted", "this Telegram account must be linked again before it can log in")

// LoginLink returns a short-lived Invitation for the person whose Telegram account
// this is, or ErrNotLinked or ErrDoubted.
func (r *Roster) LoginLink(ctx context.Context, telegramID int64) (Person, string, error) {
	person, err := r.ByTelegram(ctx, telegramID)
	switch {
	case err != nil:
		return Person{}, "", err
	case person.TelegramDoubted:
		return person, "", ErrDoubted
	}
	brief := r.invitations
	brief.life = loginLinkLife
	return person, brief.issue(person.ID, person.InviteSerial), nil
}

// InvitationPath is where, below the console, an invitation is accepted. It leads on to the page next, or if that is empty to Today.
func InvitationPath(token, next string) string {
	if next == "" {
		return "/join/" + token
	}
	return "/join/" + token + "?" + url.Values{"next": {next}}.Encode()
}

const (
	loginRequest = "login"
	longestStart = 64
)

// LoginRequest returns the parameter of a /start that asks the bot for a login link to
// a page. It is no credential. An address that does not fit loses its query, or else is left out.
func LoginRequest(page string) string {
	path, _, _ := strings.Cut(page, "?")
	for _, address := range []string{page, path} {
		if start := loginRequest + "-" + base64.RawURLEncoding.EncodeToString([]byte(address)); len(start) <= longestStart {
			return start
		}
	}
	return loginRequest
}

// ReadLoginRequest returns the page that a /start asks for. Anybody may have written it.
func ReadLoginRequest(start string) (page string, ok bool) {
	word, encoded, _ := strings.Cut(start, "-")
	address, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(start) > longestStart {
		address = nil
	}
	return string(address), word == loginRequest
}
