package standin

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
)

// ZaloBotChat is the Zalo group of a World's shop.
const ZaloBotChat = "zgr-1a2b3c4d5e6f7a8b9c0d"

// ZaloBot is Zalo's Bot API for one bot. As Zalo does, it refuses in an HTTP 200,
// and keeps no message for a program that is not asking when it comes.
type ZaloBot struct {
	Mishaps
	Token string
	// Webhooks makes the calls to the bot's webhook.
	Webhooks *http.Client

	mu              sync.Mutex
	chats           []string
	quota           int
	messages        []ZaloBotMessage
	webhook, secret string
	updates         chan json.RawMessage
}

// ZaloBotMessage is one that the bot has sent.
type ZaloBotMessage struct{ Chat, Text string }

// AddZaloBot gives the shop a bot that is in ZaloBotChat.
func (w *World) AddZaloBot() *ZaloBot {
	b := &ZaloBot{Token: "1200000000000000012:" + rand.Text() + rand.Text(), Webhooks: http.DefaultClient, chats: []string{ZaloBotChat}, quota: 3000, updates: make(chan json.RawMessage)}
	w.Settings["TINGTING_ZALO_BOT_URL"], w.Settings["TINGTING_ZALO_BOT_TOKEN"], w.Settings["TINGTING_ZALO_BOT_CHAT_ID"] = w.serve(b), b.Token, ZaloBotChat
	return b
}

// SetQuota sets how many more messages it takes.
func (b *ZaloBot) SetQuota(messages int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.quota = messages
}

// Messages returns them all, oldest first.
func (b *ZaloBot) Messages() []ZaloBotMessage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages)
}

// Transcript is the texts of all messages.
func (b *ZaloBot) Transcript() (all string) {
	for _, m := range b.Messages() {
		all += m.Text + "\n"
	}
	return all
}

// Webhook returns where the bot's messages go, or "".
func (b *ZaloBot) Webhook() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.webhook
}

// Hear has a person write to the bot, which may then write in that chat. It reports whether a program got the message.
func (b *ZaloBot) Hear(ctx context.Context, chat, text string) bool {
	kind := "PRIVATE"
	if strings.HasPrefix(chat, "zgr-") {
		kind = "GROUP"
	}
	event, _ := json.Marshal(map[string]any{"event_name": "message.text.received", "message": map[string]any{
		"from": map[string]any{"id": "6ede9afa66b88fe6d6a9", "display_name": "Lan", "is_bot": false},
		"chat": map[string]string{"id": chat, "chat_type": kind}, "text": text, "message_id": rand.Text(), "date": time.Now().UnixMilli(),
	}})
	b.mu.Lock()
	b.chats = append(b.chats, chat)
	webhook, secret := b.webhook, b.secret
	b.mu.Unlock()
	if webhook == "" {
		select {
		case b.updates <- event:
			return true
		default:
			return false
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(zaloBotResult(json.RawMessage(event))))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Bot-Api-Secret-Token", secret)
	response, err := b.Webhooks.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func zaloBotResult(result any) []byte {
	body, _ := json.Marshal(map[string]any{"ok": true, "result": result})
	return body
}

func zaloBotRefusal(code int, description string) []byte {
	body, _ := json.Marshal(map[string]any{"ok": false, "error_code": code, "description": description})
	return body
}

type zaloBotCall struct {
	Chat    string      `json:"chat_id"`
	Text    string      `json:"text"`
	URL     string      `json:"url"`
	Secret  string      `json:"secret_token"`
	Timeout json.Number `json:"timeout"`
}

func (b *ZaloBot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	if err != nil || b.strike(w, r, func(m Mishap) { _, _ = w.Write(zaloBotRefusal(m.Status, m.Body)) }) {
		return
	}
	var call zaloBotCall
	var answer []byte
	switch method, ours := strings.CutPrefix(r.URL.Path, "/bot"+b.Token+"/"); {
	case !ours:
		answer = zaloBotRefusal(http.StatusUnauthorized, "Unauthorized")
	case json.Unmarshal(body, &call) != nil:
		answer = zaloBotRefusal(http.StatusBadRequest, "Bad request")
	case method == "getUpdates" && b.Webhook() == "":
		answer = b.awaitUpdate(r.Context(), call)
	default:
		answer = b.answer(method, call)
	}
	_, _ = w.Write(answer)
}

func (b *ZaloBot) awaitUpdate(ctx context.Context, call zaloBotCall) []byte {
	seconds, err := call.Timeout.Int64()
	if err != nil {
		seconds = 30
	}
	select {
	case event := <-b.updates:
		return zaloBotResult(event)
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-ctx.Done():
	}
	return zaloBotRefusal(http.StatusRequestTimeout, "Request timeout")
}

func (b *ZaloBot) answer(method string, call zaloBotCall) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch method {
	case "getMe":
		id, _, _ := strings.Cut(b.Token, ":")
		return zaloBotResult(map[string]any{"id": id, "account_name": "bot.StandIn", "account_type": "BASIC", "can_join_groups": true})
	case "sendMessage":
		return b.send(call)
	case "setWebhook":
		if !strings.HasPrefix(call.URL, "https://") || len(call.Secret) < 8 || len(call.Secret) > 256 {
			return zaloBotRefusal(http.StatusBadRequest, "Bad request")
		}
		b.webhook, b.secret = call.URL, call.Secret
	case "deleteWebhook":
		b.webhook = ""
	case "getWebhookInfo":
	default:
		return zaloBotRefusal(http.StatusBadRequest, "Bad request")
	}
	return zaloBotResult(map[string]any{"url": b.webhook, "updated_at": time.Now().UnixMilli()})
}

func (b *ZaloBot) send(call zaloBotCall) []byte {
	switch {
	case call.Text == "" || len(utf16.Encode([]rune(call.Text))) > 2000:
		return zaloBotRefusal(http.StatusBadRequest, "Bad request")
	case !slices.Contains(b.chats, call.Chat):
		return zaloBotRefusal(http.StatusGone, "The chat_id is invalid")
	case b.quota == 0:
		return zaloBotRefusal(http.StatusTooManyRequests, "Quota exceeded")
	}
	b.quota, b.messages = b.quota-1, append(b.messages, ZaloBotMessage{call.Chat, call.Text})
	return zaloBotResult(map[string]any{"message_id": rand.Text(), "date": time.Now().UnixMilli()})
}
