package console_test

import (
	"bytes"
	"context"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/staff"
)

// newShopWithout leaves these settings to the console.
func newShopWithout(t *testing.T, names ...string) shop {
	t.Helper()
	unset := config.Values{}
	for _, name := range names {
		unset[config.FullName(name)] = ""
	}
	return newShopWith(t, unset)
}

func (s shop) settings() *config.Settings { return s.app.Latest().Settings }

func (s shop) stage(step string) string {
	s.t.Helper()
	return s.get("/console/setup").find(`step-is-(\w+)" id="step-` + step + `"`)
}

func (s shop) wantStage(step, want string) {
	s.t.Helper()
	if got := s.stage(step); got != want {
		s.t.Fatalf("the step %s is %s, want %s", step, got, want)
	}
}

func TestAnAccountIsChangedOnlyWithThePasswordAndTheTeamIsTold(t *testing.T) {
	s := newShopWithout(t, "BANK", "BANK_ACCOUNT")
	const page = "/console/settings/bank"
	password, partner := s.settings().AdminPassword, s.hire("Tú", staff.Owner)
	partner.post(page, "BANK", "ACB", "BANK_ACCOUNT", "666").is(http.StatusUnauthorized).shows("needs the owner's password", `name="password"`)
	s.then(s.post(page, "BANK", "MBBank", "BANK_ACCOUNT", standin.ShopAccount)).shows("Saved")
	order := s.NewOrder(t, `{"reference":"out","amount":50000}`)

	s.post(page, "BANK_ACCOUNT", "666", "password", "").is(http.StatusUnauthorized).shows("needs the owner's password", `value="666"`)
	partner.post(page, "BANK_ACCOUNT", "666", "password", "a guess").is(http.StatusUnauthorized).shows("not the password").hides("a guess")
	partner.post(page, "BANK_ACCOUNT", "6/6", "password", password).is(http.StatusBadRequest).shows("“Account number” cannot be used").hides(password)
	if s.settings().BankAccount != standin.ShopAccount {
		t.Fatalf("the account is %s", s.settings().BankAccount)
	}

	partner.then(partner.post(page, "BANK", "ACB", "BANK_ACCOUNT", "777", "password", password)).shows("old one is kept", "MBBank:"+standin.ShopAccount)
	change := "Account number: " + standin.ShopAccount + " → 777"
	s.get("/console/settings/history").shows(change, "Tú")
	if told := s.Telegram.Transcript(); !strings.Contains(told, change) || !strings.Contains(told, "By: Tú") {
		t.Errorf("the team was told: %s", told)
	}
	s.Pay(t, standin.Payment{ID: 1, Amount: 50_000, Memo: order.Code})
	pgtest.Eventually(t, "the QR code that was out pays its order", func() bool { return s.Order(t, order.Code).Paid == 50_000 })
	s.wantStage("bank", "waiting")
}

func TestTwoPagesSavedAtOnceLoseNothing(t *testing.T) {
	s := newShopWithout(t)
	const page = "/console/settings/shop"
	s.then(s.post(page, "SHOP_NAME", "Before", "DATABASE_PLAN", "neon-free"))
	_, other := s.elsewhere()
	other.login(s.settings().AdminPassword)
	var saving sync.WaitGroup
	for b, edit := range map[*browser][2]string{s.browser: {"SHOP_NAME", "After"}, other: {"DATABASE_PLAN", "paid"}} {
		saving.Go(func() {
			b.post(page, "SHOP_NAME", "Before", "was.SHOP_NAME", "Before", "DATABASE_PLAN", "neon-free", "was.DATABASE_PLAN", "neon-free", edit[0], edit[1])
		})
	}
	saving.Wait()
	pgtest.Eventually(t, "both are in force", func() bool { return s.settings().ShopName == "After" && s.settings().DatabasePlan == "paid" })
}

