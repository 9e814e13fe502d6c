package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
)

// newShopWithEveryPage also mounts the pages that need settings of their own.
func newShopWithEveryPage(t *testing.T) shop {
	t.Helper()
	woo := standin.NewWoo()
	server := httptest.NewServer(woo)
	t.Cleanup(server.Close)
	return newShopWith(t, config.Values{
		"TINGTING_WOO_URL": server.URL, "TINGTING_WOO_KEY": woo.Key, "TINGTING_WOO_SECRET": woo.Secret, "TINGTING_WOO_WEBHOOK_SECRET": woo.WebhookSecret,
	})
}

// eachRoute calls visit with every route that needs a login, for things that exist where it can.
func (s shop) eachRoute(visit func(method, path string, least staff.Role)) {
	order := s.NewOrder(s.t, `{"reference":"guarded","amount":100000}`)
	s.Pay(s.t, standin.Payment{ID: 1, Amount: 50_000, Memo: "no code"})
	s.Settle(s.t)
	customer, _ := s.customer("Lan", "")
	fill := strings.NewReplacer("{code}", order.Code, "{id}", "1", "{oa}", oaID, "{$}", "")
	routes, wildcard := s.app.Console.Routes(), regexp.MustCompile(`{.*?}`)
	if len(routes) < 30 {
		s.t.Fatalf("only %d routes are guarded", len(routes))
	}
	for _, route := range routes {
		pattern := strings.Replace(route.Pattern, "customers/{code}", "customers/"+customer, 1)
		method, path, _ := strings.Cut(wildcard.ReplaceAllString(fill.Replace(pattern), "1"), " ")
		visit(method, path, route.Least)
	}
}

var (
	ownPages    = regexp.MustCompile(`^/console/(me|logout)($|/)`)
	ownersPages = regexp.MustCompile(`^/console/(people|settings|setup|backups|zalo/connect)($|/)`)
	ownersActs  = regexp.MustCompile(`^/console/(rules|zalo|woocommerce|(orders|customers)/[^/]+/erase)($|/)`)
)

// dueRole is the design's rule, stated apart from the routes: a viewer reads and
// exports, staff do the day's work, and only an owner changes people, rules and Zalo.
func dueRole(method, path string) staff.Role {
	if strings.HasSuffix(path, "/run") { // whoever corrects a phone sends the message again
		return staff.Staff
	}
	reads := method == http.MethodGet
	switch {
	case ownPages.MatchString(path):
		return staff.Viewer
	case ownersPages.MatchString(path), !reads && ownersActs.MatchString(path):
		return staff.Owner
	case reads:
		return staff.Viewer
	}
	return staff.Staff
}

func TestEveryRouteServesExactlyTheRolesThatMayUseItAndNothingFromElsewhere(t *testing.T) {
	s := newShopWithEveryPage(t)
	people := map[staff.Role]*browser{}
	for _, role := range staff.Roles() {
		people[role] = s.hire("The "+string(role), role)
	}
	s.eachRoute(func(method, path string, least staff.Role) {
		if !least.AtLeast(dueRole(method, path)) {
			t.Errorf("%s %s needs only the role %s", method, path, least)
		}
		for role, b := range people {
			if path == "/console/logout" {
				b = s.hire("A leaving "+string(role), role)
			}
			p := b.send(method, path, url.Values{"csrf": {b.csrf}})
			p.allowsNothingFromElsewhere(path)
			loggedOut := strings.HasPrefix(p.header.Get("Location"), "/console/login?")
			if p.status == http.StatusForbidden == role.AtLeast(least) || p.status >= http.StatusInternalServerError || loggedOut {
				t.Errorf("%s %s answers the %s with HTTP %d", method, path, role, p.status)
			}
		}
	})
}

func TestEveryRouteRefusesARemovedPerson(t *testing.T) {
	s := newShopWithEveryPage(t)
	person, invitation := s.invite("Tú", staff.Owner)
	removed := newBrowser(t, s.URL).accept(invitation)
	console, _ := url.Parse(s.URL + "/console")
	kept := removed.client.Jar.Cookies(console)
	s.then(s.post(person + "/remove")).shows("Tú is removed")
	s.eachRoute(func(method, path string, _ staff.Role) {
		removed.client.Jar.SetCookies(console, kept)
		removed.send(method, path, url.Values{"csrf": {removed.csrf}}).leadsTo("/console/login?")
	})
}

