package telegram_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/queue"
	api "github.com/tingting/tingting/shared/service/telegram"
)

var (
	tap  = telegram.Button{Text: "Gán", Data: "a"}
	link = telegram.Button{Text: "Mở", URL: "https://shop.example/1"}
)

func (g group) setUpWebhook(t *testing.T) {
	t.Helper()
	g.Exec(t, `INSERT INTO tingting.telegram_webhooks VALUES ('123456', 'https://shop.example', '')`)
}

func (g group) expectMessage(t *testing.T, text string, labels ...string) {
	t.Helper()
	messages := g.bot.Messages()
	last := messages[len(messages)-1]
	var got []string
	for _, button := range slices.Concat(last.Keyboard...) {
		got = append(got, button.Text)
	}
	if last.Text != text || !slices.Equal(got, labels) {
		t.Errorf("got %.300q with %q", last.Text, got)
	}
}

// note is a tap on the first message as it was posted.
func (g group) note(t *testing.T, seen *api.Received, label, note string) {
	t.Helper()
	if err := telegram.Note(t.Context(), g.DB, seen, api.Button{Text: label}, note); err != nil {
		t.Fatal(err)
	}
}

func (g group) seen(t *testing.T) *api.Received {
	t.Helper()
	update, err := api.ParseUpdate(g.bot.Tapped(1, g.bot.Messages()[0], "a"))
	if err != nil {
		t.Fatal(err)
	}
	return update.Tap.Message
}

func TestButtonsThatNeedTheWebhookAreLeftOutUntilItIsSetUp(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.Add(t, telegram.Notice("one", tap, link))
	g.Drain(t)
	g.expectMessage(t, "one", "Mở")
	g.setUpWebhook(t)
	g.Add(t, telegram.Notice("two", tap, link))
	g.Drain(t)
	g.expectMessage(t, "two", "Gán", "Mở")
}

func TestALinkThatTelegramRefusesCostsOnlyItself(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.setUpWebhook(t)
	g.Add(t, telegram.Notice("one", tap, telegram.Button{Text: "Mở", URL: "http://localhost/1"}))
	g.Drain(t)
	g.expectMessage(t, "one", "Gán")
}

func TestTapsOnOneOldCopyOfAMessageAllShowAndOnlyTheFirstPerNoticeCounts(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.setUpWebhook(t)
	g.Add(t, telegram.Notice("one", tap, link), telegram.Notice("plain"), telegram.Notice("two", tap), telegram.Notice("three", tap))
	g.Drain(t)
	const posted = "[1] one\n\nplain\n\n[2] two\n\n[3] three"
	g.expectMessage(t, posted, "[1] Gán", "[1] Mở", "[2] Gán", "[3] Gán")

	seen := g.seen(t)
	g.note(t, seen, "[3] Gán", "Lan")
	g.Drain(t)
	g.note(t, seen, "[1] Gán", "Minh")
	g.note(t, seen, "[3] Gán", "late")
	g.Expect(t, `true`, 1)
	g.Drain(t)
	g.expectMessage(t, posted+"\n\n[1] Minh\n[3] Lan", "[1] Mở", "[2] Gán")
}

func TestANoteGoesOnAButtonWhenItsMessageIsFull(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.setUpWebhook(t)
	full := strings.Repeat("x", api.MaxText)
	g.Add(t, telegram.Notice(full, tap))
	g.Drain(t)
	g.note(t, g.seen(t), "Gán", "Lan")
	g.Drain(t)
	g.expectMessage(t, full, "Lan")
}

func TestButtonsNeverCostASaleAMessage(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.setUpWebhook(t)
	for i := range 100 {
		g.Add(t, telegram.Notice(fmt.Sprint("notice ", i), tap, tap, link))
	}
	g.Drain(t)
	if messages := g.bot.Messages(); len(messages) != 1 || len(messages[0].Keyboard) == 0 || !strings.HasSuffix(messages[0].Text, "\n\nnotice 99") {
		t.Errorf("got %+v", messages)
	}
}

func TestAnotherChatHasItsOwnLaneAndPace(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.Exec(t, `INSERT INTO tingting.telegram_chats (chat, sent_at) VALUES ($1, array_fill(now(), ARRAY[19]))`, groupID)
	g.Exec(t, `INSERT INTO tingting.task_lanes (kind, failures) VALUES ('telegram:-7', 12)`) // so that one drain is one try
	kind := telegram.Action{Settings: g.settings, DB: g.DB, Log: slog.Default()}
	g.Handlers = append(g.Handlers, lanetest.Sending(kind))
	to := func(chat, text string) queue.Draft {
		return lanetest.Job(kind, "", lanetest.Field("chat", chat), lanetest.Field("text", text))
	}
	g.Add(t, telegram.Notice("team"), to("-7", "unknown chat"), to(" "+otherID, "kitchen"))
	g.Drain(t)
	if messages := g.bot.Messages(); len(messages) != 1 || messages[0].Chat != otherID {
		t.Errorf("got %+v", messages)
	}
	g.Expect(t, `status = 'pending'`, 2)
}

func TestErasingACustomerReachesAMessageThatIsKeptForEdits(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.setUpWebhook(t)
	g.Add(t, telegram.Notice("DH1001 (Chị Mai)", tap))
	g.Drain(t)
	g.note(t, g.seen(t), "Gán", "Lan")
	batch := &pgx.Batch{}
	telegram.EraseIn(batch, []string{"DH1001"}, []string{"Chị Mai"})
	if err := g.DB.SendBatch(t.Context(), batch).Close(); err != nil {
		t.Fatal(err)
	}
	if kept := g.Strings(t, `SELECT original ->> 'text' FROM tingting.telegram_messages`)[0]; strings.Contains(kept, "Mai") || !strings.Contains(kept, "DH1001") {
		t.Errorf("kept %q", kept)
	}
}
