package telegram

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// reply is the payload of kindReply.
type reply struct {
	Message
	Chat string `json:"chat"`
	To   int64  `json:"reply_to"`
	QR   string `json:"qr,omitempty"`
}

// Reply drafts the answer to a person's command. If qr is not empty, it is drawn
// above the text. Replies share their chat's limit with notices, but are in
// another lane, so they do not wait behind a sale's backlog.
func Reply(to *telegram.Received, text, qr string, buttons ...Button) queue.Draft {
	message := Message{Text: plain.Text(text), Buttons: buttons}
	return queue.NewSend(kindReply, reply{message, to.Where().String(), to.ID, qr}).In(laneOf(string(to.Where().ID)))
}

// reply works one kindReply. c is the team's chat.
func (c *Chat) reply(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	var r reply
	if err := json.Unmarshal(tasks[0].Payload, &r); err != nil {
		return []queue.Outcome{queue.Fail(err)}
	}
	to, err := c.other(r.Chat)
	if err != nil {
		return []queue.Outcome{queue.Fail(err)}
	}
	message, _ := merge([]Message{r.Message}, true)
	message.ReplyTo = r.To
	var photo []byte
	if r.QR != "" {
		if photo, err = vietqr.PNG(r.QR); err != nil {
			return []queue.Outcome{queue.Fail(err)}
		}
	}
	return []queue.Outcome{to.paced(ctx, true, func(past *history) error {
		_, err := to.post(ctx, past, message, photo)
		if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && photo != nil && refusal.BadRequest() {
			// A group can forbid photos. The text has the pay link.
			_, err = to.post(ctx, past, message, nil)
		}
		return err
	})}
}
