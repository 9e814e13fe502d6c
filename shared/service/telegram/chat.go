package telegram

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Chat is where a message goes.
type Chat struct {
	ID    ChatID
	Topic int64 // in a forum; 0 for none
}

// ChatID is a chat's number, or the @name of a public one.
type ChatID string

// Numbered returns the ChatID of a chat's number.
func Numbered(id int64) ChatID { return ChatID(strconv.FormatInt(id, 10)) }

// IsBasicGroup reports whether the chat is a group that can still become a supergroup.
func (id ChatID) IsBasicGroup() bool {
	const firstSupergroup = -1_000_000_000_000
	number, err := strconv.ParseInt(string(id), 10, 64)
	return err == nil && number < 0 && number > firstSupergroup
}

// MarshalJSON writes a number as a number.
func (id ChatID) MarshalJSON() ([]byte, error) {
	if number, err := strconv.ParseInt(string(id), 10, 64); err == nil {
		return json.Marshal(number)
	}
	return json.Marshal(string(id))
}

var publicName = regexp.MustCompile(`^@[A-Za-z]\w{2,31}$`)

// ParseChat reads an id or @name, with a forum topic after a colon:
// -1001234567890:45. Its errors do not quote s, which may be a misplaced token.
func ParseChat(s string) (Chat, error) {
	id, topic, hasTopic := strings.Cut(strings.TrimSpace(s), ":")
	var chat Chat
	switch number, err := strconv.ParseInt(id, 10, 64); {
	case err == nil && number != 0:
		chat.ID = Numbered(number)
	case publicName.MatchString(id):
		chat.ID = ChatID(id)
	case strings.Contains(s, "t.me/"), strings.Contains(s, "://"):
		return Chat{}, errors.New("is a link, but must be a chat id such as -1001234567890, or a public @name")
	default:
		return Chat{}, errors.New("must be a chat id such as -1001234567890, or a public @name")
	}
	if !hasTopic {
		return chat, nil
	}
	number, err := strconv.ParseInt(topic, 10, 32)
	switch {
	case err == nil && number > 0:
		chat.Topic = number
		return chat, nil
	case len(topic) > 20:
		return Chat{}, errors.New("looks like a bot's token, but must be a chat id such as -1001234567890")
	}
	return Chat{}, errors.New("must have a topic's number after the colon, as in -1001234567890:45")
}

// String returns the form that ParseChat reads.
func (c Chat) String() string {
	if c.Topic == 0 {
		return string(c.ID)
	}
	return string(c.ID) + ":" + strconv.FormatInt(c.Topic, 10)
}
