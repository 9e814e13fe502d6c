package api_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/web/api"
)

type zaloSite struct {
	*pgtest.Database
	t        *testing.T
	url      string
	zalo     *standin.Zalo
	tokens   *token.Keeper
	world    *standin.World
	business *standin.ZaloBusiness
}

func newZaloSite(t *testing.T) *zaloSite {
	world := standin.NewWorld()
	t.Cleanup(world.Close)
	s := &zaloSite{Database: pgtest.New(t), t: t, world: world, zalo: world.Zalo, business: world.AddZaloBusiness()}
	site := httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	s.url = "http://" + site.Listener.Addr().String()
	log := slog.New(slog.DiscardHandler)
	client := &zalo.Client{
		AppID: world.Settings["TINGTING_ZALO_APP_ID"], AppSecret: world.Settings["TINGTING_ZALO_APP_SECRET"],
		OAuthURL: world.Settings["TINGTING_ZALO_OAUTH_URL"], APIURL: world.Settings["TINGTING_ZALO_API_URL"], HTTP: outbound.Client(time.Minute),
	}
	s.tokens = token.New(token.Options{
		DB: s.DB, Key: seal.NewKey(), Store: blob.Folder{Dir: t.TempDir()}, CallbackURL: s.url + "/zalo/callback", Log: log,
		Zalo: client,
	})
	site.Config.Handler = api.New(api.Options{Log: log, DB: s.DB, APIKey: "shop-key", Zalo: api.Zalo{
		Business: zalo.Business{Client: client, URL: world.Settings["TINGTING_ZALO_BUSINESS_URL"]}, MaxUpload: api.MaxUpload,
		Tokens: s.tokens, ReadKey: "read-key", VerifierFile: "zalo_verifierAbC.html", VerifierContent: "<html>AbC</html>",
	}})
	site.Start()
	return s
}

// get checks the status of a reply and that its body holds the phrase.
func (s *zaloSite) get(url, key string, status int, phrase string) string {
	s.t.Helper()
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(body), phrase) {
		s.t.Fatalf("%s gave %d %s, want %d with %q", url, response.StatusCode, body, status, phrase)
	}
	return string(body)
}

func TestConsentInABrowserGivesReadersATokenAndItsProof(t *testing.T) {
	t.Parallel()
	s := newZaloSite(t)
	s.zalo.AddOA("42", "<b>Tiệm bánh</b>")
	s.get(s.url+"/v1/zalo/42/token", "read-key", 404, "unknown_oa")

	link, _ := s.tokens.ConsentLink()
	s.get(s.zalo.Consent(link, ""), "", 400, "chưa cấp quyền")
	callback := s.zalo.Consent(link, "42")
	s.get(callback, "", 200, "&lt;b&gt;Tiệm bánh")
	s.get(callback, "", 200, "&lt;b&gt;Tiệm bánh")
	s.get(s.zalo.Consent(link, "42"), "", 400, "đã được dùng")

	live := s.zalo.Live("42")
	var got map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.get(s.url+"/v1/zalo/42/token", "read-key", 200, `"access_token":"`+live.Access)), &got); err != nil {
		t.Fatal(err)
	}
	if len(got) != 4 || string(got["generation"]) != "1" || len(got["appsecret_proof"]) != 66 || !strings.HasSuffix(string(got["expires_at"]), `+07:00"`) {
		t.Errorf("got %s", got)
	}

	s.Exec(t, `UPDATE tingting.zalo_oa_token SET access_expires_at = now() + interval '9 minutes'`)
	s.get(s.url+"/v1/zalo/42/token", "read-key", 503, "token_expiring")
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET state = 'lost'`)
	s.get(s.url+"/v1/zalo/42/token", "read-key", 503, "token_lost")
	s.get(s.url+"/v1/zalo/%00%ff/token", "read-key", 404, "unknown_oa")
}

func TestZaloRoutesRefuseStrangersWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	s := newZaloSite(t)
	s.get(s.url+"/v1/zalo/42/token", "", 401, "TINGTING_ZALO_READ_KEY")
	s.get(s.url+"/v1/zalo/42/token", "shop-key", 401, "unauthorized")
	s.get(s.url+"/v1/zalo/42/proxy/v2.0/oa/getoa", "shop-key", 401, "TINGTING_ZALO_READ_KEY")
	s.get(s.url+"/v1/transactions", "read-key", 401, "unauthorized")
	page := s.get(s.url+"/zalo/callback?code=c&oa_id=42&state=a-1-b", "", 400, "không đúng")
	if strings.Contains(page, "state_invalid") || strings.Contains(page, "tingting zalo") || !strings.Contains(page, `rel="stylesheet"`) {
		t.Errorf("the page is unstyled, or talks to a programmer: %s", page)
	}
	s.get(s.url+"/zalo_verifierAbC.html", "", 200, "<html>AbC</html>")
	s.get(s.url+"/zalo_verifierXyZ.html", "", 404, "unknown_route")
	if used := s.DB.Stat().AcquireCount(); used != 0 {
		t.Errorf("the database was used %d times", used)
	}
}

func TestCallbackThatIsClosedAndTappedAgainConnectsTheOA(t *testing.T) {
	t.Parallel()
	s := newZaloSite(t)
	link, _ := s.tokens.ConsentLink()
	callback := s.zalo.Consent(link, "42")

	browser, closeTab := context.WithCancel(t.Context())
	tappedAgain := make(chan struct{})
	s.zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		closeTab()
		<-tappedAgain
		zalo.ServeHTTP(w, r)
	})
	request, _ := http.NewRequestWithContext(browser, http.MethodGet, callback, nil)
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
		t.Fatal("the first tap was answered")
	}
	used := s.DB.Stat().AcquireCount()
	go func() {
		defer close(tappedAgain)
		pgtest.Eventually(t, "the second tap waits for the first", func() bool { return s.DB.Stat().AcquireCount() > used+2 })
	}()
	s.get(callback, "", 200, "Đã kết nối")
	s.get(s.url+"/v1/zalo/42/token", "read-key", 200, s.zalo.Live("42").Access)
	if counts := s.zalo.Counts(); counts.Exchanges != 1 {
		t.Errorf("Zalo saw %+v", counts)
	}
}
