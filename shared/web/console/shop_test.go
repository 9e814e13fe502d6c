package console_test

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
)

// shop is a running product in English, and one member of staff who is logged in.
type shop struct {
	*rig.Rig
	*browser
	app *app.App
}

func newShop(t *testing.T) shop {
	t.Helper()
	return newShopWith(t, nil)
}

func newShopWith(t *testing.T, settings config.Values) shop {
	t.Helper()
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	maps.Copy(r.Settings, settings)
	a := r.Start(t)
	b := newBrowser(t, r.URL)
	b.login(a.Settings.AdminPassword).leadsTo("/console")
	return shop{r, b, a}
}

// browser keeps cookies and follows no redirect.
type browser struct {
	t      *testing.T
	site   string
	client *http.Client
	header http.Header
	csrf   string
}

func newBrowser(t *testing.T, site string) *browser {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &browser{t: t, site: site, header: http.Header{}, client: &http.Client{
		Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type page struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

func (b *browser) send(method, path string, form url.Values) page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.site+path, strings.NewReader(form.Encode()))
	must(b.t, err)
	request.Header = b.header.Clone()
	response, err := b.client.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(b.t, err)
	if strings.Contains(string(body), "%!") && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		b.t.Errorf("a phrase on %s does not fit its arguments:\n%s", path, body)
	}
	return page{b.t, response.StatusCode, response.Header, string(body)}
}

func (b *browser) get(path string) page {
	b.t.Helper()
	return b.send(http.MethodGet, path, nil)
}

// post sends one of the login's own forms. Fields are names and values in turn.
func (b *browser) post(path string, fields ...string) page {
	b.t.Helper()
	form := url.Values{"csrf": {b.csrf}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.send(http.MethodPost, path, form)
}

func (b *browser) login(password string) page {
	b.t.Helper()
	answer := b.post("/console/login", "password", password)
	if answer.status == http.StatusSeeOther {
		b.csrf = b.get("/console/me").find(`name="csrf" value="([^"]+)"`)
	}
	return answer
}

func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.body)
	if match == nil {
		p.t.Fatalf("the page (HTTP %d) has no %s:\n%s", p.status, pattern, p.body)
	}
	return html.UnescapeString(match[1])
}

func (p page) is(status int) page {
	p.t.Helper()
	if p.status != status {
		p.t.Fatalf("got HTTP %d, want %d:\n%s", p.status, status, p.body)
	}
	return p
}

func (p page) shows(texts ...string) page {
	p.t.Helper()
	shown := html.UnescapeString(p.body)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			p.t.Errorf("the page (HTTP %d) does not show %q:\n%s", p.status, text, p.body)
		}
	}
	return p
}

func (p page) hides(texts ...string) page {
	p.t.Helper()
	shown := html.UnescapeString(p.body)
	for _, text := range texts {
		if strings.Contains(shown, text) {
			p.t.Errorf("the page shows %q:\n%s", text, p.body)
		}
	}
	return p
}

// leadsTo checks a redirect, and returns all of its address.
func (p page) leadsTo(prefix string) string {
	p.t.Helper()
	to := p.is(http.StatusSeeOther).header.Get("Location")
	if !strings.HasPrefix(to, prefix) {
		p.t.Fatalf("led to %s, want %s", to, prefix)
	}
	return to
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// taps sends one form several times at once.
func (s shop) taps(path string, fields ...string) {
	var sending sync.WaitGroup
	for range 5 {
		sending.Go(func() {
			if p := s.post(path, fields...); p.status != http.StatusSeeOther {
				s.t.Errorf("a tap got HTTP %d:\n%s", p.status, p.body)
			}
		})
	}
	sending.Wait()
}

// then follows the redirect that answers an act.
func (b *browser) then(answer page) page {
	b.t.Helper()
	path, _, _ := strings.Cut(answer.leadsTo("/console"), "#")
	return b.get(path)
}

// invite adds a person, and returns the paths of their page and their invitation.
func (s shop) invite(name string, role staff.Role) (person, invitation string) {
	s.t.Helper()
	person = s.post("/console/people", "person_name", name, "role", string(role)).leadsTo("/console/people/")
	return person, strings.TrimPrefix(s.get(person).find(`id="invitation" readonly value="([^"]+)"`), s.URL)
}

// accept opens an invitation and taps its button.
func (b *browser) accept(invitation string) *browser {
	b.t.Helper()
	welcome := b.then(b.post(invitation, "login", b.get(invitation).field("login"))).is(http.StatusOK)
	b.csrf = b.get("/console/me").field("csrf")
	welcome.shows("You are logged in")
	return b
}

// hire returns the browser of a new person.
func (s shop) hire(name string, role staff.Role) *browser {
	s.t.Helper()
	_, invitation := s.invite(name, role)
	return newBrowser(s.t, s.URL).accept(invitation)
}

// field returns the value of the page's first input of this name.
func (p page) field(name string) string {
	p.t.Helper()
	return p.find(`name="` + name + `" value="([^"]*)"`)
}
