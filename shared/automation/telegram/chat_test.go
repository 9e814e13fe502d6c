package telegram_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

const (
	botToken = "123456:AAE-not-a-real-token"
	otherID  = "-100456"
	groupID  = "-100123"
)

type group struct {
	lanetest.Lanes
	bot      *standin.Telegram
	chat     *telegram.Chat
	settings *config.Settings
}

func newGroup(t *testing.T, topic int64) group {
	t.Helper()
	bot := standin.NewTelegram(botToken, groupID, otherID)
	bot.Limit(20)
	s := &config.Settings{TelegramURL: lanetest.Serve(t, bot), TelegramBotToken: botToken, TelegramChatID: groupID}
	if topic != 0 {
		s.TelegramChatID += fmt.Sprint(":", topic)
	}
	l := lanetest.New(t, s, telegram.Handlers)
	chat, err := telegram.OpenChat(s, "TELEGRAM_CHAT_ID", s.TelegramChatID, l.DB, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return group{l, bot, chat, s}
}

// say queues texts as the shop does, so that they stay when they complete.
func (g group) say(t *testing.T, texts ...string) {
	t.Helper()
	var drafts []queue.Draft
	for _, text := range texts {
		drafts = append(drafts, queue.NewDraft(telegram.KindSend, telegram.Message{Text: text}))
	}
	g.Add(t, drafts...)
}

func (g group) expectPosted(t *testing.T, notices ...string) {
	t.Helper()
	if got := strings.Split(strings.TrimSpace(g.bot.Transcript()), "\n\n"); !slices.Equal(got, notices) {
		t.Errorf("posted %d notices, want %d: %.300q", len(got), len(notices), g.bot.Transcript())
	}
}

func TestPiledUpNoticesGoOutTogetherInOrder(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	var notices []string
	for i := range 210 { // past one batch
		notices = append(notices, fmt.Sprintf("%s đơn %03d", strings.Repeat("💰", 50), i)) // 108 units: 37 to a message
	}
	g.say(t, notices...)
	g.Drain(t)
	g.expectPosted(t, notices...)
	if got := g.bot.Requests(); got != 6 {
		t.Errorf("took %d requests, want 6", got)
	}
	g.Expect(t, `status = 'completed' AND attempts = 1`, 210)
}

func TestAFullMinuteIsWaitedOutByEveryDrainerAndLeavesRoomForAnAlert(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.say(t, slices.Repeat([]string{strings.Repeat("x", 4096)}, 25)...)
	if next := g.Drain(t); next.IsZero() {
		t.Error("no drainer is asked for")
	}
	g.SkipAhead(t)
	g.Drain(t)
	g.Expect(t, `status = 'pending' AND attempts = 0`, 6)
	if err := g.chat.Send(t.Context(), "alert", ""); err != nil || g.bot.Throttled() > 0 {
		t.Errorf("%v, after %d refusals", err, g.bot.Throttled())
	}
}

func TestRetryAfterPausesTheChatForAllDrainersAtNoAttempt(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.bot.FailNext(standin.Mishap{Status: 429, RetryAfter: 240})
	g.say(t, "one")
	asked := time.Now()
	if next := g.Drain(t); next.Sub(asked) < 239*time.Second {
		t.Errorf("the next drainer is asked for at %v", next)
	}
	g.say(t, "two")
	g.Drain(t)
	g.Expect(t, `status = 'pending' AND attempts = 0 AND retry_count = 0`, 2)
	g.SkipAhead(t)
	g.Drain(t)
	g.expectPosted(t, "one", "two")
}

func TestAMigratedGroupIsFollowedAndRemembered(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.bot.Migrate(groupID, -1004503599627370)
	for _, text := range []string{"one", "two"} {
		g.say(t, text)
		g.Drain(t)
	}
	g.expectPosted(t, "one", "two")
	if chat, requests := g.bot.Messages()[1].Chat, g.bot.Requests(); chat != "-1004503599627370" || requests != 3 {
		t.Errorf("posted to %s, in %d requests", chat, requests)
	}
}

func TestATopicIsUsedWhileItExists(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 45)
	for i, topic := range []int64{45, 0} {
		g.bot.Join(groupID, topic)
		g.say(t, "hi")
		g.Drain(t)
		if got := g.bot.Messages(); len(got) != i+1 || got[i].Topic != topic {
			t.Fatalf("posted %+v", got)
		}
	}
}

func TestABotThatIsShutOutKeepsItsNoticesAndSaysWhy(t *testing.T) {
	t.Parallel()
	for cause, shutOut := range map[string]func(*standin.Telegram){
		"token":  func(bot *standin.Telegram) { bot.SetToken("another") },
		"kicked": func(bot *standin.Telegram) { bot.Kick(groupID) },
		"chat not found": func(bot *standin.Telegram) {
			bot.FailAlways(standin.Mishap{Status: 400, Body: "chat not found"})
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, 0)
			shutOut(g.bot)
			g.say(t, "one", "two")
			g.DrainUntil(t, "health names the cause", func() bool {
				health, err := queue.Health().From(t.Context(), g.DB)
				return err == nil && strings.Contains(health[0].Blocked, cause)
			})
			g.Expect(t, `status = 'pending' AND attempts = 0`, 2)

			g.bot.SetToken(botToken)
			g.bot.Join(groupID)
			g.bot.Recover()
			if err := queue.Resume(t.Context(), g.DB); err != nil {
				t.Fatal(err)
			}
			g.Drain(t)
			g.expectPosted(t, "one", "two")
		})
	}
}

func TestABadNoticeFailsAlone(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.bot.RefuseText("poison")
	g.say(t, "a", "b", "poison", "c", " ", "d", strings.Repeat("💰", 2049), "e")
	g.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) VALUES ('telegram.send', '[1]')`)
	g.Drain(t)
	g.expectPosted(t, "a", "b", "c", "d", "e")
	g.Expect(t, `status = 'failed'`, 4)
}

func TestNoticesOutlastAnOutage(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.bot.FailNext(standin.Mishap{Reset: true}, standin.Mishap{Status: 502})
	g.say(t, "one")
	g.Drain(t)
	g.expectPosted(t, "one")
	g.Expect(t, `status = 'completed' AND retry_count = 2`, 1)
}

func TestAnAlertNeedsNoDatabase(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.DB.Close()
	g.bot.Migrate(groupID, -100456)
	g.bot.FailNext(standin.Mishap{Status: 429, RetryAfter: 1})
	if err := g.chat.Send(t.Context(), "Database down", strings.Repeat("one line \xff\x00of many\n", 5000)); err != nil {
		t.Fatal(err)
	}
	got := g.bot.Messages()
	if len(got) < 3 || len(got) > 4 || !strings.HasPrefix(got[0].Text, "Database down\n") || !strings.HasSuffix(got[len(got)-1].Text, "…") {
		t.Errorf("posted %d messages: %.100q", len(got), g.bot.Transcript())
	}
}

func TestAnAlertThatIsNotPostedIsAnError(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 0)
	g.bot.FailNext(standin.Mishap{Status: 429, RetryAfter: 3600})
	if err := g.chat.Send(t.Context(), "subject", "text"); err == nil {
		t.Error("Send reported success")
	}
}
