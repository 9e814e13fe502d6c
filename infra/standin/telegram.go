package standin

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Telegram is the Bot API for one bot: messages, photos, edits, chats and the webhook.
type Telegram struct {
	Mishaps

	mu        sync.Mutex
	token     string
	chats     map[string]*telegramChat
	perMinute int
	badText   string
	messages  []TelegramMessage
	throttled int
	onMessage func(TelegramMessage)
	noPhotos  bool
	webhook   TelegramWebhook
	updates   int64
	outsiders []int64
}

type telegramChat struct {
	topics     []int64
	kicked     bool
	migratedTo int64
	posts      []time.Time
}

// NewTelegram returns a Telegram whose bot is a member of chats, each an id or @name.
func NewTelegram(token string, chats ...string) *Telegram {
	t := &Telegram{token: token, chats: map[string]*telegramChat{}}
	for _, chat := range chats {
		t.Join(chat)
	}
	return t
}

func (t *Telegram) locked(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// Join adds the bot to a chat, or back to it. With topics, the chat is a forum.
func (t *Telegram) Join(chat string, topics ...int64) {
	t.locked(func() { t.chats[chat] = &telegramChat{topics: topics} })
}

// Kick removes the bot from a chat that it is in.
func (t *Telegram) Kick(chat string) { t.locked(func() { t.chats[chat].kicked = true }) }

// Outsider says that an account is in none of the bot's chats. All others are in each.
func (t *Telegram) Outsider(account int64) {
	t.locked(func() { t.outsiders = append(t.outsiders, account) })
}

// Migrate turns a group that the bot is in into a supergroup with a new id.
func (t *Telegram) Migrate(chat string, to int64) {
	t.Join(strconv.FormatInt(to, 10))
	t.locked(func() { t.chats[chat].migratedTo = to })
}

// SetToken revokes the bot's token and makes this one good.
func (t *Telegram) SetToken(token string) { t.locked(func() { t.token = token }) }

// Limit answers 429 to a chat's messages past perMinute in any minute. The real
// limit for a group is 20; the default here, 0, is none.
func (t *Telegram) Limit(perMinute int) { t.locked(func() { t.perMinute = perMinute }) }

// RefuseText answers 400 to any message that contains text.
func (t *Telegram) RefuseText(text string) { t.locked(func() { t.badText = text }) }

// ForbidPhotos answers 400 to any photo, as a group's settings can.
func (t *Telegram) ForbidPhotos() { t.locked(func() { t.noPhotos = true }) }

// OnMessage calls f with each message, before it is answered.
func (t *Telegram) OnMessage(f func(TelegramMessage)) { t.locked(func() { t.onMessage = f }) }

// Messages returns what was posted, in order.
func (t *Telegram) Messages() (messages []TelegramMessage) {
	t.locked(func() { messages = slices.Clone(t.messages) })
	return messages
}

// Transcript returns the text of all messages, with a blank line after each.
func (t *Telegram) Transcript() string {
	var all strings.Builder
	for _, message := range t.Messages() {
		all.WriteString(message.Text + "\n\n")
	}
	return all.String()
}

// Throttled counts the messages refused for the Limit.
func (t *Telegram) Throttled() (n int) {
	t.locked(func() { n = t.throttled })
	return n
}

type telegramRequest struct {
	Chat      json.RawMessage `json:"chat_id"`
	Topic     int64           `json:"message_thread_id"`
	Text      string          `json:"text"`
	ParseMode string          `json:"parse_mode"`
	Preview   struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Markup telegramMarkup `json:"reply_markup"`
	Reply  struct {
		MessageID int64 `json:"message_id"`
	} `json:"reply_parameters"`
	MessageID int64 `json:"message_id"`
	User      int64 `json:"user_id"`
	photo     []byte

	URL     string   `json:"url"`
	Secret  string   `json:"secret_token"`
	Allowed []string `json:"allowed_updates"`
}

type telegramAnswer struct {
	OK          bool   `json:"ok"`
	Result      any    `json:"result,omitempty"`
	Code        int    `json:"error_code,omitempty"`
	Description string `json:"description,omitempty"`
	Parameters  struct {
		RetryAfter int   `json:"retry_after,omitempty"`
		MigratedTo int64 `json:"migrate_to_chat_id,omitempty"`
	} `json:"parameters,omitzero"`
}

func telegramRefusal(code int, why string) telegramAnswer {
	return telegramAnswer{Code: code, Description: strings.TrimSuffix(http.StatusText(code)+": "+why, ": ")}
}

func (a telegramAnswer) write(w http.ResponseWriter) {
	if a.Parameters.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(a.Parameters.RetryAfter))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(a.Code, http.StatusOK))
	_ = json.NewEncoder(w).Encode(a) // the caller may have left
}

