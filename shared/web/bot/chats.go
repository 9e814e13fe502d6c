package bot

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/service/telegram"
)

// chats knows, without the database, whether a chat is one of the shop's.
type chats struct {
	client     *telegram.Client
	configured []telegram.Chat

	mu       sync.Mutex
	migrated []int64 // the supergroups that configured groups have become
	askedAt  time.Time
}

// askEvery bounds the calls to Telegram that a stranger's group can cause.
const askEvery = time.Minute

func (c *chats) has(ctx context.Context, place telegram.Place) bool {
	isPlace := func(chat telegram.Chat) bool {
		return chat.ID == telegram.Numbered(place.ID) || strings.EqualFold(string(chat.ID), "@"+place.Username)
	}
	return slices.ContainsFunc(c.configured, isPlace) || place.Type == "supergroup" && c.became(ctx, place.ID)
}

// became reports whether a configured group is now this supergroup. Making the
// bot an admin is enough to give a group a new id.
func (c *chats) became(ctx context.Context, id int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.migrated, id) || time.Since(c.askedAt) < askEvery {
		return slices.Contains(c.migrated, id)
	}
	c.askedAt = time.Now()
	for _, chat := range c.configured {
		if !chat.ID.IsBasicGroup() {
			continue
		}
		if to, err := c.client.MigratedTo(ctx, chat.ID); err == nil && to != 0 && !slices.Contains(c.migrated, to) {
			c.migrated = append(c.migrated, to)
		}
	}
	return slices.Contains(c.migrated, id)
}
