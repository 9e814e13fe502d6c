package telegram

import (
	"context"
	"slices"
)

// Message is plain text, which must fit MaxText, and the buttons under it.
type Message struct {
	Text     string   `json:"text"`
	Keyboard Keyboard `json:"keyboard,omitempty"`
	ReplyTo  int64    `json:"-"` // a message in the same chat, or 0
}

type replyTo struct {
	ID         int64 `json:"message_id"`
	EvenIfGone bool  `json:"allow_sending_without_reply"`
}

func (m Message) replyTo() replyTo { return replyTo{m.ReplyTo, m.ReplyTo != 0} }

// Keyboard is rows of buttons.
type Keyboard [][]Button

// Button has either Data, which a tap sends to the bot, or a URL.
type Button struct {
	Text string `json:"text"`
	Data string `json:"callback_data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// Without returns the keyboard without the buttons for which drop is true.
func (k Keyboard) Without(drop func(Button) bool) Keyboard {
	var rest Keyboard
	for _, row := range k {
		if row = slices.DeleteFunc(slices.Clone(row), drop); len(row) > 0 {
			rest = append(rest, row)
		}
	}
	return rest
}

type markup struct {
	Keyboard Keyboard `json:"inline_keyboard"`
}

// content is what sendMessage and editMessageText share.
type content struct {
	Chat    ChatID `json:"chat_id"`
	Text    string `json:"text"`
	Markup  markup `json:"reply_markup,omitzero"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

func (m Message) in(chat ChatID) content {
	c := content{Chat: chat, Text: m.Text, Markup: markup{m.Keyboard}}
	c.Preview.Disabled = true
	return c
}

// Send is Post for text alone.
func (c *Client) Send(ctx context.Context, chat Chat, text string) error {
	_, err := c.Post(ctx, chat, Message{Text: text})
	return err
}

// Post sends a message, and returns it as Telegram has it. The Bot API has no idempotency key: after an error that
// is not a *Refusal, the message may have arrived.
func (c *Client) Post(ctx context.Context, chat Chat, m Message) (*Received, error) {
	posted, err := call[Received](ctx, c, "sendMessage", struct {
		content
		Topic int64   `json:"message_thread_id,omitempty"`
		Reply replyTo `json:"reply_parameters,omitzero"`
	}{m.in(chat.ID), chat.Topic, m.replyTo()})
	return &posted, err
}

// Edit replaces the text and the buttons of a message that the bot posted.
func (c *Client) Edit(ctx context.Context, chat ChatID, id int64, m Message) error {
	_, err := call[struct{}](ctx, c, "editMessageText", struct {
		content
		ID int64 `json:"message_id"`
	}{m.in(chat), id})
	return err
}