func (t *Telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || t.strike(w, r, func(m Mishap) {
		answer := telegramRefusal(m.Status, m.Body)
		answer.Parameters.RetryAfter = m.RetryAfter
		answer.write(w)
	}) {
		return
	}
	var request telegramRequest
	if strings.HasSuffix(r.URL.Path, "/sendPhoto") {
		err = request.readForm(r, body)
	} else if len(body) > 0 {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		telegramRefusal(http.StatusBadRequest, "can't parse the request").write(w)
		return
	}

	t.mu.Lock()
	before := len(t.messages)
	answer := t.answer(r.URL.Path, request)
	posted, announce := slices.Clone(t.messages[before:]), t.onMessage
	t.mu.Unlock()
	if len(posted) > 0 && announce != nil {
		announce(posted[0])
	}
	answer.write(w)
}

func (t *Telegram) answer(path string, request telegramRequest) telegramAnswer {
	rest, isBot := strings.CutPrefix(path, "/bot")
	token, method, _ := strings.Cut(rest, "/")
	switch {
	case isBot && token != t.token:
		return telegramRefusal(http.StatusUnauthorized, "")
	case isBot && method == "getMe":
		return telegramAnswer{OK: true, Result: map[string]any{"id": 1, "is_bot": true, "first_name": "Tingting", "username": "tingting_bot"}}
	case isBot && method == "getWebhookInfo":
		return telegramAnswer{OK: true, Result: t.webhook}
	case isBot && (method == "setWebhook" || method == "deleteWebhook"):
		return t.setWebhook(request)
	case isBot && method == "setMyCommands":
		return telegramAnswer{OK: true, Result: true}
	case isBot && method == "getUpdates" && t.webhook.URL != "":
		return telegramRefusal(http.StatusConflict, "can't use getUpdates method while webhook is active")
	case isBot && method == "getUpdates":
		updates := []any{}
		for i, id := range slices.Sorted(maps.Keys(t.chats)) {
			updates = append(updates, map[string]any{"update_id": i + 1, "my_chat_member": map[string]any{"chat": t.describe(id)}})
		}
		return telegramAnswer{OK: true, Result: updates}
	case !isBot || !slices.Contains([]string{"getChat", "getChatMember", "sendChatAction", "sendMessage", "sendPhoto", "editMessageText"}, method):
		return telegramRefusal(http.StatusNotFound, "")
	}

	id := strings.Trim(string(request.Chat), `"`)
	switch chat := t.chats[id]; {
	case chat == nil:
		return telegramRefusal(http.StatusBadRequest, "chat not found")
	case chat.migratedTo != 0:
		answer := telegramRefusal(http.StatusBadRequest, "group chat was upgraded to a supergroup chat")
		answer.Parameters.MigratedTo = chat.migratedTo
		return answer
	case chat.kicked:
		return telegramRefusal(http.StatusForbidden, "bot was kicked from the supergroup chat")
	case method == "getChat":
		return telegramAnswer{OK: true, Result: t.describe(id)}
	case method == "getChatMember" && slices.Contains(t.outsiders, request.User):
		return telegramAnswer{OK: true, Result: map[string]any{"status": "left"}}
	case method == "getChatMember":
		return telegramAnswer{OK: true, Result: map[string]any{"status": "member"}}
	case method == "sendChatAction":
		return telegramAnswer{OK: true, Result: true}
	}
	return t.write(id, method, request)
}

func (t *Telegram) describe(id string) map[string]any {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		number = -1000000000001 // a public chat has a number too
	}
	if number > 0 {
		return map[string]any{"id": number, "type": "private", "first_name": "Chủ shop"}
	}
	chat := t.chats[id]
	object := map[string]any{"id": number, "type": "supergroup", "title": "Đơn hàng", "is_forum": chat != nil && len(chat.topics) > 0}
	if name, public := strings.CutPrefix(id, "@"); public {
		object["username"] = name
	}
	return object
}
