package browser_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/config"
)

// emptyShop has only what `tingting setup` gives it. It returns the settings that were left out.
func emptyShop(t *testing.T) (*rig.Rig, config.Values) {
	r := rig.New(t, pgtest.New(t))
	r.AddSheets()
	all := maps.Clone(r.Settings)
	maps.DeleteFunc(r.Settings, func(name, _ string) bool {
		setting, _ := config.Describe(name)
		return setting.Group != ""
	})
	return r, all
}

// owner counts what a person does in the console.
type owner struct {
	tab
	acts int
}

func (o *owner) paste(selector, text string) {
	o.t.Helper()
	o.acts++
	o.settle()
	o.fill(selector, text)
}

func (o *owner) press(selector string) {
	o.t.Helper()
	o.acts++
	o.follow(selector)
}

// take counts a tap on something that is then used in another app, and returns its attribute.
func (o *owner) take(selector, attribute string) string {
	o.t.Helper()
	o.acts++
	o.await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	return eval[string](o.tab, fmt.Sprintf("document.querySelector(%q).getAttribute(%q)", selector, attribute))
}

func (o *owner) isAt(path string) { o.await(fmt.Sprintf("location.pathname === %q", path)) }

// holdUpdates puts the stand-in's getUpdates in the test's hands: it gives only the update that is stored.
func holdUpdates(t *testing.T, r *rig.Rig) *atomic.Pointer[standin.TelegramUpdate] {
	var held atomic.Pointer[standin.TelegramUpdate]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, "/getUpdates") || r.Telegram.Webhook().URL != "" {
			r.Telegram.ServeHTTP(w, request)
			return
		}
		fmt.Fprintf(w, `{"ok":true,"result":[%s]}`, json.RawMessage(*cmp.Or(held.Load(), &standin.TelegramUpdate{})))
	}))
	t.Cleanup(server.Close)
	r.Settings["TINGTING_TELEGRAM_URL"] = server.URL
	return &held
}

func TestAnEmptyShopGetsItsFirstNoticeInTenTapsAndPastes(t *testing.T) {
	r, services := emptyShop(t)
	updates := holdUpdates(t, r)
	a := r.Start(t)
	o := &owner{tab: newTab(t)}
	o.open(r.URL + "/console")
	o.login(a.Settings.AdminPassword)
	o.inspect("setup-today-empty")

	o.press("#begin")
	o.inspect("setup-bank")
	o.paste("[name=BANK]", "MB")
	o.paste("[name=BANK_ACCOUNT]", standin.ShopAccount)
	o.press("main button.primary")

	o.inspect("setup-gateway")
	o.press("#sepay")
	address := o.take("#url [data-copy]", "data-copy")
	r.SePay.APIKey = o.take("#key [data-copy]", "data-copy")
	o.inspect("setup-gateway-key")
	if answer, err := r.SePay.Ping().Deliver(t.Context(), address); err != nil || !answer.Accepted() {
		t.Fatalf("SePay's test got %+v, %v", answer, err)
	}

	o.isAt("/console/setup/telegram")
	o.inspect("setup-telegram")
	o.paste("[name=TELEGRAM_BOT_TOKEN]", "Use this token to access the HTTP API: "+services["TINGTING_TELEGRAM_BOT_TOKEN"]+" Keep your token secure")
	o.press("#save-token")
	o.inspect("setup-telegram-group")
	link, err := url.Parse(o.take("#add-bot", "href"))
	must(t, err)
	if code := link.Query().Get("startgroup"); !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(code) {
		t.Fatalf("Telegram would drop the code %q", code)
	}
	updates.Store(new(r.Telegram.Typed(7, standin.TeamChat, 0, "/start@tingting_bot "+link.Query().Get("startgroup"))))

	o.isAt("/console/setup/payment")
	o.inspect("setup-payment")
	r.Pay(t, standin.Payment{ID: 1, Amount: 10_000, Memo: "chuyen thu"})
	pgtest.Eventually(t, "the team has its first notice", func() bool { return strings.Contains(r.Telegram.Transcript(), "chuyen thu") })
	if o.acts > 10 || r.Telegram.Webhook().URL != r.URL+"/webhooks/telegram" {
		t.Errorf("it took %d taps and pastes, and the bot's webhook is %+v", o.acts, r.Telegram.Webhook())
	}
	o.sees("Tiền đã về")

	o.open(r.URL + "/console")
	o.sees("xong 4/5")
	o.inspect("setup-today-nearly")
	o.follow("#step-recovery")
	o.inspect("setup-recovery")
	o.fill("[name=recovery_key]", a.Settings.EncryptionKey)
	o.follow("main button.primary")
	o.sees("Shop đã sẵn sàng")
	o.inspect("setup-ready")
	o.open(r.URL + "/console")
	o.await("!document.querySelector('#checklist')")

	o.open(r.URL + "/console/setup/gateway")
	o.fill("[name=password]", a.Settings.AdminPassword)
	o.follow("#sepay")
	r.Pay(t, standin.Payment{ID: 2, Amount: 10_000, Memo: "with the key that SePay still has"})

	for _, path := range []string{
		"setup/gateway", "setup/telegram", "setup/zalo", "setup/sheets", "setup/woo", "setup/api",
		"settings", "settings/history", "settings/checks", "settings/shop", "settings/bank", "settings/sepay", "settings/zalo", "settings/sheets", "settings/endpoint-crm",
	} {
		o.open(r.URL + "/console/" + path)
		o.inspect("ready-" + strings.ReplaceAll(path, "/", "-"))
	}
}

func TestAShopThatWantsOnlyItsZaloTokenIsAskedNothingAboutMoney(t *testing.T) {
	r, services := emptyShop(t)
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console")
	b.login(a.Settings.AdminPassword)
	inspect := func(name string) {
		t.Helper()
		b.inspect(name)
		if money := regexp.MustCompile(`(?i)tiền|ngân hàng|đơn|SePay|giao dịch`).FindString(b.text()); money != "" {
			t.Errorf("%s speaks of %q", name, money)
		}
	}
	b.follow("[name=purpose][value=zalo]")
	b.fill("[name=ZALO_APP_ID]", services["TINGTING_ZALO_APP_ID"])
	b.fill("[name=ZALO_APP_SECRET]", services["TINGTING_ZALO_APP_SECRET"])
	b.follow("#save-app")
	inspect("zalo-only-app")

	const oa = "2000000000000000002"
	r.Zalo.AddOA(oa, "Tiệm may")
	link, err := a.Latest().Tokens.ConsentLink()
	must(t, err)
	b.open(r.Zalo.Consent(link, oa))
	b.open(r.URL + "/console/setup/zalo")
	b.follow("#make-key")
	inspect("zalo-only-key")
	key := eval[string](b, "document.querySelector('[data-copy]').dataset.copy")
	if reply := r.CallWith(t, key, http.MethodGet, "/v1/zalo/"+oa+"/token", ""); !strings.Contains(string(reply.Body), r.Zalo.Live(oa).Access) {
		t.Errorf("the key reads %s", reply.Body)
	}

	b.open(r.URL + "/console")
	b.await("location.pathname === '/console/zalo'")
	b.sees("xong 1/2")
	inspect("zalo-only-home")
	for _, path := range []string{"more", "settings", "setup"} {
		b.open(r.URL + "/console/" + path)
		inspect("zalo-only-" + path)
	}
}
