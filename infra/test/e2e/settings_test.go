package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// without takes settings out of the rig's environment, and returns them.
func without(r *rig.Rig, names ...string) config.Values {
	taken := config.Values{}
	for _, name := range names {
		taken[name] = r.Settings[config.FullName(name)]
		delete(r.Settings, config.FullName(name))
	}
	return taken
}

func save(t *testing.T, a *app.App, values config.Values) saved.Result {
	t.Helper()
	result, err := a.SaveSettings(t.Context(), saved.Change{Values: values, By: saved.ByCommand, Proof: saved.Password})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func sepayAnswers(t *testing.T, r *rig.Rig, id int64) int {
	t.Helper()
	answer, err := r.SePay.Deliver(t.Context(), r.URL+"/webhooks/sepay", standin.Payment{ID: id, Amount: 1000 * id, Memo: "saved key"})
	if err != nil {
		t.Fatal(err)
	}
	return answer.Status
}

func TestTheCommandChangesARunningServerAndANewKeyReseals(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	was := without(r, "SEPAY_API_KEY", "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID")
	server := r.Serve(t)
	var saving sync.WaitGroup
	for _, pairs := range [][]string{
		{"sepay_api_key", "-"},
		{"TINGTING_TELEGRAM_BOT_TOKEN", was["TELEGRAM_BOT_TOKEN"], "TELEGRAM_CHAT_ID", was["TELEGRAM_CHAT_ID"]},
		{"SHOP_NAME=Tiệm may"},
	} {
		saving.Go(func() {
			if out, code := r.Run(t, was["SEPAY_API_KEY"]+"\n", append([]string{"settings", "set"}, pairs...)...); code != 0 {
				t.Error(out)
			}
		})
	}
	saving.Wait()
	id := int64(0)
	pgtest.Eventually(t, "a payment is announced", func() bool {
		id++
		return sepayAnswers(t, r, id) == http.StatusOK && strings.Contains(r.Telegram.Transcript(), "saved key")
	})
	for want, args := range map[string][]string{
		"BANK is locked":               {"set", "BANK", "ACB"},
		"TELEGRAM_CHAT_ID cannot be u": {"set", "TELEGRAM_CHAT_ID", "https://t.me/x", "SHOP_NAME", "Not saved"},
		"with a VALUE":                 {"set", "SHOP_NAME"},
		"is not a setting":             {"unset", "SHOPNAME"},
	} {
		if out, code := r.Run(t, "", append([]string{"settings"}, args...)...); code != 1 || !strings.Contains(out, want) {
			t.Errorf("%v: %s", args, out)
		}
	}

	server.Signal(syscall.SIGTERM)
	r.Settings["TINGTING_OLD_ENCRYPTION_KEY"], r.Settings["TINGTING_ENCRYPTION_KEY"] = r.Settings["TINGTING_ENCRYPTION_KEY"], seal.NewKey().Base64()
	r.Serve(t)
	without(r, "OLD_ENCRYPTION_KEY")
	shown := r.MustRun(t, "", "settings", "list") + r.MustRun(t, "", "settings", "history")
	if !strings.Contains(shown, "Tiệm may") || strings.Contains(shown+r.Log.String(), was["SEPAY_API_KEY"]) || strings.Contains(shown, r.Settings["TINGTING_API_KEY"]) {
		t.Errorf("it shows:\n%s", shown)
	}
}

func TestACorrectedTokenSendsWhatWasHeldAndTheEarlierChatIsTold(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	right := without(r, "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID")
	a := r.Start(t)
	save(t, a, right)
	right["TELEGRAM_BOT_TOKEN"] = "7000000001:TheNextOneTheNextOne"
	r.Telegram.SetToken(right["TELEGRAM_BOT_TOKEN"])
	r.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: "held a while"})
	pgtest.Eventually(t, "the lane is held", func() bool { return r.PG.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE problem <> ''`) == 1 })
	r.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now() + interval '1 hour' WHERE problem <> ''`)
	if alerts, err := a.Latest().Alerts.List(t.Context()); err != nil || !strings.Contains(fmt.Sprint(alerts), "ask @BotFather") {
		t.Errorf("the alerts are %v, %v", alerts, err)
	}
	// An instance that does not drain sees the correction while the lane is still held.
	other := r.App(t, app.Host{})
	if result := save(t, other, right); result.Unfinished != nil {
		t.Errorf("the correction is unfinished: %v", result.Unfinished)
	}
	if err := other.Latest().Alert(t.Context()); err != nil {
		t.Error(err)
	}
	pgtest.Eventually(t, "the notice arrives", func() bool { return strings.Contains(r.Telegram.Transcript(), "held a while") })
	if told := r.Telegram.Transcript(); strings.Contains(told, "refuses everything") || !strings.Contains(told, "token: replaced") {
		t.Errorf("the team was told: %s", told)
	}

	r.Telegram.Join("-1009")
	save(t, a, config.Values{"TELEGRAM_CHAT_ID": "-1009"})
	if all := r.Telegram.Messages(); all[len(all)-1].Chat != standin.TeamChat || !strings.Contains(all[len(all)-1].Text, standin.TeamChat+" → -1009") {
		t.Errorf("the team was told: %+v", all)
	}
}

// distant is a store that counts as a bucket, and can be away.
type distant struct {
	blob.Store
	away  atomic.Bool
	looks atomic.Int64
}

func (d *distant) Read(ctx context.Context, name string) ([]byte, string, error) {
	if name == saved.Name {
		d.looks.Add(1)
	}
	if d.away.Load() {
		return nil, "", errors.New("the bucket is away")
	}
	return d.Store.Read(ctx, name)
}

