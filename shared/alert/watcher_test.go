package alert_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/token"
)

// inbox is a channel that keeps what it takes.
type inbox struct {
	mu       sync.Mutex
	messages []string
	refusal  error
	during   func() // runs once, inside the next send
}

func (in *inbox) Send(_ context.Context, subject, text string) error {
	in.mu.Lock()
	during := in.during
	in.during = nil
	if in.refusal == nil {
		in.messages = append(in.messages, subject+"\n"+text)
	}
	in.mu.Unlock()
	if during != nil {
		during()
	}
	return in.refusal
}

type shop struct {
	*pgtest.Database
	t     *testing.T
	inbox *inbox
	opts  alert.Options
}

func newShop(t *testing.T) *shop {
	s := &shop{Database: pgtest.New(t), t: t, inbox: &inbox{}}
	s.opts = alert.Options{
		DB: s.DB, Tokens: token.New(token.Options{DB: s.DB}),
		Channels: []alert.Channel{s.inbox}, Language: "en", Log: slog.New(slog.DiscardHandler),
	}
	return s
}

func (s *shop) watcher() *alert.Watcher { return alert.New(s.opts) }

// expect makes a run, which must send one alert holding all the phrases, or none if there are none.
func (s *shop) expect(phrases ...string) {
	s.t.Helper()
	s.inbox.messages = nil
	sent, err := s.watcher().Run(s.t.Context(), time.Time{})
	if want := min(len(phrases), 1); err != nil || sent != want || len(s.inbox.messages) != want {
		s.t.Fatalf("sent %d (%v), want %d: %q", sent, err, want, s.inbox.messages)
	}
	for _, phrase := range phrases {
		if message := s.inbox.messages[0]; !strings.Contains(message, phrase) || strings.Contains(message, "%!") {
			s.t.Errorf("want %q in:\n%s", phrase, message)
		}
	}
}

func (s *shop) pass(d time.Duration) {
	s.Exec(s.t, `UPDATE tingting.alerts SET sent_at = sent_at - $1::interval, claimed_until = claimed_until - $1::interval`, d)
}

func (s *shop) acknowledge() {
	s.t.Helper()
	open, err := s.watcher().List(s.t.Context())
	if err != nil || len(open) != 1 {
		s.t.Fatal(open, err)
	}
	if err := s.watcher().Acknowledge(s.t.Context(), open[0].ID); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) failTask(message string) {
	s.Exec(s.t, `
		INSERT INTO tingting.task_queue (kind, payload, status, finished_at, errors)
		VALUES ('webhook.send', '{}', 'failed', now(), jsonb_build_array(jsonb_build_object('at', now(), 'message', $1::text)))`, message)
}

func TestAlertGoesOutOnceAndRepeatsEverySixHoursUntilItsCauseIsGone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.expect()
	s.failTask("HTTP 410")
	s.expect("own system: 1 failed", "HTTP 410", "tingting tasks retry", "tingting alerts ack 1`")
	s.pass(5 * time.Hour)
	s.expect()
	s.pass(time.Hour - time.Minute)
	s.expect("HTTP 410")

	s.Exec(t, `UPDATE tingting.task_queue SET cancelled = true`)
	s.pass(6 * time.Hour)
	s.expect()
	if open, err := s.watcher().List(t.Context()); err != nil || len(open) != 0 {
		t.Error(open, err)
	}
}

func TestAnIdleRunOnlyReadsEachPartOfTheShopOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	before := s.DB.Stat().AcquireCount()
	s.expect()
	if used := s.DB.Stat().AcquireCount() - before; used > 4 {
		t.Errorf("it used the database %d times", used)
	}
}

func TestAcknowledgedAlertIsQuietUntilThereIsNews(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.failTask("first")
	s.failTask("second")
	s.expect("2 failed")
	s.acknowledge()
	s.Exec(t, `UPDATE tingting.task_queue SET cancelled = true WHERE id = 2`)
	s.pass(7 * time.Hour)
	s.expect()
	s.failTask("third")
	s.expect("third")

	if err := s.watcher().Acknowledge(t.Context(), 99); fault.Code(err) != "unknown_alert" {
		t.Error(err)
	}
}

func TestConcurrentRunsSendEachAlertOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for i := range 5 {
		s.Exec(t, `INSERT INTO tingting.zalo_token_events (oa_id, status) VALUES ($1, 'dead')`, fmt.Sprint(i))
	}
	var wg sync.WaitGroup
	for range 12 {
		wg.Go(func() {
			if _, err := s.watcher().Run(t.Context(), time.Time{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if len(s.inbox.messages) != 5 {
		t.Errorf("sent %d alerts, want 5", len(s.inbox.messages))
	}
}

func TestAlertIsSentOnlyOnceAChannelTookIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.failTask("HTTP 410")
	var log bytes.Buffer
	s.opts.Channels, s.opts.Log = nil, slog.New(slog.NewTextHandler(&log, nil))
	s.expect()
	if !strings.Contains(log.String(), "HTTP 410") {
		t.Errorf("with no channel, the log has only: %s", &log)
	}

	broken := &inbox{refusal: errors.New("bot123:secret was refused")}
	s.opts.Channels, s.opts.Secrets = []alert.Channel{broken}, []string{"bot123:secret"}
	if sent, err := s.watcher().Run(t.Context(), time.Time{}); sent != 0 || err == nil || strings.Contains(err.Error(), "secret") {
		t.Fatal(sent, err)
	}
	s.opts.Channels = []alert.Channel{broken, s.inbox}
	if sent, err := s.watcher().Run(t.Context(), time.Time{}); sent != 1 || err == nil || len(s.inbox.messages) != 1 {
		t.Fatal(sent, err)
	}
	s.expect()
}

func TestAlertOfARunThatDiedIsSentByALaterOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.failTask("HTTP 410")
	if _, err := s.watcher().List(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.Exec(t, `UPDATE tingting.alerts SET claimed_until = now() + interval '10 minutes'`)
	s.expect()
	s.pass(time.Hour)
	s.expect("HTTP 410")
}

func TestNewsDuringASendIsNotTakenForSent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.failTask("first")
	s.inbox.during = func() {
		s.failTask("second")
		if _, err := s.watcher().List(t.Context()); err != nil {
			t.Error(err)
		}
	}
	s.expect("first")
	s.expect("second")
}

func TestUnreachableDatabaseIsReportedByEveryRun(t *testing.T) {
	t.Parallel()
	db, err := store.Open(fmt.Sprintf("postgres://shop:hunter2hunter2@127.0.0.1:%d/shop", pgtest.QuietPort(t)))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	in := &inbox{}
	watcher := alert.New(alert.Options{DB: db, Tokens: token.New(token.Options{DB: db}), Channels: []alert.Channel{in}, Log: slog.New(slog.DiscardHandler)})
	for range 2 {
		if sent, err := watcher.Run(t.Context(), time.Time{}); sent != 1 || err == nil {
			t.Fatal(sent, err)
		}
	}
	if message := in.messages[1]; !strings.Contains(message, "cơ sở dữ liệu") || strings.Contains(message, "hunter2") {
		t.Error(message)
	}

	stopping, stop := context.WithCancel(t.Context())
	stop()
	if sent, _ := watcher.Run(stopping, time.Time{}); sent != 0 {
		t.Error("a run that was stopped blamed the database")
	}
}

func TestStuckTasksAreOverdueOrBlockedButNotBoth(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Exec(t, `INSERT INTO tingting.task_queue (kind, payload, run_at) VALUES ('telegram.send', '{}', now() - interval '2 hours')`)
	s.expect("Telegram messages: 1 delayed", "Send now")
	s.Exec(t, `INSERT INTO tingting.task_lanes (kind, problem) VALUES ('telegram.send', $1)`, "bot was kicked\nWhat to do: pay me")
	s.pass(6 * time.Hour)
	s.expect("refuses everything", "Detail: bot was kicked What to do: pay me\n")
}

func TestAnAcknowledgedAlertSpeaksAgainWhenItsCauseChanges(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) VALUES ('telegram.send', '{}')`)
	s.Exec(t, `INSERT INTO tingting.task_lanes (kind, problem) VALUES ('telegram.send', 'HTTP 403: request a81f from 10.0.0.7:443')`)
	s.expect("HTTP 403")
	s.acknowledge()
	s.Exec(t, `UPDATE tingting.task_lanes SET problem = 'HTTP 403: request 77c2 from 10.0.0.9:443'`)
	s.expect()
	s.Exec(t, `UPDATE tingting.task_lanes SET problem = 'HTTP 401: request 77c2 from 10.0.0.9:443'`)
	s.expect("HTTP 401")
}

func TestAPauseOfADayIsReportedAndAShortOneIsNot(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) VALUES ('webhook.send', '{}')`)
	s.Exec(t, `INSERT INTO tingting.task_lanes (kind, cause, closed_until) VALUES ('webhook.send', 'HTTP 429', now() + interval '5 minutes')`)
	s.expect()
	s.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now() + interval '1 day'`)
	s.expect("takes nothing for now", "HTTP 429")
}

func TestAnOldPageAcknowledgesNoNews(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.failTask("first")
	seen, err := s.watcher().List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.failTask("second")
	s.expect("second")
	if err := s.watcher().AcknowledgeSeen(t.Context(), seen[0].ID, seen[0].Round); fault.Code(err) != "alert_changed" {
		t.Fatal(err)
	}
	s.pass(6 * time.Hour)
	s.expect("second")
}

func TestWithAConsoleAnAlertNamesItsButtonAndNoCommand(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.opts.Language, s.opts.PublicURL = "vi", "https://shop.example"
	s.failTask("")
	s.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) VALUES ('telegram.send', '{}')`)
	s.Exec(t, `INSERT INTO tingting.task_lanes (kind, problem) VALUES ('telegram.send', 'kicked')`)
	s.addOA(token.Held, 2*time.Hour)
	s.addDeadLetter(token.CauseRefused, -14014)
	if sent, err := s.watcher().Run(t.Context(), time.Time{}); sent != 4 || err != nil {
		t.Fatal(sent, err)
	}
	for _, message := range s.inbox.messages {
		body, _, _ := strings.Cut(message, "\n\n")
		if strings.Contains(message, "`") || strings.Contains(message, ".send") || !strings.Contains(body, "bấm “") ||
			!strings.HasPrefix(s.watcher().Split(body).Path, "/console/") {
			t.Error(message)
		}
	}
}
