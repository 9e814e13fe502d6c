package bot_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/tingting/doctor"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/bot"
	checks "github.com/tingting/tingting/shared/web/doctor"
)

// idleShop runs nothing but the webhook, so that every round trip is an update's.
type idleShop struct {
	*rig.Rig
	app  *app.App
	line *line.Line
}

func newIdleShop(t testing.TB) idleShop {
	t.Helper()
	r := rig.New(t, pgtest.New(t))
	s := idleShop{Rig: r, line: line.Start(t, r.PG.URL, time.Now)}
	r.Settings["TINGTING_DATABASE_URL"], r.Settings["TINGTING_PUBLIC_URL"] = s.line.URL, "https://shop.example"
	s.app = r.App(t, app.Host{})
	if err := setUp(t, s.app); err != nil {
		t.Fatal(err)
	}
	return s
}

func setUp(t testing.TB, a *app.App) error {
	webhook, err := a.BotWebhook()
	if err == nil {
		_, err = webhook.SetUp(t.Context())
	}
	return err
}

func (s idleShop) post(secret string, body []byte) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodPost, bot.Path, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set(telegram.SecretHeader, secret)
	s.app.Webhooks().ServeHTTP(reply, request)
	return reply
}

func TestOnlyTheTeamsCommandsAndTapsReachTheDatabase(t *testing.T) {
	t.Parallel()
	s := newIdleShop(t)
	secret, typed := s.Telegram.Webhook().Secret, s.Telegram.Typed
	command := typed(lan, standin.TeamChat, 0, "/homnay")
	s.line.Trips()
	for _, wrong := range []string{"", "tingting_bot-", secret[:len(secret)-2], strings.Replace(secret, "tingting", "other", 1)} {
		if reply := s.post(wrong, command); reply.Code != http.StatusUnauthorized {
			t.Errorf("the secret %q got %d", wrong, reply.Code)
		}
	}
	elsewhere := standin.TelegramMessage{ID: 1, Chat: "-1009000000009", Keyboard: [][]standin.TelegramButton{{{Text: "a", Data: "1:1:sale::0"}}}}
	for _, update := range [][]byte{
		typed(lan, standin.TeamChat, 0, "don 500k"), typed(lan, standin.TeamChat, 0, "/don@other_bot 500k"), typed(lan, standin.TeamChat, 0, "/other"),
		typed(lan, elsewhere.Chat, 0, "/don 500k"), typed(lan, elsewhere.Chat, 0, "/start 1_0_forged"), typed(lan, elsewhere.Chat, 0, "/login"),
		bytes.Replace(command, []byte(`"message"`), []byte(`"edited_message"`), 1),
		bytes.Replace(command, []byte(`"from"`), []byte(`"forward_origin":{"type":"user"},"from"`), 1),
		s.Telegram.Tapped(lan, elsewhere, "1:1:sale::0"), []byte(`{"callback_query":{"id":"1"}}`), []byte(`{"message":[]}`), nil,
	} {
		if reply := s.post(secret, update); reply.Code != http.StatusOK || strings.TrimSpace(reply.Body.String()) != "{}" {
			t.Errorf("%s got %d %s", update, reply.Code, reply.Body)
		}
	}
	if trips := len(s.line.Trips()); trips > 0 {
		t.Errorf("they made %d round trips", trips)
	}
	if s.post(secret, command); len(s.line.Trips()) == 0 {
		t.Error("a command made no round trip")
	}
}

func TestWhileTheDatabaseIsDownPeopleAreToldAndNoOldCommandIsKeptForLater(t *testing.T) {
	t.Parallel()
	s := newIdleShop(t)
	secret, fresh := s.Telegram.Webhook().Secret, s.Telegram.Typed(lan, standin.TeamChat, 0, "/don 500k")
	old := regexp.MustCompile(`"date":\d+`).ReplaceAll(fresh, fmt.Append(nil, `"date":`, time.Now().Unix()-60))
	notice := standin.TelegramMessage{ID: 1, Chat: standin.TeamChat, Keyboard: [][]standin.TelegramButton{{{Text: "a", Data: "1:1:sale::0"}}}}
	s.line.Cut(1 << 20)
	if reply := s.post(secret, fresh); reply.Code != http.StatusServiceUnavailable {
		t.Errorf("a fresh command got %d", reply.Code)
	}
	for _, update := range [][]byte{old, s.Telegram.Tapped(lan, notice, "1:1:sale::0")} {
		if reply := s.post(secret, update); reply.Code != http.StatusOK || !strings.Contains(reply.Body.String(), "sự cố") {
			t.Errorf("got %d %s", reply.Code, reply.Body)
		}
	}
}