func TestWithoutTheFileARouteAnswers503UnlessItsKeysAreInTheEnvironment(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	store := &distant{Store: blob.Folder{Dir: r.Dir}}
	instance := func() *app.App {
		a := r.App(t, app.Host{Store: store})
		server := httptest.NewServer(a.Handler())
		t.Cleanup(server.Close)
		r.URL = server.URL
		return a
	}
	keys := without(r, "SEPAY_API_KEY", "ZALO_READ_KEY")
	save(t, instance(), keys)
	before := store.looks.Load()
	warm := instance()
	for id := range int64(5) {
		if status := sepayAnswers(t, r, id+1); status != http.StatusOK || store.looks.Load() != before+1 {
			t.Fatalf("HTTP %d, after %d looks", status, store.looks.Load()-before)
		}
	}

	// A receipt makes the warm instance look again: first in vain, and then with success.
	warmURL, receipt := r.URL, save(t, instance(), config.Values{"SHOP_NAME": "Tiệm may"}).Receipt
	show := func(receipt string) {
		request := httptest.NewRequest(http.MethodGet, "/healthz", nil)
		request.AddCookie(&http.Cookie{Name: saved.ReceiptCookie, Value: receipt})
		warm.Handler().ServeHTTP(httptest.NewRecorder(), request)
	}
	if show(receipt + "x"); warm.Latest().Settings.ShopName != "" {
		t.Error("a stranger can make an instance look")
	}
	store.away.Store(true)
	r.URL = warmURL
	if show(receipt); sepayAnswers(t, r, 6) != http.StatusOK {
		t.Error("the last settings were not kept")
	}

	cold := instance()
	if _, err := cold.Drain(t.Context()); err == nil || sepayAnswers(t, r, 7) != http.StatusServiceUnavailable {
		t.Errorf("a cold instance took the payment, or drained: %v", err)
	}
	if answer, err := r.Casso.WebhookV2(standin.Payment{ID: 8, Amount: 8}).Deliver(t.Context(), r.URL+"/webhooks/casso"); err != nil || !answer.Accepted() {
		t.Errorf("Casso got %+v, %v", answer, err)
	}
	for path, want := range map[string]int{"/v1/orders": 200, "/v1/orders/NONE": 404, "/console/login": 200, "/v1/zalo/1/token": 503, "/webhooks/woocommerce": 503} {
		if got := r.Call(t, http.MethodGet, path, "").Status; got != want {
			t.Errorf("%s answers %d, want %d", path, got, want)
		}
	}
	store.away.Store(false)
	if show(receipt); warm.Latest().Settings.ShopName == "" {
		t.Error("whoever saved does not see it")
	}
}

func TestASavedValueThatAPartRefusesStopsNothingElse(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	key := without(r, "SEPAY_API_KEY", "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID", "FORWARD_URL", "FORWARD_SECRET")["SEPAY_API_KEY"]
	file, _ := r.App(t, app.Host{}).SettingsFile()
	_, _, err := file.Update(t.Context(), saved.ByCommand, func(config.Values) (config.Values, error) {
		return config.Values{
			"TINGTING_SEPAY_API_KEY": key, "TINGTING_TELEGRAM_BOT_TOKEN": "no token at all", "TINGTING_TELEGRAM_CHAT_ID": "no chat",
			"TINGTING_FORWARD_URL": "https://shop.invalid", "TINGTING_FORWARD_SECRET": "whsec_not base64", "TINGTING_LANGUAGE": "fr",
		}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	a := r.Start(t)
	r.Pay(t, standin.Payment{ID: 1, Amount: 1000})
	r.Settle(t)
	if aside := a.Latest().Settings.SetAside; len(aside) != 5 || r.Call(t, http.MethodGet, "/console/login", "").Status != http.StatusOK {
		t.Errorf("set aside: %v", aside)
	}
	save(t, a, config.Values{"SHOP_NAME": "Still saved"})
}

func TestMoneyThatWaitedForAMistypedAccountPaysItsOrderOnceThatIsCorrected(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	right := without(r, "BANK", "BANK_ACCOUNT")
	a := r.Start(t)
	save(t, a, config.Values{"BANK": right["BANK"], "BANK_ACCOUNT": "999"})
	order := r.NewOrder(t, `{"reference":"a","amount":50000}`)
	r.Pay(t, standin.Payment{ID: 1, Amount: 50_000, Memo: order.Code})
	pgtest.Eventually(t, "it waits", func() bool {
		return r.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE status = 'review'`) == 1
	})
	save(t, a, right)
	pgtest.Eventually(t, "the order is paid", func() bool { return r.Order(t, order.Code).Paid == 50_000 })
}

func TestACorrectedAppSecretRenewsTheTokenThatWasHeld(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Zalo.AddOA(zaloOA, "Tiệm may")
	if _, err := r.App(t, app.Host{}).Tokens.Import(t.Context(), zaloOA, r.Zalo.Mint(zaloOA).Refresh); err != nil {
		t.Fatal(err)
	}
	right := without(r, "ZALO_APP_ID", "ZALO_APP_SECRET")
	a := r.App(t, app.Host{})
	save(t, a, config.Values{"ZALO_APP_ID": right["ZALO_APP_ID"], "ZALO_APP_SECRET": "a mistyped secret", "REFRESH_EVERY": "1ms"})
	state := func() string { return r.PG.Strings(t, `SELECT state::text FROM tingting.zalo_oa_token`)[0] }
	if err := a.Latest().Refresh(t.Context()); state() != "held" {
		t.Fatalf("the chain is %s: %v", state(), err)
	}
	if result := save(t, a, right); state() != "active" || r.Zalo.Counts().Reuses != 0 {
		t.Errorf("the chain is %s: %v", state(), result.Unfinished)
	}
}
