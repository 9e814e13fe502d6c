package notice_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
)

// lastWord waits for what the team is told last, since Telegram has a pace.
func lastWord(s *ruletest.Shop) standin.TelegramMessage {
	s.T.Helper()
	s.Rest()
	messages := s.Telegram.Messages()
	return messages[len(messages)-1]
}

func TestTheChatsLastWordOnAnOrderIsTrueAfterEachCorrection(t *testing.T) {
	s := ruletest.New(t)
	first, second := s.Book(), s.Book()
	says := func(wants ...string) {
		t.Helper()
		said := lastWord(s).Text
		for _, want := range wants {
			if !strings.Contains(said, want) || strings.Contains(said, "order.settled") {
				t.Errorf("%q is not in the last message: %s", want, said)
			}
		}
	}
	s.Receive(first.Code, 1_500_000)
	says("Paid in full")
	moved := s.Assign(1, second)
	says(second.Code+" (r2 · Lan): Paid in full", first.Code+" (r1 · Lan): 500.000đ short of the deposit")
	s.Undo(moved)
	says(first.Code+" (r1 · Lan): Paid in full", second.Code+" (r2 · Lan): 500.000đ short of the deposit")
	ignored := s.Ignore(1)
	says("Chủ ignored it", "1.500.000đ still owed")
	s.Undo(ignored)
	says(first.Code + " (r1 · Lan): Paid in full")
}

func TestANoticeThatIsSettledElsewhereLosesItsButtonsAndFollowsAnUndo(t *testing.T) {
	s := ruletest.New(t)
	webhook, err := s.Live.BotWebhook()
	if err != nil {
		t.Fatal(err)
	}
	webhook.PublicURL = "https://shop.example"
	if _, err := webhook.SetUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	order := s.Book()
	s.Receive("LAN "+order.Customer.Phone, 1_500_000)
	acts := func(m standin.TelegramMessage) bool {
		return slices.ContainsFunc(slices.Concat(m.Keyboard...), func(b standin.TelegramButton) bool { return b.Data != "" })
	}
	if notice := lastWord(s); !acts(notice) {
		t.Fatalf("the notice is %+v", notice)
	}
	assigned := s.Assign(1, order)
	if notice := lastWord(s); acts(notice) || !strings.HasSuffix(notice.Text, "✔️ Chủ assigned it to order "+order.Code) {
		t.Errorf("the notice is %+v", notice)
	}
	s.Undo(assigned)
	if s.Rest(); !strings.HasSuffix(s.Telegram.Messages()[0].Text, "↩️ Chủ put it back in To review") {
		t.Errorf("the notice is %s", s.Telegram.Messages()[0].Text)
	}
}
