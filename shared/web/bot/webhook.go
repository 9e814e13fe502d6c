package bot

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/telegram"
)

// Path is where Telegram sends updates.
const Path = "/webhooks/telegram"

// Webhook is how Telegram reaches the shop. A bot has only one, so it is never
// set unasked, and never in place of another program's.
type Webhook struct {
	Client    *telegram.Client
	DB        *store.DB
	Signer    seal.Signer
	Chats     []telegram.Chat // in which the team may work
	PublicURL string
	Language  i18n.Language
}

// secret names the bot, so that a command for another bot can be dropped without asking Telegram.
func (w *Webhook) secret(name string) string {
	return name + "-" + w.Signer.Sign(w.Client.BotID+" "+name)
}

func (w *Webhook) botNamedBy(secret string) (name string, authentic bool) {
	name, signature, _ := strings.Cut(secret, "-")
	return name, w.Signer.Verify(w.Client.BotID+" "+name, signature)
}

func (w *Webhook) keyCheck() string { return w.Signer.Sign("key check") }

// State says whose a bot's webhook is.
type State int

// The states.
const (
	None     State = iota
	Ours           // and up to date
	Outdated       // ours, but with an earlier address or key
	Foreign        // another program's
)

// Status is the bot's webhook as Telegram reports it.
type Status struct {
	State State
	telegram.Webhook
	// Expected is set if notices show buttons that need the webhook.
	Expected bool
}

// Host is all of the address that may be shown: another program's may hold a key.
func (s Status) Host() string {
	address, err := url.Parse(s.URL)
	if err != nil {
		return "another address"
	}
	return address.Host
}

// Status asks Telegram, and changes nothing.
func (w *Webhook) Status(ctx context.Context) (Status, error) {
	var setURL, keyCheck string
	err := w.DB.QueryRow(ctx, `SELECT url, key_check FROM tingting.telegram_webhooks WHERE bot = $1`, w.Client.BotID).Scan(&setURL, &keyCheck)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Status{}, err
	}
	status := Status{Expected: setURL != ""}
	if status.Webhook, err = w.Client.GetWebhook(ctx); err != nil {
		return Status{}, err
	}
	switch here := w.PublicURL + Path; {
	case status.URL == "":
		status.State = None
	case status.URL != here && status.URL != setURL:
		status.State = Foreign
	case status.URL == here && setURL == here && !w.Signer.IsZero() && keyCheck == w.keyCheck():
		status.State = Ours
	default:
		status.State = Outdated
	}
	return status, nil
}

// SetUp points the bot at the shop, and returns the bot's name. It may be run again at any time.
func (w *Webhook) SetUp(ctx context.Context) (name string, err error) {
	switch {
	case w.Signer.IsZero():
		return "", fault.Invalid("no_key", "TINGTING_ENCRYPTION_KEY is not set")
	case w.PublicURL == "":
		return "", fault.Invalid("no_public_url", "TINGTING_PUBLIC_URL is not set, and Telegram needs an https address to call")
	}
	status, err := w.Status(ctx)
	if err != nil {
		return "", err
	}
	if status.State == Foreign {
		return "", fault.Conflict("webhook_taken", "this bot already sends its updates to %s, and a bot has only one webhook, so nothing was changed. "+
			"Make another bot for Tingting with @BotFather, or turn off the Telegram trigger in that program", status.Host())
	}
	me, err := w.Client.GetMe(ctx)
	if err != nil {
		return "", err
	}
	// A command that was typed before there was a webhook must not make an order now.
	if err := w.Client.SetWebhook(ctx, w.PublicURL+Path, w.secret(me.Username), status.State == None); err != nil {
		if refusal, ok := errors.AsType[*telegram.Refusal](err); ok && refusal.BadRequest() {
			return "", fmt.Errorf("%w. TINGTING_PUBLIC_URL must be an https address that the internet reaches, on port 443, 80, 88 or 8443", err)
		}
		return "", err
	}
	_, err = w.DB.Exec(ctx, `
		INSERT INTO tingting.telegram_webhooks (bot, url, key_check) VALUES ($1, $2, $3)
		ON CONFLICT (bot) DO UPDATE SET url = excluded.url, key_check = excluded.key_check`, w.Client.BotID, w.PublicURL+Path, w.keyCheck())
	if err != nil {
		return "", err
	}
	if err := w.setMenus(ctx); err != nil {
		return "", fmt.Errorf("the webhook is set, but the menu of commands is not: %w", err)
	}
	return me.Username, nil
}

func (w *Webhook) setMenus(ctx context.Context) error {
	for _, chat := range w.Chats {
		err := w.Client.SetCommands(ctx, chat.ID, menu(w.Language))
		refusal, refused := errors.AsType[*telegram.Refusal](err)
		if refused && refusal.MigratedTo != 0 {
			err = w.Client.SetCommands(ctx, telegram.Numbered(refusal.MigratedTo), menu(w.Language))
		}
		// A channel has no menu, and doctor reports a chat that the bot cannot see.
		if err != nil && (!refused || !refusal.BadRequest()) {
			return err
		}
	}
	return nil
}

// TurnOff ends the shop's webhook, and leaves another program's alone. Notices then have links only.
func (w *Webhook) TurnOff(ctx context.Context) error {
	status, err := w.Status(ctx)
	if err != nil {
		return err
	}
	if status.State == Ours || status.State == Outdated {
		if err := w.Client.DeleteWebhook(ctx); err != nil {
			return err
		}
	}
	_, err = w.DB.Exec(ctx, `DELETE FROM tingting.telegram_webhooks WHERE bot = $1`, w.Client.BotID)
	return err
}
