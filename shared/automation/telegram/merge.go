package telegram

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/telegram"
)

const (
	separator = "\n\n"
	// mostButtons is below the hundred or so that Telegram takes. A notice past
	// it goes without its buttons, so that buttons never cost a sale a message.
	mostButtons = 80
	// markRoom is the room that a notice's number takes, as in "[12] ".
	markRoom = 5
)

// oneMessage returns as many of the first notices as fit a message, and always the first.
func oneMessage(waiting []Message) []Message {
	var notices []Message
	length := -len(separator)
	for _, notice := range waiting {
		length += len(separator) + plain.Units(notice.Text)
		if len(notice.Buttons) > 0 {
			length += markRoom
		}
		blank := strings.TrimSpace(notice.Text) == ""
		if len(notices) > 0 && (length > telegram.MaxText || blank) {
			break
		}
		notices = append(notices, notice)
		if blank { // Telegram refuses it, alone
			break
		}
	}
	return notices
}

// merge makes one message of notices. Where there are several, a number ties
// each notice to its buttons. Unless taps arrive, it keeps only the links.
// marks gives the number of each transaction's notice.
func merge(notices []Message, tapsArrive bool) (message telegram.Message, marks map[int64]string) {
	marks = map[int64]string{}
	var texts []string
	var marked, buttons int
	for _, notice := range notices {
		if !tapsArrive {
			notice.Buttons = slices.DeleteFunc(slices.Clone(notice.Buttons), func(b Button) bool { return b.URL == "" })
		}
		if len(notice.Buttons) == 0 || buttons+len(notice.Buttons) > mostButtons {
			texts = append(texts, notice.Text)
			continue
		}
		marked, buttons = marked+1, buttons+len(notice.Buttons)
		var mark string
		if len(notices) > 1 {
			mark = fmt.Sprintf("[%d] ", marked)
		}
		texts = append(texts, mark+notice.Text)
		if notice.Transaction != 0 {
			marks[notice.Transaction] = mark
		}
		var keys []telegram.Button
		for _, b := range notice.Buttons {
			keys = append(keys, telegram.Button{Text: mark + b.Text, Data: b.Data, URL: b.URL})
		}
		// A phone shows two labels side by side without cutting them.
		message.Keyboard = slices.AppendSeq(message.Keyboard, slices.Chunk(keys, 2))
	}
	message.Text = strings.Join(texts, separator)
	return message, marks
}

var markForm = regexp.MustCompile(`^\[\d+\] `)

// markOf returns the number of a button's notice, as merge wrote it, or "" if the notice is alone.
func markOf(b telegram.Button) string { return markForm.FindString(b.Text) }
