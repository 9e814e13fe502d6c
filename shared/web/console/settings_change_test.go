package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
)

func TestAnOldPageMixesNothingWithALaterSave(t *testing.T) {
	s := newShopWithout(t, "BANK", "BANK_ACCOUNT", "API_KEY", "ZALO_READ_KEY")
	password := s.settings().AdminPassword
	for _, page := range []string{"/console/settings/bank", "/console/setup/bank"} {
		s.post(page, "BANK", "Vietcombank", "BANK_ACCOUNT", "0011223344", "password", password)
		old := s.get(page).field("revision")
		for range 2 { // a second tap
			s.then(s.post(page, "revision", old, "BANK", "ACB", "BANK_ACCOUNT", "777888", "password", password)).hides("NOT saved")
		}
		for field, value := range map[string]string{"BANK_ACCOUNT": "0011223355", "BANK_HOLDER": "LAN"} {
			form := []string{"revision", old, "BANK", "Vietcombank", "was.BANK", "Vietcombank", field, value, "password"}
			if again := s.post(page, append(form, "")...).is(http.StatusSeeOther); s.then(again).shows("NOT saved", `value="777888"`).field("revision") == old {
				t.Error("the page is still the old one")
			}
			s.then(s.post(page, append(form, password)...)).shows("NOT saved")
		}
		if now := s.settings(); now.Bank != "ACB" || now.BankAccount != "777888" || now.BankHolder != "" {
			t.Fatalf("the shop is %s %s %s", now.Bank, now.BankAccount, now.BankHolder)
		}
	}

	old := s.get("/console/settings/shop").field("revision")
	for _, save := range [][3]string{
		{"shop", "SHOP_NAME", "Lan"}, {"shop", "DATABASE_PLAN", "paid"}, {"bank", "BANK_HOLDER", "LAN"},
		{"keys", "API_KEY", "the-first-long-key"}, {"keys", "ZALO_READ_KEY", "another-long-key"},
	} {
		s.then(s.post("/console/settings/"+save[0], "revision", old, save[1], save[2], "password", password)).shows("Saved. It is in force")
	}
	// A form that is refused comes back with what was typed, and so is as old as it was.
	if s.post("/console/settings/bank", "revision", old, "BANK", "ACB", "password", "a guess").field("revision") != old {
		t.Error("a wrong password made the page new")
	}
}

func TestAReplacedKeyWorksOnUnlessItHasLeaked(t *testing.T) {
	s := newShopWithout(t, "API_KEY")
	password := s.settings().AdminPassword
	replace := func(page string, status int, more ...string) string {
		t.Helper()
		form := s.get(page)
		key := form.field("fresh.API_KEY")
		s.post(page, append(more, "revision", form.field("revision"), "make.API_KEY", "", "fresh.API_KEY", key, "password", password)...).is(status)
		return key
	}
	want := func(status int, keys ...string) {
		t.Helper()
		for _, key := range keys {
			if s.Settings["TINGTING_API_KEY"] = key; s.Call(t, http.MethodGet, "/v1/orders", "").Status != status {
				t.Errorf("a key does not get HTTP %d", status)
			}
		}
	}
	const step, keys = "/console/setup/api", "/console/settings/keys"
	first, second := replace(step, http.StatusOK), replace(keys, http.StatusOK)
	replace(step, http.StatusBadRequest)
	want(http.StatusOK, first, second)

	s.get(step).shows(`name="end" value="API_KEY"`)
	s.get(keys).shows(`name="end" value="API_KEY"`)
	third := replace(step, http.StatusOK, "end", "API_KEY")
	want(http.StatusOK, first, third)
	s.post(keys, "remove.OLD_API_KEY", "on", "password", password)
	want(http.StatusUnauthorized, first, second)
}

func TestAGatewaysOldKeyTakesPaymentsAndProvesNothing(t *testing.T) {
	s := newShopWithout(t, "SEPAY_API_KEY", "SEPAY_HMAC_SECRET", "CASSO_SECURE_TOKEN", "CASSO_HMAC_SECRET", "PAYOS_CHECKSUM_KEY")
	password := s.settings().AdminPassword
	for _, c := range []struct {
		gateway, field string
		call           func(key string) standin.Webhook
	}{
		{"sepay", "SEPAY_API_KEY", func(key string) standin.Webhook { return (&standin.SePay{APIKey: key}).Ping() }},
		{"sepay", "SEPAY_HMAC_SECRET", func(key string) standin.Webhook { return (&standin.SePay{HMACSecret: key}).Ping() }},
		{"casso", "CASSO_SECURE_TOKEN", func(key string) standin.Webhook {
			return (&standin.Casso{SecureToken: key}).WebhookV1(standin.Payment{ID: 1, Amount: 1000})
		}},
		{"casso", "CASSO_HMAC_SECRET", func(key string) standin.Webhook { return (&standin.Casso{HMACSecret: key}).Ping() }},
		{"payos", "PAYOS_CHECKSUM_KEY", func(key string) standin.Webhook { return (&standin.PayOS{ChecksumKey: key}).Ping() }},
	} {
		const first, second, third = "the-first-long-key", "the-second-long-key", "the-third-long-key"
		page := "/console/settings/" + c.gateway
		save := func(field, value string) { s.post(page, field, value, "password", password).is(http.StatusSeeOther) }
		call := func(key string, accepted bool, stage string) {
			t.Helper()
			if answer, err := c.call(key).Deliver(t.Context(), s.URL+"/webhooks/"+c.gateway); err != nil || answer.Accepted() != accepted {
				t.Fatalf("%s, %s: %v, %v", c.field, key, answer, err)
			}
			s.wantStage("gateway", stage)
		}
		save(c.field, first)
		s.get(page).hides("OLD_")
		save(c.field, second)
		call(first, true, "begun")
		call("", false, "begun")
		s.get("/console/setup/gateway").shows("still works")
		save("remove.OLD_"+c.field, "on")
		call(first, false, "begun")

		save(c.field, third)
		call(third, true, "proven")
		save("remove.OLD_"+c.field, "on")
		call(second, false, "proven")
		save("remove."+c.field, "on")
	}
}

