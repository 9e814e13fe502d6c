package console

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

// botPatience keeps a page from waiting long for Telegram.
const botPatience = 2 * time.Second

// botName returns the bot's username, or why a message to it would not reach the shop.
func (c *Console) botName(ctx context.Context) (string, error) {
	if c.BotName == nil {
		return "", fault.NotFound("no_bot", "TINGTING_TELEGRAM_BOT_TOKEN is not set")
	}
	ctx, cancel := context.WithTimeout(ctx, botPatience)
	defer cancel()
	name, err := c.BotName(ctx)
	switch {
	case err != nil:
		c.Log.WarnContext(ctx, "the bot's webhook could not be read", "error", err)
		return "", fault.Unavailable("bot_unreachable", "Telegram did not answer")
	case name == "":
		return "", fault.Conflict("bot_not_set_up", "the bot has no webhook")
	}
	return name, nil
}

func startURL(bot, parameter string) string {
	return "https://t.me/" + url.PathEscape(bot) + "?start=" + parameter
}

// doorBot is the bot that the login page offers. Anybody can open that page, so
// Telegram is asked only a few times a minute, and otherwise its last answer stands.
type doorBot struct {
	mu      sync.Mutex
	name    string
	foundAt time.Time
	asks    guesses
}

// botLoginURL opens the chat in which the bot gives a link to the page next. It is empty if the bot cannot answer.
func (c *Console) botLoginURL(ctx context.Context, next string) string {
	door := &c.doorBot
	door.mu.Lock()
	defer door.mu.Unlock()
	if time.Since(door.foundAt) > time.Minute && door.asks.take("") {
		name, err := c.botName(ctx)
		if err == nil {
			door.foundAt = time.Now()
			door.asks.giveBack("")
		}
		if fault.Code(err) != "bot_unreachable" {
			door.name = name
		}
	}
	if door.name == "" {
		return ""
	}
	return startURL(door.name, staff.LoginRequest(next))
}
