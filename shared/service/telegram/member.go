package telegram

import (
	"context"
	"errors"
	"regexp"
)

// Somebody whom a chat has never seen is an error, and not a status.
var noSuchMember = regexp.MustCompile(`(?i)(user|member) not found|(PARTICIPANT|USER)_ID_INVALID|USER_NOT_PARTICIPANT`)

// HasMember reports whether an account is in a chat, or in the supergroup that it has
// become. Telegram promises an answer only to a bot that is an admin there.
func (c *Client) HasMember(ctx context.Context, chat ChatID, account int64) (bool, error) {
	type member struct {
		Status   string `json:"status"`
		IsMember bool   `json:"is_member"` // given only with the status restricted
	}
	ask := func(chat ChatID) (member, error) {
		return call[member](ctx, c, "getChatMember", struct {
			Chat ChatID `json:"chat_id"`
			User int64  `json:"user_id"`
		}{chat, account})
	}
	found, err := ask(chat)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.MigratedTo != 0 {
		found, err = ask(Numbered(refusal.MigratedTo))
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.BadRequest() && noSuchMember.MatchString(refusal.Description) {
		return false, nil
	}
	gone := found.Status == "left" || found.Status == "kicked" || found.Status == "restricted" && !found.IsMember
	return err == nil && !gone, err
}