func TestVietinBankThroughSePayAlwaysHasItsWord(t *testing.T) {
	s := newShopWithout(t, "BANK", "BANK_ACCOUNT") // SePay's key is in the environment
	for i, c := range []struct{ bank, prefix, want string }{
		{"VietinBank", "", "SEVQR "},
		{"VietinBank", "Lan", "SEVQR LAN "},
		{"VietinBank", "sevqr tkp1", "SEVQR TKP1 "},
		{"VietinBank", "NHA MAY CO LAN", "SEVQR "},
		{"ACB", "", ""},
	} {
		s.post("/console/settings/bank", "BANK", c.bank, "BANK_ACCOUNT", "1000", "MEMO_PREFIX", c.prefix, "was.MEMO_PREFIX", "?",
			"OTHER_ACCOUNTS", "ICB:2000", "password", s.settings().AdminPassword)
		order := s.NewOrder(t, `{"reference":"r`+strings.Repeat("a", i)+`","amount":1000}`)
		if other := s.app.Latest().Ledger.Payees()[1]; !strings.Contains(order.QR, fmt.Sprintf("08%02d%s", len(c.want+order.Code), c.want+order.Code)) || other.MemoPrefix != "SEVQR" {
			t.Errorf("%v: the QR code is %q, and the other account %v", c, order.QR, other)
		}
	}
}

func TestTheLinkForAGatewaysListLeadsToThatKeyAlone(t *testing.T) {
	s := newShopWithout(t, "SEPAY_API_KEY", "SEPAY_HMAC_SECRET", "SEPAY_API_TOKEN")
	s.post("/console/settings/sepay", "SEPAY_API_KEY", s.SePay.APIKey)
	for _, page := range []string{"/console/setup/gateway", "/console/settings/checks"} {
		form := s.get(s.get(page).find(`href="(/console/settings/sepay[^"]*)"`)).shows(`name="SEPAY_API_TOKEN"`).hides(`name="SEPAY_API_KEY"`)
		s.post(form.find(`action="(/console/settings/[^"]*)"`), "SEPAY_API_TOKEN", "a token", "password", "a guess").hides(`name="SEPAY_API_KEY"`)
	}
}

func TestWhatTelegramRefusesIsNotSavedAndAChangeBackIsGreen(t *testing.T) {
	s := newShopWithout(t, "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID")
	const path, token, other = "/console/settings/telegram", "7000000002:TheRightOneTheRightOne", "-1002"
	save := func(field, value string) page {
		return s.post(path, field, value, "password", s.settings().AdminPassword)
	}
	s.Telegram.SetToken(token)
	save("TELEGRAM_BOT_TOKEN", token)
	save("TELEGRAM_CHAT_ID", standin.TeamChat)
	s.wantStage("telegram", "begun")
	// It is for an order, or an alert about it would prove the next chat.
	s.Pay(t, standin.Payment{ID: 1, Amount: 1000, Memo: s.NewOrder(t, `{"reference":"a","amount":1000}`).Code})
	pgtest.Eventually(t, "a notice proves the step", func() bool { return s.stage("telegram") == "proven" })

	save("TELEGRAM_BOT_TOKEN", "7000000002:AWrongOneAWrongOneAWrongOne").is(http.StatusBadRequest).shows("is refused by Telegram")
	save("TELEGRAM_CHAT_ID", other).is(http.StatusBadRequest).shows("not a chat that the bot is in")
	save("TELEGRAM_ALERT_CHAT_ID", other).is(http.StatusBadRequest).shows("not a chat that the bot is in")
	if now := s.settings(); now.TelegramBotToken != token || now.TelegramAlertChatID != standin.TeamChat {
		t.Fatal("what works was replaced")
	}

	s.Telegram.Join(other)
	s.then(save("TELEGRAM_CHAT_ID", other)).shows("Saved. It is in force")
	s.wantStage("telegram", "begun")
	s.Telegram.Kick(other)
	s.then(save("TELEGRAM_CHAT_ID", standin.TeamChat)).shows("Saved. It is in force")
	s.wantStage("telegram", "proven")

	const newBot = "7000000003:ANewBotANewBotANewBot"
	s.Telegram.SetToken(newBot)
	s.Telegram.Kick(standin.TeamChat)
	s.then(save("TELEGRAM_BOT_TOKEN", newBot)).shows("could not be connected")
	s.wantStage("telegram", "begun")
}