func TestAKeyIsShownOnceAndWhatTheEnvironmentGivesIsLocked(t *testing.T) {
	s := newShopWithout(t, "API_KEY")
	s.wantStage("api", "todo")
	key := s.get("/console/setup/api").field("fresh.API_KEY")
	for range 2 { // a second tap
		s.post("/console/setup/api", "make.API_KEY", "", "fresh.API_KEY", key).is(http.StatusOK).shows(key)
	}
	s.wantStage("api", "begun")
	s.Settings["TINGTING_API_KEY"] = key
	s.NewOrder(t, `{"reference":"a","amount":1000}`)
	pgtest.Eventually(t, "the step is green", func() bool { return s.stage("api") == "proven" })

	secrets := s.settings().Secrets()
	pages := []string{"/console/settings/history", "/console/settings/checks"}
	for _, page := range s.settings().Pages() {
		pages = append(pages, "/console/settings/"+page)
	}
	for _, route := range s.app.Console.Patterns() {
		if path, ok := strings.CutPrefix(route, "GET /console/setup"); ok {
			pages = append(pages, "/console/setup"+path)
		}
	}
	for _, path := range pages {
		s.get(path).hides(secrets...)
	}
	s.get("/console/settings/sepay").shows("Locked").hides(`name="SEPAY_API_KEY"`, `name="SEPAY_HMAC_SECRET"`)
	s.post("/console/settings/sepay", "SEPAY_API_KEY", "another-long-key", "password", s.settings().AdminPassword).is(http.StatusBadRequest).shows("is locked")

	s.then(s.post("/console/settings/keys", "remove.API_KEY", "on", "password", s.settings().AdminPassword))
	if status := s.Call(t, http.MethodGet, "/v1/orders", "").Status; status != http.StatusNotFound || strings.Contains(s.Log.String()+s.Telegram.Transcript(), key) {
		t.Errorf("a removed key gets HTTP %d, or was logged or told", status)
	}
}

func TestAGatewayIsGreenOnlyForACallWithItsPresentKey(t *testing.T) {
	s := newShopWithout(t, "SEPAY_API_KEY", "CASSO_SECURE_TOKEN", "CASSO_HMAC_SECRET", "PAYOS_CHECKSUM_KEY", "BANK", "BANK_ACCOUNT")
	const step = "/console/setup/gateway"
	s.post("/console/setup/bank", "BANK", "VietinBank", "BANK_ACCOUNT", standin.ShopAccount)
	s.post(step, "gateway", "casso", "CASSO_HMAC_SECRET", " ").is(http.StatusBadRequest).shows("Paste the key")
	awaiting := s.post(step, "gateway", "payos", "PAYOS_CHECKSUM_KEY", s.PayOS.ChecksumKey).leadsTo(step)
	s.wantStage("gateway", "begun")
	_, err := s.PayOS.Ping().Deliver(t.Context(), s.URL+"/webhooks/payos")
	must(t, err)
	s.get(awaiting).leadsTo("/console/setup/next")
	s.wantStage("payment", "todo")

	s.post(step, "gateway", "payos", "PAYOS_CHECKSUM_KEY", "a mistyped key", "password", s.settings().AdminPassword)
	_, err = s.PayOS.Ping().Deliver(t.Context(), s.URL+"/webhooks/payos")
	must(t, err)
	s.wantStage("gateway", "begun")

	s.post(step, "gateway", "sepay", "make.SEPAY_API_KEY", "", "fresh.SEPAY_API_KEY", s.SePay.APIKey).shows(s.SePay.APIKey)
	s.Pay(t, standin.Payment{ID: 1, Amount: 10_000})
	for _, name := range []string{"gateway", "bank", "payment"} {
		s.wantStage(name, "proven")
	}
	if s.app.Latest().Ledger.Payee().MemoPrefix != "SEVQR" {
		t.Error("SePay would never see a transfer to VietinBank")
	}

	s.post("/console/setup/recovery", "recovery_key", s.settings().AdminPassword).is(http.StatusBadRequest).shows("not the shop's recovery key")
	s.get("/console").shows("Getting started")
	s.hire("Lan", staff.Staff).get("/console").hides("Getting started")
	s.post("/console/setup/hide")
	s.get("/console").hides("Getting started")
}

