package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

// TelegramWebhook is where the bot's updates go.
type TelegramWebhook struct {
	URL         string   `json:"url"`
	Secret      string   `json:"-"`
	Allowed     []string `json:"allowed_updates,omitempty"`
	LastError   string   `json:"last_error_message,omitempty"`
	LastErrorAt int64    `json:"last_error_date,omitempty"`
}

// Webhook returns the bot's webhook.
func (t *Telegram) Webhook() (webhook TelegramWebhook) {
	t.locked(func() { webhook = t.webhook })
	return webhook
}

// SetWebhook is another program's call of setWebhook.
func (t *Telegram) SetWebhook(url string) { t.locked(func() { t.webhook = TelegramWebhook{URL: url} }) }

var secretToken = regexp.MustCompile(`^[A-Za-z0-9_-]{0,256}$`)

// setWebhook takes any URL; the real one needs HTTPS.
func (t *Telegram) setWebhook(request telegramRequest) telegramAnswer {
	if !secretToken.MatchString(request.Secret) {
		return telegramRefusal(http.StatusBadRequest, "secret token contains unallowed characters")
	}
	t.webhook = TelegramWebhook{URL: request.URL, Secret: request.Secret, Allowed: request.Allowed}
	return telegramAnswer{OK: true, Result: true}
}

// TelegramUpdate is the body of an update, which may be delivered more than once.
type TelegramUpdate []byte

// Typed is a person's message in a chat. A private chat has the person's id.
func (t *Telegram) Typed(user int64, chat string, topic int64, text string) (update TelegramUpdate) {
	t.locked(func() {
		message := t.object(TelegramMessage{ID: 1_000_000 + t.updates, Chat: chat, Topic: topic, Text: text, At: time.Now()})
		message["from"] = map[string]any{"id": user, "is_bot": false, "first_name": "Khách"}
		update = t.update("message", message)
	})
	return update
}

// Tapped is a person's tap, with this data, on a message as they saw it.
func (t *Telegram) Tapped(user int64, seen TelegramMessage, data string) (update TelegramUpdate) {
	t.locked(func() {
		update = t.update("callback_query", map[string]any{
			"id": fmt.Sprint("tap", t.updates), "from": map[string]any{"id": user}, "message": t.object(seen), "data": data,
		})
	})
	return update
}

func (t *Telegram) update(kind string, content map[string]any) TelegramUpdate {
	t.updates++
	body, err := json.Marshal(map[string]any{"update_id": t.updates, kind: content})
	if err != nil {
		panic(err)
	}
	return body
}

// TelegramReply is a webhook's answer, and the call that its body holds.
type TelegramReply struct {
	Status int    `json:"-"`
	Method string `json:"method"`
	Text   string `json:"text"`
	Alert  bool   `json:"show_alert"`
}

// Deliver posts an update to the bot's webhook, once.
func (t *Telegram) Deliver(ctx context.Context, update TelegramUpdate) (reply TelegramReply, err error) {
	webhook := t.Webhook()
	if webhook.URL == "" {
		return reply, errors.New("the bot has no webhook")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook.URL, bytes.NewReader(update))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Telegram-Bot-Api-Secret-Token", webhook.Secret)
	response, err := gatewayClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if reply.Status = response.StatusCode; reply.Status != http.StatusOK {
		t.locked(func() {
			t.webhook.LastError, t.webhook.LastErrorAt = "Wrong response from the webhook: "+response.Status, time.Now().Unix()
		})
		return reply, nil
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}
