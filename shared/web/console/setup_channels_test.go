package console_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/service/zalobot"
)

const zaloBotStep = "/console/setup/zalobot"

// newShopWithoutChat has a bot on Zalo of which it does not know yet. Its pages are served over HTTP or HTTPS.
func newShopWithoutChat(t *testing.T, start func(*httptest.Server)) (shop, *standin.ZaloBot) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	zalo := r.AddZaloBot()
	for _, name := range []string{"TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID", "ZALO_BOT_TOKEN", "ZALO_BOT_CHAT_ID"} {
		delete(r.Settings, "TINGTING_"+name)
	}
	routes := http.NewServeMux()
	server := httptest.NewUnstartedServer(routes)
	start(server)
	t.Cleanup(server.Close)
	r.URL, r.Settings["TINGTING_PUBLIC_URL"], r.Settings["TINGTING_LANGUAGE"], zalo.Webhooks = server.URL, server.URL, "en", server.Client()
	a := r.App(t, app.Host{Resolver: homeNetwork{}})
	routes.Handle("/", a.Handler())
	b := newBrowser(t, r.URL)
	b.client.Transport = server.Client().Transport
	b.login(a.Settings.AdminPassword)
	return shop{r, b, a}, zalo
}

func (s shop) pasteZaloToken(zalo *standin.ZaloBot) (code string) {
	s.post(zaloBotStep, "ZALO_BOT_TOKEN", "12345:wrong").is(http.StatusBadRequest).shows("Zalo refuses the bot")
	return s.then(s.post(zaloBotStep, "ZALO_BOT_TOKEN", "Token của bot:\n"+zalo.Token+"\nHãy giữ bí mật")).hides(zalo.Token).find(`(TT\d{8})`)
}

func TestTheChecklistTakesZaloBotInPlaceOfTelegramAndFindsItsChat(t *testing.T) {
	s, zalo := newShopWithoutChat(t, (*httptest.Server).StartTLS)
	s.get("/console").shows(`id="step-telegram"`, `id="or-zalobot"`).hides(`id="step-zalobot"`)
	code := s.pasteZaloToken(zalo)
	s.get("/console").shows(`id="step-zalobot"`, `id="or-telegram"`).hides(`id="step-telegram"`)

	request := httptest.NewRequest(http.MethodPost, "/webhooks/zalo-bot", strings.NewReader(`{"message":{"chat":{"id":"nosecret"},"text":"`+code+`"}}`))
	refused := httptest.NewRecorder()
	s.app.Handler().ServeHTTP(refused, request)
	if refused.Code != http.StatusUnauthorized || !zalo.Hear(t.Context(), "stranger", "TT00000000") || !zalo.Hear(t.Context(), "zgr-team", "@Bot Shop "+strings.ToLower(code)) {
		t.Fatalf("a call without the secret got %d, or a message did not arrive", refused.Code)
	}
	s.get(zaloBotStep).shows(`value="zgr-team"`, "Use this group").hides("stranger", "nosecret")
	s.post(zaloBotStep, "chat", "zgr-team").leadsTo("/console/setup/next")
	s.get("/console/setup").shows(`step-is-proven" id="step-zalobot"`, `id="step-telegram"`).hides(`id="or-`)
	s.get(zaloBotStep).shows("1 of this month")
	if sent := zalo.Messages(); len(sent) != 1 || sent[0].Chat != "zgr-team" || zalo.Webhook() != "" {
		t.Errorf("the bot sent %v, and its webhook is %q", sent, zalo.Webhook())
	}
	s.post("/console/settings/zalobot", "ZALO_BOT_CHAT_ID", "stranger", "password", s.app.Settings.AdminPassword).leadsTo("/console/settings")
	if sent := zalo.Messages(); len(sent) != 2 || sent[1].Chat != "zgr-team" || !strings.Contains(sent[1].Text, "settings have been changed") {
		t.Errorf("the chat of before was not told: %v", sent)
	}
}

