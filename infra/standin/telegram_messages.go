package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// TelegramMessage is a message that was posted, as its last edit left it.
type TelegramMessage struct {
	ID        int64
	Chat      string
	Topic     int64
	Text      string // or a photo's caption
	Photo     []byte
	Keyboard  [][]TelegramButton
	ReplyTo   int64
	Edits     int
	ParseMode string
	Preview   bool // whether links would get a preview
	At        time.Time
}

// TelegramButton is a button under a message.
type TelegramButton struct {
	Text string `json:"text"`
	Data string `json:"callback_data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// Button returns the first button whose label contains text.
func (m TelegramMessage) Button(text string) (TelegramButton, bool) {
	for _, button := range slices.Concat(m.Keyboard...) {
		if strings.Contains(button.Text, text) {
			return button, true
		}
	}
	return TelegramButton{}, false
}

type telegramMarkup struct {
	Keyboard [][]TelegramButton `json:"inline_keyboard"`
}

// readForm reads the multipart form of sendPhoto.
func (request *telegramRequest) readForm(r *http.Request, body []byte) error {
	r.Body = io.NopCloser(bytes.NewReader(body))
	file, _, err := r.FormFile("photo")
	if err != nil {
		return err
	}
	defer file.Close()
	if request.photo, err = io.ReadAll(file); err != nil {
		return err
	}
	if _, err := png.DecodeConfig(bytes.NewReader(request.photo)); err != nil {
		return err
	}
	request.Chat, request.Text = json.RawMessage(r.FormValue("chat_id")), r.FormValue("caption")
	request.Topic, _ = strconv.ParseInt(r.FormValue("message_thread_id"), 10, 64) // none is 0
	for name, into := range map[string]any{"reply_markup": &request.Markup, "reply_parameters": &request.Reply} {
		if value := r.FormValue(name); value != "" {
			if err := json.Unmarshal([]byte(value), into); err != nil {
				return err
			}
		}
	}
	return nil
}

// faultOf says what Telegram would refuse in a message's content, or "".
func (t *Telegram) faultOf(request telegramRequest) string {
	length, buttons := len(utf16.Encode([]rune(request.Text))), slices.Concat(request.Markup.Keyboard...)
	switch {
	case strings.TrimSpace(request.Text) == "", t.badText != "" && strings.Contains(request.Text, t.badText):
		return "text must be non-empty"
	case length > 4096:
		return "message is too long"
	case request.photo != nil && length > 1024:
		return "message caption is too long"
	case request.photo != nil && t.noPhotos:
		return "not enough rights to send photos to the chat"
	case len(buttons) > 100:
		return "reply markup is too long"
	}
	for _, button := range buttons {
		link, err := url.Parse(button.URL)
		switch {
		case button.Text == "" || (button.Data == "") == (button.URL == ""):
			return "text buttons are unallowed in the inline keyboard"
		case len(button.Data) > 64:
			return "BUTTON_DATA_INVALID"
		case err != nil || link.Hostname() == "localhost":
			return "inline keyboard button URL is invalid: Wrong HTTP URL"
		}
	}
	return ""
}

// write posts a message, or edits one. Both count towards the Limit.
func (t *Telegram) write(id, method string, request telegramRequest) telegramAnswer {
	chat, now := t.chats[id], time.Now()
	chat.posts = slices.DeleteFunc(chat.posts, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
	switch fault := t.faultOf(request); {
	case request.Topic != 0 && !slices.Contains(chat.topics, request.Topic):
		return telegramRefusal(http.StatusBadRequest, "message thread not found")
	case fault != "":
		return telegramRefusal(http.StatusBadRequest, fault)
	case t.perMinute > 0 && len(chat.posts) >= t.perMinute:
		t.throttled++
		seconds := int(chat.posts[0].Add(time.Minute).Sub(now).Seconds()) + 1
		answer := telegramRefusal(http.StatusTooManyRequests, fmt.Sprint("retry after ", seconds))
		answer.Parameters.RetryAfter = seconds
		return answer
	}
	if t.perMinute > 0 {
		chat.posts = append(chat.posts, now)
	}
	if method == "editMessageText" {
		return t.edit(id, request)
	}
	message := TelegramMessage{
		ID: int64(len(t.messages) + 1), Chat: id, Topic: request.Topic, Text: request.Text, Photo: request.photo,
		Keyboard: request.Markup.Keyboard, ReplyTo: request.Reply.MessageID, ParseMode: request.ParseMode, Preview: !request.Preview.Disabled, At: now,
	}
	t.messages = append(t.messages, message)
	return telegramAnswer{OK: true, Result: t.object(message)}
}

func (t *Telegram) edit(id string, request telegramRequest) telegramAnswer {
	i := slices.IndexFunc(t.messages, func(m TelegramMessage) bool { return m.Chat == id && m.ID == request.MessageID })
	if i < 0 {
		return telegramRefusal(http.StatusBadRequest, "message to edit not found")
	}
	message := &t.messages[i]
	if message.Text == request.Text && reflect.DeepEqual(message.Keyboard, request.Markup.Keyboard) {
		return telegramRefusal(http.StatusBadRequest, "message is not modified")
	}
	message.Text, message.Keyboard = request.Text, request.Markup.Keyboard
	message.Edits++
	return telegramAnswer{OK: true, Result: t.object(*message)}
}

// object is a message as the Bot API writes it.
func (t *Telegram) object(m TelegramMessage) map[string]any {
	object := map[string]any{"message_id": m.ID, "date": m.At.Unix(), "chat": t.describe(m.Chat), "text": m.Text}
	if m.Topic != 0 {
		object["message_thread_id"], object["is_topic_message"] = m.Topic, true
	}
	if m.Keyboard != nil {
		object["reply_markup"] = telegramMarkup{m.Keyboard}
	}
	return object
}