func TestSetUpReplacesOnlyOurOwnWebhookAndDoctorSaysWhenItIsNeeded(t *testing.T) {
	t.Parallel()
	s := newIdleShop(t)
	expect := func(faulty bool, said string) {
		t.Helper()
		var out strings.Builder
		report := &doctor.Report{Out: &out}
		shop, err := s.app.Doctor()
		if err != nil {
			t.Fatal(err)
		}
		if report.Add(shop.CheckOnly(t.Context(), i18n.English, checks.Bot)); (report.Err() != nil) != faulty || !strings.Contains(out.String(), said) || strings.Contains(out.String(), "hidden") {
			t.Errorf("doctor said %q, want %q", out.String(), said)
		}
	}
	if got := s.Telegram.Webhook(); got.URL != "https://shop.example/webhooks/telegram" || !slices.Contains(got.Allowed, "callback_query") {
		t.Errorf("set %+v", got)
	}
	expect(false, "reach shop.example")
	for setting, value := range map[string]string{"TINGTING_PUBLIC_URL": "https://new.example", "TINGTING_ENCRYPTION_KEY": seal.NewKey().Base64()} {
		s.Settings[setting] = value
		s.app = s.App(t, app.Host{})
		expect(true, "telegram setup")
		if err := setUp(t, s.app); err != nil {
			t.Fatal(err)
		}
		expect(false, "reach ")
	}

	const theirs = "https://n8n.example/webhook/hidden"
	s.Telegram.SetWebhook(theirs)
	expect(true, "n8n.example")
	if err := setUp(t, s.app); fault.Code(err) != "webhook_taken" || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %v", err)
	}
	webhook, _ := s.app.BotWebhook()
	if err := webhook.TurnOff(t.Context()); err != nil || s.Telegram.Webhook().URL != theirs {
		t.Errorf("the webhook is now %q, %v", s.Telegram.Webhook().URL, err)
	}
	expect(false, "are off")
}

// FuzzUpdate holds that any authentic update is taken, and that none makes an order for an account without the role.
func FuzzUpdate(f *testing.F) {
	s := newIdleShop(f)
	person, err := s.app.Staff.Add(f.Context(), "Lan", staff.Staff)
	if err == nil {
		_, err = s.app.Staff.LinkTelegram(f.Context(), s.app.Staff.LinkCode(person), lan)
	}
	if err != nil {
		f.Fatal(err)
	}
	for _, text := range []string{"/don 500k Chị Mai", "/don 1 500 000 đ, \x00", "/homnay@tingting_bot", "/start a_b_c", "/help", "/"} {
		f.Add([]byte(s.Telegram.Typed(lan, standin.TeamChat, 0, text)))
		f.Add([]byte(s.Telegram.Typed(stranger, standin.TeamChat, 3, text)))
	}
	for _, data := range []string{"1:1:sale::0", "1:1::DH1:1", "9223372036854775807:99999999999:x:\x00:-1", "note"} {
		notice := standin.TelegramMessage{ID: 1, Chat: standin.TeamChat, Text: "a", Keyboard: [][]standin.TelegramButton{{{Text: "[1] a", Data: data}}}}
		f.Add([]byte(s.Telegram.Tapped(lan, notice, data)))
	}
	secret := s.Telegram.Webhook().Secret
	f.Fuzz(func(t *testing.T, body []byte) {
		const orders = `SELECT count(*) FROM tingting.orders`
		before := s.PG.Int(t, orders)
		if reply := s.post(secret, body); reply.Code != http.StatusOK || strings.Contains(reply.Body.String(), "sự cố") {
			t.Fatalf("got %d %s", reply.Code, reply.Body)
		}
		if s.PG.Int(t, orders) > before {
			if update, _ := telegram.ParseUpdate(body); update.Message.From.ID != lan {
				t.Fatal("an order was made")
			}
		}
	})
}