func TestTheTeamsChatIsFoundAndChangedWithoutItsID(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	token := r.Settings["TINGTING_TELEGRAM_BOT_TOKEN"]
	maps.Copy(r.Settings, config.Values{"TINGTING_LANGUAGE": "en", "TINGTING_TELEGRAM_BOT_TOKEN": "", "TINGTING_TELEGRAM_CHAT_ID": ""})
	s := shop{Rig: r, app: r.Start(t), browser: newBrowser(t, r.URL)}
	s.login(s.settings().AdminPassword)
	const step, next, strangers = "/console/setup/telegram", "-1002", "-1003"

	s.post(step, "TELEGRAM_BOT_TOKEN", "7000000001:AWrongOneAWrongOneAWrongOne").is(http.StatusBadRequest).shows("does not take this token")
	s.Telegram.SetWebhook("https://n8n.invalid/hook")
	s.post(step, "TELEGRAM_BOT_TOKEN", token).is(http.StatusConflict).shows("Another program")
	s.Telegram.SetWebhook("")
	// Anybody can add a bot to a chat, so without the link's code it takes the owner's tap.
	chat := s.then(s.post(step, "TELEGRAM_BOT_TOKEN", token)).hides("data-send-at-once").field("chat")
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000})
	s.Settle(t)
	s.wantStage("telegram", "begun")
	s.post(step, "chat", chat)
	s.wantStage("telegram", "proven")

	code := s.get(step + "?choose=1").find(`startgroup=([\w-]+)`)
	for chat, text := range map[string]string{next: "/start@tingting_bot " + code, strangers: "/start@tingting_bot g" + code} {
		s.Telegram.Join(chat)
		_, err := s.Telegram.Deliver(t.Context(), s.Telegram.Typed(7, chat, 0, text))
		must(t, err)
	}
	s.get(step+"?choose=1").shows(`value="`+next, `name="password"`).hides(strangers, "data-send-at-once")
	s.then(s.post(step, "chat", next, "password", s.settings().AdminPassword))
	for _, m := range s.Telegram.Messages() {
		if strings.Contains(m.Text, " → "+next) && m.Chat == chat {
			s.Telegram.Kick(next)
			s.post(step).is(http.StatusBadRequest).shows("cannot post")
			s.get("/console/settings/checks").shows("Fault", "the bot cannot see it", step)
			return
		}
	}
	t.Errorf("the earlier chat was not told: %+v", s.Telegram.Messages())
}

func (b *browser) sendFile(path, field, name, content string) page {
	b.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(b.t, form.WriteField("csrf", b.csrf))
	file, err := form.CreateFormFile(field, name)
	must(b.t, err)
	_, err = file.Write([]byte(content))
	must(b.t, err)
	must(b.t, form.Close())
	response, err := b.client.Post(b.site+path, form.FormDataContentType(), &body)
	must(b.t, err)
	defer response.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	must(b.t, err)
	return page{b.t, response.StatusCode, response.Header, body.String()}
}

