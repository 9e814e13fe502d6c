package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
)

// elsewhere serves the same shop from a process that has not yet connected to the database.
func (s shop) elsewhere() (*app.App, *browser) {
	a := s.App(s.t, app.Host{})
	server := httptest.NewServer(a.Handler())
	s.t.Cleanup(server.Close)
	return a, newBrowser(s.t, server.URL)
}

func TestALoginHoldsOnEveryInstanceUntilThePasswordChanges(t *testing.T) {
	s := newShop(t)
	_, other := s.elsewhere()
	other.client.Jar = s.client.Jar
	other.get("/console").is(http.StatusOK)

	s.Settings["TINGTING_ADMIN_PASSWORD"] = "bốn từ không liên quan"
	_, changed := s.elsewhere()
	changed.client.Jar = s.client.Jar
	changed.get("/console").leadsTo("/console/login")
	changed.login("bo\u0302\u0301n tu\u031b\u0300 kho\u0302ng lie\u0302n quan ").leadsTo("/console")
	changed.post("/console/logout").leadsTo("/console/login")
	changed.get("/console").leadsTo("/console/login")
}

func TestAPasswordThatWasOnlyServedForAWhileEndsTheLoginsForGood(t *testing.T) {
	s := newShop(t)
	_, invitation := s.invite("Lan", staff.Staff)
	other := rig.New(t, s.PG)
	other.Settings["TINGTING_ENCRYPTION_KEY"], other.Settings["TINGTING_ADMIN_PASSWORD"] = s.Settings["TINGTING_ENCRYPTION_KEY"], "another long password"
	other.Start(t)
	newBrowser(t, other.URL).get("/console").leadsTo("/console/login")

	s.get("/console").leadsTo("/console/login") // under the first password again
	s.get(invitation).is(http.StatusConflict)
}

func TestACookieCannotBeProlongedOrUsedAsAnother(t *testing.T) {
	s := newShop(t)
	s.Settings["TINGTING_PUBLIC_URL"] = "https://shop.example"
	a, b := s.elsewhere()
	cookies := map[string]string{}
	for _, line := range b.post("/console/login", "password", a.Settings.AdminPassword).header.Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		must(t, err)
		if cookies[cookie.Name] = cookie.Value; !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
			t.Errorf("an unprotected cookie: %s", cookie.Name)
		}
	}
	b.client.Jar = nil
	session := cookies["tingting_session"]
	for value, status := range map[string]int{
		session: http.StatusOK, cookies["tingting_browser"]: http.StatusSeeOther,
		regexp.MustCompile(`\.\d+\.`).ReplaceAllString(session, ".99999999999."): http.StatusSeeOther,
	} {
		b.header.Set("Cookie", "tingting_session="+value)
		b.get("/console").is(status)
	}
}

func TestALoginLeadsOnlyIntoTheConsole(t *testing.T) {
	s := newShop(t)
	for next, want := range map[string]string{
		"/console/review?before=3": "/console/review?before=3", "https://elsewhere.example/console/review": "/console/review",
		"//elsewhere.example": "/console", `/\elsewhere.example`: "/console", "/console/../v1/orders": "/console",
	} {
		if got := s.post("/console/login", "password", s.app.Settings.AdminPassword, "next", next).leadsTo("/"); got != want {
			t.Errorf("%s leads to %s, want %s", next, got, want)
		}
	}
}

func TestGuessingIsSlowedAndLocksNobodyElseOut(t *testing.T) {
	s := newShop(t)
	password, guesser := s.app.Settings.AdminPassword, newBrowser(t, s.URL)
	for range 5 {
		guesser.login("a guess").is(http.StatusUnauthorized)
	}
	guesser.login(password).is(http.StatusTooManyRequests).shows("Wait a minute")

	s.login(password).leadsTo("/console") // from the same address, but known
	newcomer := newBrowser(t, s.URL)
	newcomer.header.Set("X-Forwarded-For", "203.0.113.9")
	newcomer.login(password).leadsTo("/console")
}

func TestAShortPasswordIsRefusedAtStartUp(t *testing.T) {
	for password, short := range map[string]bool{"short-one": true, "mười một kí": true, "bốn từ không liên quan": false} {
		_, err := config.From(config.Values{"TINGTING_ENCRYPTION_KEY": seal.NewKey().Base64(), "TINGTING_ADMIN_PASSWORD": password})
		if (err != nil) != short || short && strings.Contains(err.Error(), password) {
			t.Errorf("%q: %v", password, err)
		}
	}
}

func TestWithoutAPasswordOnlyThePayPageIsOn(t *testing.T) {
	s := newShop(t)
	delete(s.Settings, "TINGTING_ADMIN_PASSWORD")
	a, b := s.elsewhere()
	s.eachRoute(func(method, path string, _ staff.Role) {
		b.send(method, path, nil).is(http.StatusNotFound).shows("TINGTING_ADMIN_PASSWORD")
	})
	b.login("").is(http.StatusNotFound)
	b.get(a.PayLinks.Path(s.NewOrder(t, `{"reference":"a","amount":250000}`).Code)).is(http.StatusOK).shows("250.000đ")
}

func TestLoggingOutEndsACopiedCookieToo(t *testing.T) {
	s := newShop(t)
	console, _ := url.Parse(s.URL + "/console")
	copied := newBrowser(t, s.URL)
	copied.client.Jar.SetCookies(console, s.client.Jar.Cookies(console))
	copied.get("/console").is(http.StatusOK)
	s.post("/console/logout").leadsTo("/console/login")
	copied.then(copied.get("/console")).is(http.StatusOK).shows("Log in")
}

func TestALoginThatEndedUnderAFormLeadsBackToItsPage(t *testing.T) {
	s := newShop(t)
	const place = "/console/queue?before=7&show=pending"
	here := s.get(place).is(http.StatusOK).find(`data-here="([^"]+)"`)
	s.PG.Exec(t, `UPDATE tingting.logins SET used_at = now() - interval '31 days'`)
	door := s.then(s.post("/console/queue/resume", "here", here)).shows("was not saved")
	s.post("/console/login", "password", s.app.Settings.AdminPassword, "next", door.field("next")).leadsTo(place)
}
