package zalobot_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type chat struct {
	lanetest.Lanes
	zalo *standin.ZaloBot
}

func newChat(t *testing.T) chat {
	t.Parallel()
	world := standin.NewWorld()
	t.Cleanup(world.Close)
	zalo := world.AddZaloBot()
	settings, err := config.From(world.Settings)
	if err != nil {
		t.Fatal(err)
	}
	return chat{lanetest.New(t, settings, func(s *config.Settings, db *store.DB, log *slog.Logger) ([]queue.Handler, error) {
		return zalobot.Bot{Settings: s, DB: db, Log: log}.Handlers(), nil
	}), zalo}
}

// later lets the wait for company pass, and drains.
func (c chat) later(t *testing.T) {
	c.Exec(t, `UPDATE tingting.zalo_bot_messages SET last_at = last_at - interval '1 hour'`)
	c.SkipAhead(t)
	c.Drain(t)
}

func TestARushGoesInFewMessagesEachOfWhichIsCounted(t *testing.T) {
	c := newChat(t)
	var want []string
	var drafts []queue.Draft
	for i := range 300 {
		want = append(want, fmt.Sprintf("💰 +%d.000đ · đơn DH%d\nĐã thanh toán đủ", i, i))
		drafts = append(drafts, zalobot.Notice(want[i]))
	}
	c.Add(t, append(drafts, zalobot.Notice(strings.Repeat("💰", 3000)))...)
	c.DrainUntil(t, "only the last waits for company", func() bool { return c.Int(t, `SELECT count(*) FROM tingting.task_queue`) <= 1 })
	c.later(t)
	c.Expect(t, `true`, 0)
	var got []string
	for _, m := range c.zalo.Messages() {
		got = append(got, strings.Split(m.Text, "\n\n")...)
	}
	if sent := len(c.zalo.Messages()); sent > 9 || !slices.Equal(got[:300], want) || c.Int(t, `SELECT sum(sent) FROM tingting.zalo_bot_messages`) != int64(sent) {
		t.Errorf("%d messages hold %d notices", sent, len(got))
	}
}

func TestNoticesWaitForCompanyAfterAMessage(t *testing.T) {
	c := newChat(t)
	for _, text := range []string{"one", "two", "three"} {
		c.Add(t, zalobot.Notice(text))
		c.Exec(t, `UPDATE tingting.zalo_bot_messages SET sent = 2990`)
		c.Drain(t)
	}
	c.later(t)
	if got := c.zalo.Transcript(); got != "one\ntwo\n\nthree\n" {
		t.Errorf("Zalo got %q", got)
	}
}

func TestSendNowEndsALongWaitOnce(t *testing.T) {
	s, zalo := newShop(t)
	s.Put(`{name: new, when: order.created, do: [{zalo_bot: {text: "new {{ order.reference }}"}}]}`)
	s.Book()
	s.Settle(t)
	s.PG.Exec(t, `UPDATE tingting.zalo_bot_messages SET sent = 2990`)
	for _, text := range []string{"new r2", "new r3"} {
		s.Book()
		pgtest.Eventually(t, "the message is put off", func() bool {
			return s.PG.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE code = 'zalo_bot_saving' AND owner IS NULL AND closed_until > now()`) == 1
		})
		s.SendNow()
		pgtest.Eventually(t, "the chat hears "+text, func() bool { return strings.Contains(zalo.Transcript(), text) })
		s.Settle(t)
	}
}

func TestEachRefusalIsToldApart(t *testing.T) {
	c := newChat(t)
	c.Add(t, zalobot.Notice("one"))
	for code, want := range map[int]string{401: "zalo_bot_token", 410: "zalo_bot_chat", 422: "zalo_bot_chat", 429: "zalo_bot_quota", 403: ""} {
		c.zalo.FailAlways(standin.Mishap{Status: code, Body: "about " + c.zalo.Token})
		c.Exec(t, `DELETE FROM tingting.task_lanes`)
		c.SkipAhead(t)
		c.DrainUntil(t, "Zalo is asked", func() bool {
			return c.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE problem <> ''`)+c.Int(t, `SELECT sum(retry_count) FROM tingting.task_queue`) > 0
		})
		held := strings.Join(c.Strings(t, `SELECT code || problem FROM tingting.task_lanes WHERE problem <> ''`), "")
		if !strings.HasPrefix(held, want) || (held == "") != (want == "") || strings.Contains(held+c.StoredErrors(t), c.zalo.Token) {
			t.Errorf("%d holds the lane with %q", code, held)
		}
		c.Exec(t, `UPDATE tingting.task_queue SET retry_count = 0`)
	}
	c.zalo.Recover()
	c.later(t)
	if got := c.zalo.Transcript(); got != "one\n" || c.Int(t, `SELECT sum(sent) FROM tingting.zalo_bot_messages`) != 1 {
		t.Errorf("Zalo got %q", got)
	}
}