func TestEveryRouteRefusesAMissingLoginWithoutTheDatabase(t *testing.T) {
	s := newShopWithEveryPage(t)
	a, stranger := s.elsewhere()
	stranger.header.Set("Authorization", "Bearer "+a.Settings.APIKey)
	s.eachRoute(func(method, path string, _ staff.Role) {
		for _, cookie := range []string{"", "tingting_session=a.99999999999.b"} {
			stranger.header.Set("Cookie", cookie)
			stranger.send(method, path, url.Values{"csrf": {s.csrf}}).leadsTo("/console/login")
		}
	})
	stranger.get("/console/unknown").leadsTo("/console/login")
	stranger.get("/console/join/2-1-ffffffff_unsigned").is(http.StatusNotFound).shows("wrong or cut short")
	stranger.get("/console/login").is(http.StatusOK)
	stranger.login("not the password").is(http.StatusUnauthorized).shows("That is not the password")
	stranger.get("/pay/ABC123/wrong").is(http.StatusNotFound).shows("ask the shop")
	if n := a.DB.Stat().NewConnsCount(); n != 0 {
		t.Errorf("strangers opened %d connections to the database", n)
	}
}

func TestEveryFormRefusesACrossSitePost(t *testing.T) {
	s := newShopWithEveryPage(t)
	colleague := newBrowser(t, s.URL)
	colleague.login(s.app.Settings.AdminPassword)
	fromElsewhere := func(path string, fields ...string) {
		for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://elsewhere.example"} {
			s.header.Set(name, value)
			s.post(path, fields...).is(http.StatusForbidden).shows("another site")
			s.header.Del(name)
		}
	}
	fromElsewhere("/console/login", "password", s.app.Settings.AdminPassword)
	s.eachRoute(func(method, path string, _ staff.Role) {
		if method != http.MethodPost {
			return
		}
		for _, token := range []string{"", colleague.csrf} {
			s.post(path, "csrf", token).is(http.StatusForbidden)
		}
		fromElsewhere(path)
	})
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE status = 'pending'`); n != 1 {
		t.Errorf("%d orders are pending, want the one that was there", n)
	}
}

// allowsNothingFromElsewhere checks the headers that every page needs.
func (p page) allowsNothingFromElsewhere(path string) {
	p.t.Helper()
	policy := p.header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		p.t.Errorf("%s has the policy %q", path, policy)
	}
	if caching := p.header.Get("Cache-Control"); caching != "no-store" {
		p.t.Errorf("%s has Cache-Control %q", path, caching)
	}
}

func TestNoPageOffersWhatItsReaderMayNotDo(t *testing.T) {
	s := newShopWithEveryPage(t)
	s.failTask("a reminder")
	s.holdChain("Tiệm may", "Refused")
	people := map[staff.Role]*browser{staff.Viewer: s.hire("Mai", staff.Viewer), staff.Staff: s.hire("Lan", staff.Staff)}
	needs := http.NewServeMux()
	least := map[string]staff.Role{"": staff.Viewer}
	for _, route := range s.app.Console.Routes() {
		needs.Handle(route.Pattern, http.NotFoundHandler())
		least[route.Pattern] = route.Least
	}
	offers := map[string]*regexp.Regexp{
		http.MethodGet:  regexp.MustCompile(`href="(/console[^"?#]*)`),
		http.MethodPost: regexp.MustCompile(`method="post"[^>]* action="([^"?#]*)`),
	}
	s.eachRoute(func(method, path string, _ staff.Role) {
		if method != http.MethodGet {
			return
		}
		for role, b := range people {
			body := b.get(path).body
			for method, pattern := range offers {
				for _, offer := range pattern.FindAllStringSubmatch(body, -1) {
					if _, route := needs.Handler(httptest.NewRequest(method, offer[1], nil)); !role.AtLeast(least[route]) {
						t.Errorf("%s offers the %s %s", path, role, route)
					}
				}
			}
		}
	})
}
