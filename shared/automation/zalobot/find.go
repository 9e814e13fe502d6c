package zalobot

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/zalobot"
)

// WebhookPath is where Zalo sends the bot's messages, while its chat is being looked for.
const WebhookPath = "/webhooks/zalo-bot"

// codeLife is how long a code works, at least, and how long a chat that sent it is offered.
const codeLife = time.Hour

// errTaken refuses to take a bot's messages from another program.
var errTaken = cause.New("zalo_bot_taken", "một chương trình khác đang nhận tin của bot này; hãy tạo bot mới, hoặc tự điền mã cuộc trò chuyện trong Cài đặt",
	"another program receives this bot's messages; make a new bot, or type the chat's id in the settings")

// Finder finds the team's chat: the owner sends a code to the bot there. Zalo
// keeps no message for later, and a phone's page sleeps while Zalo is open, so a shop
// with HTTPS listens by a webhook. Any other asks while its page is open.
type Finder struct {
	Bot
	// Signer needs no token, so the webhook works before a new one has reached every function.
	Signer seal.Signer
}

// GetMe proves the token.
func (b Bot) GetMe(ctx context.Context) (zalobot.Bot, error) {
	client, err := b.Client()
	if err != nil {
		return zalobot.Bot{}, err
	}
	me, err := client.GetMe(ctx)
	if err != nil {
		return me, Explain(err)
	}
	return me, nil
}

// Code is what the owner sends. Anybody can write to a bot.
func (f Finder) Code() string { return f.codeAt(time.Now()) }

func (f Finder) codeAt(at time.Time) string {
	signature := f.Signer.Sign(fmt.Sprint("code ", at.Truncate(codeLife).Unix()))
	return fmt.Sprintf("TT%08d", crc32.ChecksumIEEE([]byte(signature))%1e8)
}

// secret is what Zalo's calls to the webhook carry.
func (f Finder) secret() string { return f.Signer.Sign("webhook") }

// Polls reports whether the chat can be found only while Poll is called.
func (f Finder) Polls() bool { return !strings.HasPrefix(f.Settings.PublicURL, "https://") }

// Listen has Zalo send the bot's messages here.
func (f Finder) Listen(ctx context.Context) error {
	return f.withWebhook(ctx, func(client *zalobot.Client, _ bool) error {
		if f.Polls() {
			return nil
		}
		return client.SetWebhook(ctx, f.Settings.PublicURL+WebhookPath, f.secret())
	})
}

// StopListening undoes Listen.
func (f Finder) StopListening(ctx context.Context) error {
	return f.withWebhook(ctx, func(client *zalobot.Client, isSet bool) error {
		if !isSet {
			return nil
		}
		return client.DeleteWebhook(ctx)
	})
}

// withWebhook acts unless the bot's webhook is another program's.
func (f Finder) withWebhook(ctx context.Context, act func(client *zalobot.Client, isSet bool) error) error {
	client, err := f.Client()
	if err != nil {
		return err
	}
	address, err := client.Webhook(ctx)
	if err == nil && address != "" && address != f.Settings.PublicURL+WebhookPath {
		return errTaken
	}
	if err == nil {
		err = act(client, address != "")
	}
	if err != nil {
		return Explain(err)
	}
	return nil
}

// Poll waits a few seconds for a message.
func (f Finder) Poll(ctx context.Context) error {
	client, err := f.Client()
	if err != nil {
		return err
	}
	message, err := client.Next(ctx, 3)
	return errors.Join(err, f.hear(ctx, message))
}

// Sent reports whether a call to the webhook is Zalo's.
func (f Finder) Sent(header http.Header) bool {
	return !f.Signer.IsZero() && inbound.SameSecret(header.Get(zalobot.SecretHeader), f.secret())
}

// Receive takes the body of such a call.
func (f Finder) Receive(ctx context.Context, body []byte) error {
	return f.hear(ctx, zalobot.ParseWebhook(body))
}

const foundSubject = "zalo bot found "

// hear reaches the database only for a message with the code.
func (f Finder) hear(ctx context.Context, message zalobot.Received) error {
	said, now := strings.ToUpper(message.Text), time.Now()
	if !zalobot.IsChat(message.Chat.ID) || !strings.Contains(said, f.codeAt(now)) && !strings.Contains(said, f.codeAt(now.Add(-codeLife))) {
		return nil
	}
	return evidence.Note(ctx, f.DB, foundSubject+message.Chat.ID)
}

// Found returns the chats in which the code was lately sent, and not before since, newest first.
func Found(seen evidence.Seen, since time.Time) (chats []string) {
	newestFirst := func(a, b string) int { return seen[b].Compare(seen[a]) }
	for _, subject := range slices.SortedFunc(maps.Keys(seen), newestFirst) {
		if chat, ours := strings.CutPrefix(subject, foundSubject); ours && seen.Since(subject, since) && time.Since(seen[subject]) < codeLife {
			chats = append(chats, chat)
		}
	}
	return chats
}
