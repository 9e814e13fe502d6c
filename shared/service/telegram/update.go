package telegram

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tingting/tingting/shared/base/plain"
)

// Update is what a webhook receives. At most one of Message and Tap is set.
type Update struct {
	ID      int64     `json:"update_id"`
	Message *Received `json:"message"`
	Tap     *Tap      `json:"callback_query"`
}

// Received is a message in a chat.
type Received struct {
	ID int64 `json:"message_id"`
	// Date is 0 if the bot can no longer see the message; only ID and Chat are then set.
	Date int64  `json:"date"`
	Chat Place  `json:"chat"`
	From User   `json:"from"`
	Text string `json:"text"`
	// SenderChat is set for an anonymous admin or a channel. From is then nobody's account.
	SenderChat *Place    `json:"sender_chat"`
	Forwarded  *struct{} `json:"forward_origin"`
	Thread     int64     `json:"message_thread_id"`
	InTopic    bool      `json:"is_topic_message"`
	Markup     markup    `json:"reply_markup"`
}

// Place is the chat of a Received.
type Place struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	Username string `json:"username"`
}

// User is a Telegram account.
type User struct {
	ID int64 `json:"id"`
}

// Tap is a press on a button.
type Tap struct {
	ID      string    `json:"id"`
	From    User      `json:"from"`
	Message *Received `json:"message"`
	// Data comes from the person's app, and may belong to no button of Message.
	Data string `json:"data"`
}

// Where returns the chat and topic to answer in.
func (m *Received) Where() Chat {
	if !m.InTopic { // a chain of replies has a thread id too
		return Chat{ID: Numbered(m.Chat.ID)}
	}
	return Chat{Numbered(m.Chat.ID), m.Thread}
}

// Content returns the message's text and buttons.
func (m *Received) Content() Message { return Message{Text: m.Text, Keyboard: m.Markup.Keyboard} }

// Command reads "/name@bot argument". The name is in lower case, and is empty if
// the message is no command, or is for a bot other than the one named.
func (m *Received) Command(bot string) (name, argument string) {
	text, isCommand := strings.CutPrefix(strings.TrimSpace(m.Text), "/")
	if !isCommand || m.Forwarded != nil {
		return "", ""
	}
	if space := strings.IndexFunc(text, unicode.IsSpace); space >= 0 {
		text, argument = text[:space], plain.Line(text[space:])
	}
	name, addressee, addressed := strings.Cut(text, "@")
	if addressed && !strings.EqualFold(addressee, bot) {
		return "", ""
	}
	return strings.ToLower(plain.Text(name)), argument
}

// Answer is a call made in the body of a webhook's reply. Its result is never
// reported, so it is only for what may be lost. The zero Answer calls nothing.
type Answer struct {
	Method  string `json:"method,omitempty"`
	Text    string `json:"text,omitempty"`
	Chat    ChatID `json:"chat_id,omitempty"`
	Topic   int64  `json:"message_thread_id,omitempty"`
	Tap     string `json:"callback_query_id,omitempty"`
	Alert   bool   `json:"show_alert,omitempty"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options,omitzero"`
}

// Answer posts text where the message came from.
func (m *Received) Answer(text string) Answer {
	where := m.Where()
	answer := Answer{Method: "sendMessage", Text: text, Chat: where.ID, Topic: where.Topic}
	answer.Preview.Disabled = true
	return answer
}

// Toast shows text to whoever tapped, for a moment.
func (t *Tap) Toast(text string) Answer {
	return Answer{Method: "answerCallbackQuery", Tap: t.ID, Text: plain.CutUnits(text, 200)}
}

// Alert is Toast for text that stays until it is dismissed.
func (t *Tap) Alert(text string) Answer {
	answer := t.Toast(text)
	answer.Alert = true
	return answer
}

// ParseUpdate reads a webhook's body.
func ParseUpdate(body []byte) (update Update, err error) {
	err = json.Unmarshal(body, &update)
	return update, err
}
