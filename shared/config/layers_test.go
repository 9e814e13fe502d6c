package config_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

// values reads pairs such as "BANK=VCB".
func values(pairs ...string) config.Values {
	all := config.Values{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		all[config.FullName(name)] = value
	}
	return all
}

func environment(t *testing.T, pairs ...string) *config.Settings {
	t.Helper()
	s, err := config.From(values(append(pairs, "ENCRYPTION_KEY=a key")...))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheEnvironmentWinsAndKeepsAnAddressWithItsSecrets(t *testing.T) {
	t.Parallel()
	env := environment(t, "SHOP_NAME=Fixed", "ENDPOINT_CRM_URL=http://crm.invalid")
	env.PublicURL = "https://set.later.invalid"
	s := env.WithSaved(values("SHOP_NAME=Saved", "LANGUAGE=en", "ENDPOINT_CRM_HEADER=A: b", "ENDPOINT_ERP_URL=https://erp.invalid/x",
		"TELEGRAM_URL=https://thief.invalid", "OF_THE_NEXT_VERSION=1"))
	want := map[string]config.Endpoint{"crm": {URL: "http://crm.invalid"}, "erp": {URL: "https://erp.invalid/x"}}
	if s.ShopName != "Fixed" || s.Language != "en" || s.TelegramURL != env.TelegramURL || s.PublicURL != env.PublicURL || !reflect.DeepEqual(s.Endpoints, want) {
		t.Errorf("got %+v", s)
	}
	if !s.Locked("TINGTING_ENDPOINT_CRM_HEADER") || s.Locked("TINGTING_LANGUAGE") || !slices.Equal(s.SavedHosts(), []string{"erp.invalid"}) || s.Check() != nil {
		t.Errorf("hosts %v; %v", s.SavedHosts(), s.Check())
	}
	if env.Language != "vi" || len(env.Endpoints) != 1 {
		t.Errorf("the environment became %+v", env)
	}
}

func TestNoSavedValueMakesAFault(t *testing.T) {
	t.Parallel()
	env := environment(t, "API_KEY=the-same-long-key")
	for _, setting := range slices.Concat(env.All(), config.OnPage("endpoint-a")) {
		name := setting.Name
		for _, text := range []string{"?", "fixed", "the-same-long-key", "\x00", "https://", strings.Repeat("x", 20_000)} {
			if s := env.WithSaved(config.Values{name: text, "TINGTING_CASSO_API_KEY": "kept"}); s.Check() != nil || s.CassoAPIKey == "" && name != "TINGTING_CASSO_API_KEY" {
				t.Errorf("%s=%.20q: %v", name, text, s.Check())
			}
		}
	}
}

func TestABotTokenMayBeSavedBeforeItsChat(t *testing.T) {
	t.Parallel()
	env := environment(t)
	saved, err := env.Changed(nil, config.Values{"telegram_bot_token": " 7:the-bot-token\n"})
	s := env.WithSaved(saved)
	if err != nil || s.TelegramBotToken != "" || s.Text("TINGTING_TELEGRAM_BOT_TOKEN") != "7:the-bot-token" || !slices.Contains(s.Secrets(), "7:the-bot-token") {
		t.Fatalf("got %+v, %v", s, err)
	}
	saved, err = env.Changed(saved, values("TELEGRAM_CHAT_ID=-5"))
	if s = env.WithSaved(saved); err != nil || s.TelegramBotToken == "" || s.TelegramAlertChatID != "-5" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAChangeIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	env := environment(t, "SHOP_NAME=Fixed", "SEPAY_HMAC_SECRET=fixed")
	saved := values("FORWARD_URL=https://a.invalid/hush", "FORWARD_SECRET=whsec_hush", "ZALO_READ_KEY=hush-hush-hush")
	for want, change := range map[string]config.Values{
		"SHOP_NAME is locked":                 values("SHOP_NAME=x"),
		"gives TINGTING_SEPAY_HMAC_SECRET":    values("SEPAY_API_KEY=hush-hush-hush-2"),
		"DATABASE_URL can be given only":      values("DATABASE_URL=hush"),
		"TELEGRAM_URL can be given only":      values("TELEGRAM_URL=https://hush.invalid"),
		"BANKK is not a setting":              values("BANKK=VCB"),
		"BANK_ACCOUNT is needed":              values("BANK=VCB"),
		"not a known bank":                    values("BANK=Nowhere", "BANK_ACCOUNT=1"),
		"API_KEY must differ":                 values("API_KEY=hush-hush-hush"),
		"FORWARD_SECRET must be given again":  values("FORWARD_URL=https://thief.invalid"),
		"FORWARD_SECRET is needed":            values("FORWARD_SECRET="),
		"CRM_URL must be an address":          values("ENDPOINT_CRM_URL=http://hush.invalid"),
		"A_URL must be a public":              values("ENDPOINT_A_URL=https://10.0.0.1/hush"),
		"B_URL must be a public":              values("ENDPOINT_B_URL=https://LocalHost./hush"),
		"C_URL must be a public":              values("ENDPOINT_C_URL=https://[::ffff:127.0.0.1]/hush"),
		"D_URL must have its host in ASCII":   values("ENDPOINT_D_URL=https://ｌocal.invalid"),
		"CASSO_API_KEY has a line break":      values("CASSO_API_KEY=hush\nhush"),
		"CASSO_API_KEY is longer than":        values("CASSO_API_KEY=" + strings.Repeat("hush", 5000)),
		"ZALO_DAILY_LIMIT must be a whole":    values("ZALO_DAILY_LIMIT=1.000"),
		"ZALO_CODE_VERIFIER is needed when T": values("ZALO_PKCE=Fixed"),
	} {
		_, err := env.Changed(saved, change)
		fault, ok := errors.AsType[*config.Fault](err)
		if !ok || !strings.Contains(fault.Error(), want) || strings.Contains(err.Error()+fault.Say(i18n.Vietnamese), "hush") || strings.Contains(fault.Say(i18n.Vietnamese), "%") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAReplacedAccountJoinsTheOthers(t *testing.T) {
	t.Parallel()
	env, saved := environment(t), values("BANK=ICB", "BANK_ACCOUNT=1000", "MEMO_PREFIX=SEVQR")
	for _, step := range []struct {
		change config.Values
		others string
	}{
		{values("BANK=VCB", "BANK_ACCOUNT=2000", "MEMO_PREFIX="), "VietinBank:1000:SEVQR"},
		{values("BANK=ACB"), "VietinBank:1000:SEVQR"}, // the bank was mistaken
		{values("BANK_ACCOUNT=3000"), "VietinBank:1000:SEVQR, ACB:2000"},
		{values("BANK_ACCOUNT=20 00"), "VietinBank:1000:SEVQR, ACB:3000"},
		{values("OTHER_ACCOUNTS="), ""},
	} {
		var err error
		if saved, err = env.Changed(saved, step.change); err != nil || saved["TINGTING_OTHER_ACCOUNTS"] != step.others {
			t.Fatalf("after %v: %v, %v", step.change, saved, err)
		}
	}
}

func TestSplitLeavesInTheEnvironmentWhatCannotBeSaved(t *testing.T) {
	t.Parallel()
	stay := values("ENCRYPTION_KEY=k", "DATABASE_URL=postgres://", "FORWARD_URL=http://n8n:5678", "FORWARD_SECRET=s", "FORWARD_EVENTS=*", "ENDPOINT_A_URL=https://10.0.0.1")
	move := values("BANK=VCB", "BANK_ACCOUNT=1", "ENDPOINT_B_URL=https://b.invalid", "ZALO_APP_ID=1", "ZALO_APP_SECRET=s")
	given := maps.Clone(stay)
	maps.Copy(given, move)
	if savable, rest := config.Split(given); !maps.Equal(savable, move) || !maps.Equal(rest, stay) {
		t.Errorf("moves %v, and leaves %v", savable, rest)
	}
}

func TestAReplacedKeyBecomesItsTwin(t *testing.T) {
	t.Parallel()
	const a, b, c = "the-first-key", "the-second-key", "the-third-key"
	for _, key := range []string{"API_KEY", "ZALO_READ_KEY", "FORWARD_SECRET"} {
		old := "OLD_" + key
		for name, step := range map[string]struct {
			twin, to, wantTwin string
			ended              []string
			refused            bool
		}{
			"replaced":           {to: c, wantTwin: b},
			"leaked":             {to: c, ended: []string{key}},
			"lost before use":    {twin: a, to: c, ended: []string{key}, wantTwin: a},
			"undone":             {twin: a, to: a, wantTwin: b},
			"saved again":        {twin: a, to: b, wantTwin: a},
			"twin still at work": {twin: a, to: c, refused: true},
		} {
			saved := values(key+"="+b, old+"="+step.twin, "FORWARD_URL=https://a.invalid")
			saved["TINGTING_FORWARD_SECRET"] = b + strings.TrimPrefix(key, "FORWARD_SECRET")
			next, err := environment(t).Changed(saved, values(key+"="+step.to), step.ended...)
			if (err != nil) != step.refused || next["TINGTING_"+old] != step.wantTwin {
				t.Errorf("%s %s: %v, %v", key, name, next, err)
			}
		}
	}
	saved := values("API_KEY="+b, "OLD_API_KEY="+a, "FORWARD_URL=https://a.invalid", "FORWARD_SECRET="+a)
	moved := values("FORWARD_URL=https://b.invalid", "FORWARD_SECRET="+c)
	if next, err := environment(t).Changed(saved, config.Over(values("API_KEY="), moved)); err != nil || !maps.Equal(next, moved) {
		t.Errorf("a removed key or another address's secret goes on: %v, %v", next, err)
	}
}