func TestWithoutHTTPSTheOpenPageAsksForTheChat(t *testing.T) {
	s, zalo := newShopWithoutChat(t, (*httptest.Server).Start)
	code := s.pasteZaloToken(zalo)
	s.get("/console/settings/checks").shows("works, but has no chat")
	var sending sync.WaitGroup
	sending.Go(func() {
		for !zalo.Hear(t.Context(), "6ede9afa", code) && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	})
	s.get(zaloBotStep + "/progress").shows("6ede9afa")
	sending.Wait()
	s.get(zaloBotStep).shows("Use this private chat")
	s.post(zaloBotStep, "chat", "6ede9afa")
	s.get("/console/settings/checks").shows("has sent 1 of this month", "alerts have only Zalo Bot")
}

func TestABotWhoseMessagesAnotherProgramReceivesIsLeftAlone(t *testing.T) {
	s, zalo := newShopWithoutChat(t, (*httptest.Server).StartTLS)
	client, err := zalobot.New(s.Settings["TINGTING_ZALO_BOT_URL"], zalo.Token)
	must(t, err)
	const theirs = "https://n8n.example.com/webhook"
	must(t, client.SetWebhook(t.Context(), theirs, "their secret"))
	s.then(s.post(zaloBotStep, "ZALO_BOT_TOKEN", zalo.Token)).shows("another program receives")
	if s.post(zaloBotStep, "chat", standin.ZaloBotChat); zalo.Webhook() != theirs {
		t.Errorf("the webhook is %q", zalo.Webhook())
	}
}

func TestTheMailServersAddressIsWrittenFromItsPartsAndMustBePublic(t *testing.T) {
	s, _ := newShopWithoutChat(t, (*httptest.Server).Start)
	const step = "/console/setup/email"
	private := standin.NewMail("a/b+c d#", nil, false)
	defer private.Close()
	_, port, _ := strings.Cut(private.Address, ":")
	save := func(server, password string) page {
		return s.post(step, "mail_from", standin.MailFrom, "mail_server", server, "mail_password", password, "password", s.app.Settings.AdminPassword)
	}
	save(private.Address, "a").is(http.StatusBadRequest).shows("a public server")
	for _, c := range []struct{ server, password, want string }{
		{"Mail.example.com:" + port, "a/b+c d#", "smtp://shop%40example.com:a%2Fb+c%20d%23@mail.example.com:" + port},
		{"mail.example.com:465", "a", "smtps://shop%40example.com:a@mail.example.com:465"},
		{"", "abcd efgh ijkl mnop", "smtp://shop%40example.com:abcdefghijklmnop@smtp.gmail.com"},
	} {
		save(c.server, c.password).leadsTo(step)
		if got := s.app.Latest().Settings.SMTPURL; got != c.want {
			t.Errorf("the address is %s, want %s", got, c.want)
		}
		if strings.HasSuffix(c.server, port) {
			s.post(step).is(http.StatusBadRequest).shows("must lead to a public IP")
		}
	}
	if private.Logins() > 0 {
		t.Error("a saved address reached a private server")
	}
}

func TestATestProvesEmail(t *testing.T) {
	s := newRuleShop(t, "en")
	const step = "/console/setup/email"
	password := s.mail.SetPassword("another")
	s.post(step).is(http.StatusBadRequest).shows("refuses the login", "535")
	s.get("/console/settings/checks").shows("refuses the login").hides(password[:20])
	s.mail.SetPassword(password)
	s.then(s.post(step)).shows("has taken a test")
	s.get("/console/settings/checks").shows("takes the login")

	s.then(s.cook("email-pay-link")).shows("made-up order", "lan@example.com", "/pay/VIDU1")
	const test = "/console/rules/rule/email-pay-link/test"
	s.booking("customer", "")
	s.post(test, "nonce", "1", "rule_email", "a@example.com, b@example.com").is(http.StatusBadRequest).shows("Type one e-mail address")
	s.post(test, "nonce", "2", "rule_email", "owner@example.com").leadsTo("/console/rules/runs/")
	s.rest()
	if sent := s.mail.Messages(); len(sent) != 2 || sent[0].To[0] != standin.MailFrom || sent[1].To[0] != "owner@example.com" || !strings.HasPrefix(sent[1].Subject, "[Test] ") {
		t.Errorf("the server took %+v", sent)
	}
}