func newShop(t *testing.T) (*ruletest.Shop, *standin.ZaloBot) {
	s := ruletest.Prepare(t)
	zalo := s.AddZaloBot()
	s.Live = s.Start(t)
	return s, zalo
}

// hears waits until a chat has been told a text, and skips the waits for company.
func hears(s *ruletest.Shop, transcript func() string, text string) {
	s.T.Helper()
	pgtest.Eventually(s.T, "the chat hears "+text, func() bool {
		s.PG.Exec(s.T, `UPDATE tingting.zalo_bot_messages SET last_at = now() - interval '1 hour'`)
		s.PG.Exec(s.T, `UPDATE tingting.task_lanes SET closed_until = now() WHERE kind LIKE 'zalo_bot%' AND owner IS NULL`)
		s.Live.WakeDrainer(s.T.Context())
		return strings.Contains(transcript(), text)
	})
}

func TestEachChatGetsEveryNoticeOnce(t *testing.T) {
	s, zalo := newShop(t)
	order := s.Book()
	payment := s.Payment("khong ma", 123_000)
	for range 3 {
		s.Pay(t, payment)
	}
	hears(s, zalo.Transcript, s.URL+"/console/transactions/1")
	s.OK(http.MethodPost, "/v1/transactions/1/assign", `{"order_code":"`+order.Code+`"}`)
	hears(s, zalo.Transcript, "123.000đ: API assigned it to order "+order.Code)
	tomorrow := bank.StartOfDay(time.Now()).Add(32 * time.Hour)
	for range 2 {
		if err := s.Live.Summarise(t.Context(), tomorrow); err != nil {
			t.Fatal(err)
		}
	}
	hears(s, zalo.Transcript, "Summary")
	s.Settle(t)
	for name, got := range map[string]string{"Zalo": zalo.Transcript(), "Telegram": s.Telegram.Transcript()} {
		if strings.Count(got, "+123.000đ") != 1 || strings.Count(got, "Summary of "+time.Now().In(bank.Vietnam).Format("02/01")) != 1 {
			t.Errorf("%s got:\n%s", name, got)
		}
	}
}

func TestTheShopIsWarnedBeforeTheMonthsMessagesRunOutAndNoAlertNeedsThem(t *testing.T) {
	s, zalo := newShop(t)
	s.Put(`{name: new, when: order.created, do: [{zalo_bot: {text: "new {{ order.reference }}"}}]}`)
	s.Book()
	hears(s, zalo.Transcript, "new r1")
	s.Settle(t)
	s.PG.Exec(t, `UPDATE tingting.zalo_bot_messages SET sent = 2399`)
	if len(s.Problems()) > 0 {
		t.Errorf("the alerts are %q", s.Problems())
	}
	s.Book()
	hears(s, zalo.Transcript, "new r2\n\n⚠️ The bot has used 2400 of this month's 3000")
	s.Settle(t)
	zalo.SetQuota(0)
	s.Book()
	hears(s, func() string { _ = s.Live.Alert(t.Context()); return s.Telegram.Transcript() }, "quota is used up")
	if told := s.Telegram.Transcript(); !strings.Contains(told, "Zalo Bot has used 2400") || len(zalo.Messages()) != 2 {
		t.Errorf("Telegram got:\n%s\nand Zalo:\n%s", told, zalo.Transcript())
	}
	s.PG.Exec(t, `UPDATE tingting.zalo_bot_messages SET month = month - interval '1 month'`)
	zalo.SetQuota(3000)
	hears(s, zalo.Transcript, "new r3")
	s.Settle(t)
	if len(s.Problems()) > 0 {
		t.Errorf("in a new month the alerts are %q", s.Problems())
	}
}

func TestAnAlertThatNoChannelTakesComesToTheBotOnce(t *testing.T) {
	s, zalo := newShop(t)
	s.Telegram.FailAlways(standin.Mishap{Status: http.StatusUnauthorized})
	s.Put(`{name: new, when: order.created, do: [{telegram: {text: new}}]}`)
	s.Book()
	hears(s, func() string { _ = s.Live.Alert(t.Context()); return zalo.Transcript() }, "Telegram messages")
	if err := s.Live.Alert(t.Context()); err != nil || len(zalo.Messages()) != 1 {
		t.Errorf("%v; Zalo got:\n%s", err, zalo.Transcript())
	}
}
