package e2e_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/seal"
)

func TestChangingEveryKeyLosesNoTokenLinkLoginOrRequest(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	s.Settings["TINGTING_PUBLIC_URL"] = "http://127.0.0.1"
	server := s.Serve(t)
	restart := func() {
		http.DefaultClient.CloseIdleConnections()
		server.Signal(syscall.SIGTERM)
		server = s.Serve(t)
	}
	order := rig.Decode[struct {
		Code   string
		PayURL string `json:"pay_url"`
	}](t, s.Call(t, http.MethodPost, "/v1/orders", `{"reference":"a","amount":5000}`), http.StatusCreated)
	printed := strings.Fields(s.say(0, "", "zalo connect"))
	consentLink := printed[len(printed)-1]
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	loggedIn := func(method, path string, form url.Values) bool {
		request, _ := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := browser.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		return response.StatusCode == http.StatusOK && !strings.Contains(response.Request.URL.Path, "login")
	}
	if !loggedIn(http.MethodPost, "/console/login", url.Values{"password": {s.Settings["TINGTING_ADMIN_PASSWORD"]}}) {
		t.Fatal("could not log in")
	}

	s.say(0, "", "backup")
	old := map[string]string{}
	for name, next := range map[string]string{
		"API_KEY": "the-next-api-key", "ZALO_READ_KEY": "the-next-read-key", "ENCRYPTION_KEY": seal.NewKey().Base64(),
	} {
		old[name] = s.Settings["TINGTING_"+name]
		s.Settings["TINGTING_OLD_"+name], s.Settings["TINGTING_"+name] = old[name], next
	}
	wantOldKeysToWork := func(want bool) {
		t.Helper()
		opens := func(key, path string) bool {
			return s.CallWith(t, key, http.MethodGet, path, "").Status == http.StatusOK
		}
		orderPath, tokenPath := "/v1/orders/"+order.Code, "/v1/zalo/"+zaloOA+"/token"
		for what, works := range map[string]bool{
			"API key":  opens(old["API_KEY"], orderPath),
			"read key": opens(old["ZALO_READ_KEY"], tokenPath),
			"pay link": opens("", strings.TrimPrefix(order.PayURL, "http://127.0.0.1")),
			"login":    loggedIn(http.MethodGet, "/console", nil),
		} {
			if works != want {
				t.Errorf("the old %s works: %t, want %t", what, works, want)
			}
		}
		if !opens("the-next-api-key", orderPath) || !opens("the-next-read-key", tokenPath) || opens(old["API_KEY"], tokenPath) {
			t.Error("the new keys do not work, or an old one opens another's route")
		}
	}
	server.Signal(syscall.SIGTERM)
	s.say(0, "", "status", "keep it: Zalo pairs still sealed with it: 1", "TINGTING_OLD_API_KEY")
	restart()
	wantOldKeysToWork(true)
	server.Await(t, `"backed up"`) // one restart is enough for a backup that needs only the new key
	s.say(0, "", "status", "no Zalo token needs it", "unpaid orders (1)", "change (1)")
	callback := strings.TrimPrefix(s.Zalo.Consent(consentLink, zaloOA), "http://127.0.0.1")
	if page := s.Call(t, http.MethodGet, callback, ""); page.Status != http.StatusOK {
		t.Fatalf("the consent link gave %d: %s", page.Status, page.Body)
	}

	s.Pay(t, standin.Payment{ID: 1, Amount: 5000, Memo: order.Code})
	pgtest.Eventually(t, "the order is paid", func() bool { return s.Order(t, order.Code).Paid == 5000 })
	s.NewOrder(t, `{"reference":"signed with the new key","amount":5000}`)
	s.PG.Exec(t, `UPDATE tingting.logins SET used_at = now() + interval '2 hours'`)
	s.say(0, "", "status", "can be removed")

	for name := range old {
		delete(s.Settings, "TINGTING_OLD_"+name)
	}
	restart()
	wantOldKeysToWork(false)
	s.wantLiveTokenStored()
}
