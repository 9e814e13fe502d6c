package bot_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/staff"
)

// The team's Telegram accounts. The stranger is in the chat, and is not linked.
const lan, minh, viewer, stranger = 11, 12, 13, 99

// team is a running shop whose bot is set up.
type team struct {
	*rig.Rig
	t      *testing.T
	app    *app.App
	people map[int64]staff.Person
}

func newTeam(t *testing.T, prepare ...func(*rig.Rig)) team {
	t.Helper()
	r := rig.New(t, pgtest.New(t))
	for _, change := range prepare {
		change(r)
	}
	s := team{r, t, r.Start(t), map[int64]staff.Person{}}
	webhook, err := s.app.BotWebhook()
	s.check(err)
	_, err = webhook.SetUp(t.Context())
	s.check(err)
	s.hire(lan, "Lan", staff.Staff)
	s.hire(minh, "Minh", staff.Owner)
	s.hire(viewer, "Kế toán", staff.Viewer)
	return s
}

func (s team) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s team) hire(account int64, name string, role staff.Role) {
	s.t.Helper()
	person, err := s.app.Staff.Add(s.t.Context(), name, role)
	s.check(err)
	s.people[account], err = s.app.Staff.LinkTelegram(s.t.Context(), s.app.Staff.LinkCode(person), account)
	s.check(err)
}

// deliver returns the text of the webhook's own answer.
func (s team) deliver(update standin.TelegramUpdate) string {
	s.t.Helper()
	reply, err := s.Telegram.Deliver(s.t.Context(), update)
	if err != nil || reply.Status != http.StatusOK {
		s.t.Errorf("the update got %d, %v", reply.Status, err)
	}
	return reply.Text
}

// settled returns the newest message, once all have been sent. It forgets the
// minute's messages, so that no test waits for Telegram's limit.
func (s team) settled() standin.TelegramMessage {
	s.t.Helper()
	s.Settle(s.t)
	s.PG.Exec(s.t, `UPDATE tingting.telegram_chats SET sent_at = '{}'`)
	messages := s.Telegram.Messages()
	if len(messages) == 0 {
		s.t.Fatal("nothing was posted")
	}
	return messages[len(messages)-1]
}

// say types in the team's chat, and returns the reply.
func (s team) say(account int64, text string) standin.TelegramMessage {
	s.t.Helper()
	s.deliver(s.Telegram.Typed(account, standin.TeamChat, 0, text))
	return s.settled()
}

// receive returns the notice of a transfer.
func (s team) receive(id, amount int64, memo string) standin.TelegramMessage {
	s.t.Helper()
	s.Pay(s.t, standin.Payment{ID: id, Amount: amount, Memo: memo})
	return s.settled()
}

func (s team) tapped(account int64, seen standin.TelegramMessage, label string) standin.TelegramUpdate {
	s.t.Helper()
	button, found := seen.Button(label)
	if !found {
		s.t.Fatalf("no button %q in %+v", label, seen)
	}
	return s.Telegram.Tapped(account, seen, button.Data)
}

// now returns a message as it has become.
func (s team) now(m standin.TelegramMessage) standin.TelegramMessage {
	s.t.Helper()
	s.settled()
	return s.Telegram.Messages()[m.ID-1]
}

func (s team) says(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q lacks %q", text, part)
		}
	}
}

func (s team) count(rows string, want int64) {
	s.t.Helper()
	if got := s.PG.Int(s.t, `SELECT count(*) FROM tingting.`+rows); got != want {
		s.t.Errorf("%d rows in %s, want %d", got, rows, want)
	}
}
