package telegram

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// Bot is who a token belongs to.
type Bot struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
}

// GetMe checks the token.
func (c *Client) GetMe(ctx context.Context) (Bot, error) {
	return call[Bot](ctx, c, "getMe", struct{}{})
}

// ChatInfo describes a chat that the bot knows.
type ChatInfo struct {
	Chat  Chat
	Type  string // private, group, supergroup or channel
	Title string // for a private chat, the person's name
	Forum bool
	// Started is what followed the last /start there. Only RecentChats gives it.
	Started string
}

type chatObject struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title"`
	FirstName string `json:"first_name"`
	Forum     bool   `json:"is_forum"`
}

func (c *Client) describe(o chatObject, topic int64) ChatInfo {
	return ChatInfo{Chat{Numbered(o.ID), topic}, o.Type, c.api.Quote(cmp.Or(o.Title, o.FirstName)), o.Forum, ""}
}

// GetChat checks that the bot can see chat, without posting in it.
func (c *Client) GetChat(ctx context.Context, chat Chat) (ChatInfo, error) {
	found, err := call[chatObject](ctx, c, "getChat", struct {
		Chat ChatID `json:"chat_id"`
	}{chat.ID})
	if err != nil {
		return ChatInfo{}, err
	}
	return c.describe(found, chat.Topic), nil
}

// MigratedTo returns the supergroup that a group has become, or 0. Telegram says
// so only to a call that would write there, so this shows the bot typing for a moment.
func (c *Client) MigratedTo(ctx context.Context, group ChatID) (int64, error) {
	_, err := call[bool](ctx, c, "sendChatAction", struct {
		Chat   ChatID `json:"chat_id"`
		Action string `json:"action"`
	}{group, "typing"})
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.MigratedTo != 0 {
		return refusal.MigratedTo, nil
	}
	return 0, err
}

// RecentChats returns the chats and topics in which the bot was added or
// addressed during the last day, from getUpdates. It confirms no update, so it
// takes nothing from another program that uses the bot. Telegram refuses it
// with 409 while the bot has a webhook.
func (c *Client) RecentChats(ctx context.Context) ([]ChatInfo, error) {
	type event struct {
		Chat    chatObject `json:"chat"`
		Thread  int64      `json:"message_thread_id"`
		InTopic bool       `json:"is_topic_message"`
		Text    string     `json:"text"`
	}
	updates, err := call[[]struct {
		Message    *event `json:"message"`
		Post       *event `json:"channel_post"`
		Membership *event `json:"my_chat_member"`
	}](ctx, c, "getUpdates", struct{}{})
	var chats []ChatInfo
	for _, update := range updates {
		e := cmp.Or(update.Message, update.Post, update.Membership)
		if e == nil {
			continue
		}
		if !e.InTopic {
			e.Thread = 0 // a chain of replies has a thread id too
		}
		info := c.describe(e.Chat, e.Thread)
		i := slices.IndexFunc(chats, func(known ChatInfo) bool { return known.Chat == info.Chat })
		if i < 0 {
			i, chats = len(chats), append(chats, info)
		}
		if words := strings.Fields(e.Text); len(words) == 2 && strings.HasPrefix(words[0], "/start") {
			chats[i].Started = words[1]
		}
	}
	return chats, err
}
