package telegram_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/telegram"
)

const (
	tokenSecret = "AAE-not-a-real-token-0123456789abcd"
	token       = "123456:" + tokenSecret
)

var group = telegram.Chat{ID: "-100123"}

func clientOf(t *testing.T, h http.Handler) *telegram.Client {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	client, err := telegram.New(server.URL, token)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestMarkupStaysTextAndLinksGetNoPreview(t *testing.T) {
	t.Parallel()
	bot := standin.NewTelegram(token)
	bot.Join("-100123", 45)
	const text = `<a href="https://shop.example">*đã_trả*</a> & 1.500.000đ`
	if err := clientOf(t, bot).Send(t.Context(), telegram.Chat{ID: "-100123", Topic: 45}, text); err != nil {
		t.Fatal(err)
	}
	if m := bot.Messages()[0]; m.Text != text || m.ParseMode != "" || m.Preview || m.Topic != 45 {
		t.Errorf("posted %+v", m)
	}
}

func TestNoErrorHoldsTheToken(t *testing.T) {
	t.Parallel()
	reset := standin.NewTelegram(token)
	reset.FailAlways(standin.Mishap{Reset: true})
	for name, h := range map[string]http.HandlerFunc{
		"reset": reset.ServeHTTP,
		"path quoted": func(w http.ResponseWriter, r *http.Request) {
			answering(404, `{"ok":false,"description":"no `+r.URL.Path+url.QueryEscape(r.URL.Path)+`"}`)(w, r)
		},
		"broken redirect": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "%zz"+r.URL.Path)
			w.WriteHeader(http.StatusFound)
		},
		"a page in place of Telegram": answering(200, "<html>"+token),
	} {
		if err := clientOf(t, h).Send(t.Context(), group, "hi"); err == nil || strings.Contains(err.Error(), tokenSecret) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := telegram.New("http://127.0.0.1", token+"\nx"); err == nil || strings.Contains(err.Error(), tokenSecret) {
		t.Errorf("a token of two lines: %v", err)
	}
}

func TestATokenCopiedFromAURLWorks(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(standin.NewTelegram(token))
	defer server.Close()
	client, err := telegram.New(server.URL+"/", " bot"+token+"\n")
	if err != nil {
		t.Fatal(err)
	}
	if me, err := client.GetMe(t.Context()); err != nil || me.Username != "tingting_bot" {
		t.Errorf("got %+v, %v", me, err)
	}
}

func TestRefusalsTellABadMessageFromABadChat(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		code         int
		description  string
		blocked, bad bool
	}{
		{400, "Bad Request: chat not found", true, false},
		{400, "Bad Request: not enough rights to send text messages to the chat", true, false},
		{400, "Bad Request: CHAT_WRITE_FORBIDDEN", true, false},
		{400, "Bad Request: PEER_ID_INVALID", true, false},
		{400, "Bad Request: TOPIC_CLOSED", true, false},
		{400, "Bad Request: message is too long", false, true},
		{400, "Bad Request: ENTITIES_TOO_LONG", false, true},
		{401, "Unauthorized", true, false},
		{403, "Forbidden: bot was blocked by the user", true, false},
		{404, "Not Found", true, false},
		{429, "Too Many Requests: retry after 7", false, false},
		{500, "Internal Server Error", false, false},
	} {
		body := fmt.Sprintf(`{"ok":false,"error_code":%d,"description":%q}`, c.code, c.description)
		err := clientOf(t, answering(c.code, body)).Send(t.Context(), group, "hi")
		if r, ok := errors.AsType[*telegram.Refusal](err); !ok || r.Blocked() != c.blocked || r.BadMessage() != c.bad {
			t.Errorf("%s is misread: %v", c.description, err)
		}
	}
}

func TestAWaitIsReadFromTheBodyOrElseTheHeader(t *testing.T) {
	t.Parallel()
	for _, h := range []http.HandlerFunc{
		answering(429, `{"ok":false,"error_code":429,"parameters":{"retry_after":7}}`),
		func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "7")
			answering(429, "<html>slow down")(w, r)
		},
	} {
		err := clientOf(t, h).Send(t.Context(), group, "hi")
		if r, ok := errors.AsType[*telegram.Refusal](err); !ok || r.Code != 429 || r.RetryAfter != 7*time.Second {
			t.Errorf("got %#v", err)
		}
	}
}

func TestRecentChatsListsEachChatAndTopicOnce(t *testing.T) {
	t.Parallel()
	const forum = `"chat":{"id":-100123,"type":"supergroup","title":"Kho","is_forum":true}`
	chats, err := clientOf(t, answering(200, `{"ok":true,"result":[
		{"my_chat_member":{`+forum+`}},
		{"message":{`+forum+`,"message_thread_id":9}},
		{"message":{`+forum+`,"message_thread_id":45,"is_topic_message":true}},
		{"poll":{}},
		{"message":{"chat":{"id":7,"type":"private","first_name":"Lan"}}}]}`)).RecentChats(t.Context())
	var got []string
	for _, c := range chats {
		got = append(got, c.Chat.String()+" "+c.Title)
	}
	if want := []string{"-100123 Kho", "-100123:45 Kho", "7 Lan"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestGetChatChecksWithoutPosting(t *testing.T) {
	t.Parallel()
	bot := standin.NewTelegram(token, "-100123")
	client := clientOf(t, bot)
	if info, err := client.GetChat(t.Context(), group); err != nil || info.Chat != group || len(bot.Messages()) > 0 {
		t.Errorf("got %+v, %v", info, err)
	}
	if _, err := client.GetChat(t.Context(), telegram.Chat{ID: "@other"}); err == nil || !strings.Contains(err.Error(), "chat not found") {
		t.Errorf("an unknown chat: %v", err)
	}
}

func TestParseChatGivesTheChatOrNamesTheCause(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{" -100123 ", "42", "@kho_hang", "-100123:45"} {
		if chat, err := telegram.ParseChat(typed); err != nil || chat.String() != strings.TrimSpace(typed) {
			t.Errorf("%q gave %v, %v", typed, chat, err)
		}
	}
	for typed, cause := range map[string]string{
		"": "chat id", "0": "chat id", "Đơn hàng": "chat id", "https://t.me/+abc": "link",
		"-100123:": "topic", "-100123:-4": "topic", token: "token",
	} {
		if _, err := telegram.ParseChat(typed); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), tokenSecret) {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}

func TestSplitLosesNothingAndEveryPartFits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "ệ", "💰", " ", "\n", strings.Repeat("💰", 900), strings.Repeat(" ", 3000)}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	for range 100 {
		var text string
		for range random.IntN(40) {
			text += pieces[random.IntN(len(pieces))]
		}
		parts := telegram.Split(text)
		for _, part := range parts {
			if n := plain.Units(part); n == 0 || n > telegram.MaxText || !utf8.ValidString(part) {
				t.Fatalf("a part of %d units", n)
			}
		}
		if squeeze(strings.Join(parts, "")) != squeeze(text) {
			t.Fatal("the parts are not the text")
		}
	}
}
