package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"mime/multipart"
	"strconv"
)

// PostPhoto is Post with a PNG above the text, which may have at most 1,024 plain.Units.
func (c *Client) PostPhoto(ctx context.Context, chat Chat, png []byte, m Message) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	err := errors.Join(form.WriteField("chat_id", string(chat.ID)), form.WriteField("caption", m.Text))
	if chat.Topic != 0 {
		err = errors.Join(err, form.WriteField("message_thread_id", strconv.FormatInt(chat.Topic, 10)))
	}
	if m.ReplyTo != 0 {
		err = errors.Join(err, writeJSON(form, "reply_parameters", m.replyTo()))
	}
	if len(m.Keyboard) > 0 {
		err = errors.Join(err, writeJSON(form, "reply_markup", markup{m.Keyboard}))
	}
	if err != nil {
		return err
	}
	file, err := form.CreateFormFile("photo", "qr.png")
	if err != nil {
		return err
	}
	if _, err := file.Write(png); err != nil {
		return err
	}
	if err := form.Close(); err != nil {
		return err
	}
	_, err = exchange[struct{}](ctx, c, "sendPhoto", form.FormDataContentType(), body.Bytes())
	return err
}

func writeJSON[T any](form *multipart.Writer, name string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return form.WriteField(name, string(text))
}
