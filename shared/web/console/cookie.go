package console

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/staff"
)

// cookie is a kind of signed cookie. Its end is signed too, so a browser cannot keep it longer.
type cookie struct {
	name string
	life time.Duration
}

var (
	loginCookie = cookie{"tingting_session", staff.LoginLife}
	// browserCookie opens nothing. It marks a browser that has known the password.
	browserCookie      = cookie{"tingting_browser", 365 * 24 * time.Hour}
	confirmationCookie = cookie{"tingting_done", time.Minute}
)

// setCookie stores a value that has no full stop in it.
func (v *visit) setCookie(kind cookie, value string) {
	claim := value + "." + strconv.FormatInt(time.Now().Add(kind.life).Unix(), 10)
	v.writeCookie(kind.name, claim+"."+v.console.signer.Sign(kind.name+" "+claim), int(kind.life.Seconds()))
}

func (v *visit) clearCookie(kind cookie) { v.writeCookie(kind.name, "", -1) }

func (v *visit) writeCookie(name, value string, seconds int) {
	// Lax, because under Strict a link from Telegram would always arrive logged out.
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/console", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.origin(), "https:"),
	})
}

// cookie returns a cookie's value and its age, if it is ours and has not expired.
func (v *visit) cookie(kind cookie) (value string, age time.Duration, ok bool) {
	sent, err := v.r.Cookie(kind.name)
	if err != nil {
		return "", 0, false
	}
	value, rest, _ := strings.Cut(sent.Value, ".")
	end, signature, _ := strings.Cut(rest, ".")
	seconds, err := strconv.ParseInt(end, 10, 64)
	if err != nil || !v.console.signer.Verify(kind.name+" "+value+"."+end, signature) {
		return "", 0, false
	}
	left := time.Until(time.Unix(seconds, 0))
	return value, kind.life - left, left > 0
}