func TestFilesFromAPhoneConnectSheetsAndVerifyZalosDomain(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.AddSheets().Create(strings.Repeat("a", 44), "Sheet1")
	key := r.Settings["TINGTING_GOOGLE_KEY"]
	maps.Copy(r.Settings, config.Values{"TINGTING_LANGUAGE": "en", "TINGTING_GOOGLE_KEY": ""})
	s := shop{Rig: r, app: r.Start(t), browser: newBrowser(t, r.URL)}
	s.login(s.settings().AdminPassword)

	const step, link = "/console/setup/sheets", "https://docs.google.com/spreadsheets/d/"
	s.sendFile(step, "file.GOOGLE_KEY", "photo.jpg", "\xff\xd8\xff").is(http.StatusBadRequest).shows("Google's JSON key")
	s.then(s.sendFile(step, "file.GOOGLE_KEY", "key.json", "\ufeff"+key+"\r\n")).shows(standin.SheetsAccount).hides("PRIVATE KEY")
	s.post(step, "sheet_link", link+strings.Repeat("b", 44)).is(http.StatusBadRequest).shows("does not open")
	s.wantStage("sheets", "begun")
	s.then(s.post(step, "sheet_link", link+strings.Repeat("a", 44)+"/edit?usp=sharing"))
	s.wantStage("sheets", "proven")

	s.then(s.sendFile("/console/setup/zalo", "zalo_verifier", "zalo_verifierAb1 (1).html", "<html>\r\n<p>proof</p>"))
	s.get("/zalo_verifierAb1.html").shows("<p>proof</p>")
}

func TestSavingASettingOfWooCommerceSetsItsWebhooksUp(t *testing.T) {
	s := newShopWithEveryPage(t)
	s.wantStage("woo", "begun")
	s.then(s.post("/console/settings/woo", "WOO_KEYS_IN", "query")).shows("Saved. It is in force")
	s.wantStage("woo", "proven")
}

// homeNetwork is a resolver for which every host is this machine.
type homeNetwork struct{}

func (homeNetwork) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

// servedWith returns a shop that only answers requests.
func servedWith(t *testing.T, host app.Host) shop {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	server := httptest.NewUnstartedServer(nil)
	r.URL = "http://" + server.Listener.Addr().String()
	maps.Copy(r.Settings, config.Values{"TINGTING_LANGUAGE": "en", "TINGTING_PUBLIC_URL": r.URL})
	s := shop{Rig: r, app: r.App(t, host), browser: newBrowser(t, r.URL)}
	server.Config.Handler = s.app.Handler()
	server.Start()
	t.Cleanup(server.Close)
	s.login(s.settings().AdminPassword)
	return s
}

func TestASavedAddressIsNotCalledInAPrivateNetworkAndLeavesItsKeysBehind(t *testing.T) {
	s := servedWith(t, app.Host{Resolver: homeNetwork{}})
	const step = "/console/setup/woo"
	s.post(step, "WOO_URL", "http://shop.invalid", "WOO_KEY", "ck_first_key", "WOO_SECRET", "cs_first_secret").is(http.StatusBadRequest).shows("starts with https://")
	s.then(s.post(step, "WOO_URL", "shop.invalid:9/", "WOO_KEY", "ck_first_key", "WOO_SECRET", "cs_first_secret")).shows("could not be connected")
	s.wantStage("woo", "begun")
	s.get("/console/settings/checks").shows("must lead to a public IP")
	s.post(step, "WOO_URL", "thief.invalid", "WOO_KEY", "", "password", s.settings().AdminPassword).is(http.StatusBadRequest).shows("must be given again")

	page := s.post("/console/settings", "family", "endpoint", "member", "Kế toán").leadsTo("/console/settings/endpoint-ke_toan")
	s.then(s.post(page, "ENDPOINT_KE_TOAN_URL", "https://books.invalid:9/hush-hush")).hides("hush-hush")
	s.get("/console/settings").shows("Endpoint: ke_toan")
}

func TestUnreadSettingsAreAnAlertAndNotAnEmptyShop(t *testing.T) {
	store := blob.Folder{Dir: t.TempDir()}
	must(t, store.Put(t.Context(), saved.Name, []byte("v1.00000000.AAAA")))
	s := servedWith(t, app.Host{Store: store})
	s.get("/console").shows("cannot read its saved settings").hides("Getting started")
	s.get("/console/settings/checks").shows("TINGTING_OLD_ENCRYPTION_KEY")
	s.send(http.MethodPost, "/console/settings/shop", url.Values{"csrf": {s.csrf}, "SHOP_NAME": {"A"}}).is(http.StatusServiceUnavailable)
}
