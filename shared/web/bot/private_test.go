package bot_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
)

// whisper writes to the bot in private, and returns its answer.
func (s team) whisper(account int64, text string) string {
	s.t.Helper()
	return s.deliver(s.Telegram.Typed(account, fmt.Sprint(account), 0, text))
}

// phone is a browser that follows redirects.
type phone struct {
	team
	client *http.Client
	at     *url.URL
	page   string
}

func (s team) newPhone() *phone {
	jar, err := cookiejar.New(nil)
	s.check(err)
	return &phone{team: s, client: &http.Client{Jar: jar}}
}

func (p *phone) show(response *http.Response, err error) *phone {
	p.t.Helper()
	p.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	p.check(err)
	p.at, p.page = response.Request.URL, html.UnescapeString(string(body))
	return p
}

func (p *phone) open(address string) *phone { return p.show(p.client.Get(address)) }

func (p *phone) enter() *phone {
	return p.show(p.client.PostForm(p.at.String(), url.Values{"login": {p.find(p.page, `name="login" value="([^"]+)"`)}}))
}

func (s team) find(text, pattern string) string {
	s.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		s.t.Fatalf("no %s in %s", pattern, text)
	}
	return match[1]
}

func TestANoticesLinkLeadsThroughTheBotToItsTransfer(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	open, _ := s.receive(1, 600_000, "tien").Button("Mở")
	hers := s.newPhone().open(open.URL)
	start := "/start " + s.find(hers.page, `href="https://t.me/tingting_bot\?start=([\w-]{1,64})"`)

	s.says(s.whisper(stranger, start), "chưa được liên kết")
	if said := s.deliver(s.Telegram.Typed(lan, standin.TeamChat, 0, start)); !strings.Contains(said, "nhắn riêng") || strings.Contains(said, "/join/") {
		t.Errorf("the group was told %q", said)
	}
	asked := time.Now()
	answer := s.whisper(lan, start)
	link := s.find(answer, `(http\S+)`)
	var person, serial, expiry int64
	_, err := fmt.Sscanf(s.find(link, `/join/([^_]+)`), "%x-%x-%x", &person, &serial, &expiry)
	s.check(err)
	if ends := time.Unix(expiry, 0); time.Until(ends) > 15*time.Minute || ends.Sub(asked) < 14*time.Minute {
		t.Errorf("the link works for %v", ends.Sub(asked))
	}
	s.count(`task_queue WHERE payload::text LIKE '%/join/%'`, 0)

	s.newPhone().open(link) // a preview
	if hers.open(link).enter(); hers.at.String() != open.URL {
		t.Errorf("she ended at %s", hers.at)
	}
	s.says(hers.page, "Chào Lan", "600.000đ")
	if hers.open(link); hers.at.String() != open.URL {
		t.Errorf("the used link took her to %s", hers.at)
	}
	s.says(s.newPhone().open(link).page, "đã được dùng", "https://t.me/tingting_bot?start=login-")
}

func TestALoginLinkLeadsOnlyIntoTheConsoleAndEndsWithItsTelegramLink(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	link := func(text string) string { return s.find(s.whisper(lan, text), `(http\S+)`) }
	for _, text := range []string{"/login", "/start login", "/start login-L3YxL29yZGVycw", "/start login-!"} {
		if at := s.newPhone().open(link(text)).enter().at; at.String() != s.URL+"/console" {
			t.Errorf("%s ended at %s", text, at)
		}
	}
	unused := link("/login")
	s.check(s.app.Staff.UnlinkTelegram(t.Context(), s.people[lan].ID))
	s.says(s.newPhone().open(unused).page, "thu hồi")
}

func TestAnybodyInAPrivateChatIsAnsweredWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	s := newIdleShop(t)
	s.Telegram.Outsider(stranger)
	s.line.Trips()
	for text, want := range map[string]string{
		"xin chào": "/login", "/start": "Liên kết Telegram", "/don 500k": "trong nhóm của shop", "/homnay": "trong nhóm của shop",
		"/start 1_0_cut": "không đúng", "/login": "người trong nhóm",
	} {
		reply := s.post(s.Telegram.Webhook().Secret, s.Telegram.Typed(stranger, fmt.Sprint(stranger), 0, text))
		if !strings.Contains(reply.Body.String(), want) || !strings.Contains(reply.Body.String(), `"is_disabled":true`) {
			t.Errorf("%s got %s", text, reply.Body)
		}
	}
	if trips := len(s.line.Trips()); trips > 0 {
		t.Errorf("they made %d round trips", trips)
	}
}
