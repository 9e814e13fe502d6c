package zalo_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/queue"
	client "github.com/tingting/tingting/shared/service/zalo"
)

const oa = "2000000000000000002"

type shop struct {
	lanetest.Lanes
	*zalo.Sender
	oauth    *standin.Zalo
	business *standin.ZaloBusiness
	count    int
}

func newShop(t *testing.T) *shop {
	t.Helper()
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	s := &shop{oauth: r.Zalo, business: r.AddZaloBusiness()}
	r.Zalo.Configure(standin.ZaloApp{RequireProof: true})
	s.business.AddTemplate("1", standin.ZaloParameter{Name: "name", Type: "STRING", MaxLength: 10}, standin.ZaloParameter{Name: "amount", Type: "NUMBER", MaxLength: 12})
	a := r.App(t, app.Host{})
	s.Sender = &zalo.Sender{
		DB: a.DB, Tokens: a.Tokens, DailyLimit: 100, OverPhoneLimit: queue.Done().Saying("enough"),
		Business: client.Business{URL: a.Settings.ZaloBusinessURL, Client: &client.Client{AppSecret: a.Settings.ZaloAppSecret, HTTP: outbound.Client(time.Minute)}},
		Review:   func(context.Context, []*zalo.Pending) error { return nil },
	}
	s.Lanes = lanetest.Lanes{Database: r.PG, Handlers: []queue.Handler{s.Handler()}}
	s.connect(t)
	return s
}

func (s *shop) connect(t *testing.T) {
	if _, err := s.Tokens.Import(t.Context(), oa, s.oauth.Mint(oa).Refresh); err != nil {
		t.Error(err)
	}
}

func (s *shop) message() zalo.Message {
	s.count++
	return zalo.Message{
		ID: fmt.Sprint("m", s.count), Template: "1", Phone: fmt.Sprintf("09%08d", s.count), Since: time.Now(),
		Data: map[string]json.RawMessage{"name": []byte(`"Lan"`), "amount": []byte(`150000`)},
	}
}

func (s *shop) send(t *testing.T, messages ...zalo.Message) {
	t.Helper()
	for _, m := range messages {
		s.Add(t, m.Draft())
	}
	s.Drain(t)
}

// again is the passing of time, and a person who retries every failed task.
func (s *shop) again(t *testing.T) {
	t.Helper()
	if _, err := queue.RetryFailed(t.Context(), s.DB); err != nil {
		t.Fatal(err)
	}
	s.SkipAhead(t)
	s.Drain(t)
}

// until is for a blocked lane, which one drainer would keep trying for some seconds.
func (s *shop) until(t *testing.T, where string, count int64) {
	t.Helper()
	s.DrainUntil(t, where, func() bool { return s.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE `+where) == count })
}

func (s *shop) expectSent(t *testing.T, want int) {
	t.Helper()
	if got := len(s.business.Sent()); got != want {
		t.Errorf("Zalo took %d messages, want %d; errors: %s", got, want, s.StoredErrors(t))
	}
}

func TestAMessageWhoseFateIsUnclearIsNeverSentAgain(t *testing.T) {
	s := newShop(t)
	unclear := []standin.Mishap{
		{Reset: true}, {Status: http.StatusBadGateway}, {Status: http.StatusOK, Body: "<html>"}, standin.ZaloError(-100), standin.ZaloError(-99999),
	}
	for _, mishap := range unclear {
		s.business.FailNext(mishap)
		s.send(t, s.message())
	}
	s.business.LoseReplies(1)
	s.send(t, s.message())
	s.again(t)
	s.Expect(t, `status = 'failed' AND errors -> -1 ->> 'message' LIKE 'it is unknown%'`, 6)
	if s.expectSent(t, 1); s.business.Requests() != 6 {
		t.Errorf("%d requests for 6 messages", s.business.Requests())
	}
}

func TestAClearRefusalIsHandledByItsClassAndMayBeSentLater(t *testing.T) {
	s := newShop(t)
	const atSeven = `to_char((%s + interval '1 minute') AT TIME ZONE 'Asia/Ho_Chi_Minh', 'HH24:MI') IN ('07:00', '07:01')`
	lane := func(condition string) string {
		return `status = 'pending' AND EXISTS (SELECT FROM tingting.task_lanes l WHERE l.kind = lane AND ` + condition + `)`
	}
	for i, c := range []struct {
		code int
		want string
	}{
		{-133, `status = 'pending' AND ` + fmt.Sprintf(atSeven, "run_at")},
		{-144, lane(fmt.Sprintf(atSeven, "closed_until"))},
		{-32, lane(`cause LIKE '%pause%'`)},
		{-115, lane(`problem LIKE 'add funds%'`)},
		{-138, lane(`problem LIKE 'check that the Zalo app%'`)},
		{-124, lane(`problem LIKE '%stored access token%'`)},
		{-118, `status = 'failed' AND errors::text LIKE '%this phone%-118%'`},
		{-1122, `status = 'failed' AND errors::text LIKE '%template or its values%'`},
	} {
		s.business.FailAlways(standin.ZaloError(c.code))
		s.Add(t, s.message().Draft())
		s.until(t, c.want, 1)
		s.business.Recover()
		s.expectSent(t, i)
		s.again(t)
		s.expectSent(t, i+1)
	}
	if refreshes := s.oauth.Counts().Refreshes; refreshes != 1 {
		t.Errorf("sending refreshed the token: %d refreshes", refreshes)
	}
}

func TestATokenThatIsRotatedDuringASendIsReadAgain(t *testing.T) {
	s := newShop(t)
	s.business.FailNext(standin.Mishap{Hang: true})
	go func() {
		pgtest.Eventually(t, "the send arrives", func() bool { return s.business.Requests() == 1 })
		s.connect(t)
		s.business.Recover()
	}()
	s.send(t, s.message())
	s.Expect(t, `status = 'completed' AND attempts = 1 AND answer = 'msg_id zbs1'`, 1)
}

func TestAWorkerThatDiesAfterZalosAnswerDoesNotSendAgain(t *testing.T) {
	s := newShop(t)
	m := s.message()
	s.send(t, m)
	s.send(t, m)
	s.expectSent(t, 1)
	s.Expect(t, `answer = 'msg_id zbs1'`, 2)
}

func TestAMessageThatWaitedAcrossARestoreIsUnknown(t *testing.T) {
	s := newShop(t)
	s.Add(t, s.message().Draft())
	s.Exec(t, `UPDATE tingting.restores SET identity = 'another', checked_for = 'another'`)
	s.Drain(t)
	s.Expect(t, `status = 'failed' AND errors::text LIKE '%restored%'`, 1)
	s.send(t, s.message())
	s.expectSent(t, 1)
}

func TestValuesAreFittedToTheTemplateBeforeTheyCostMoney(t *testing.T) {
	s := newShop(t)
	name, code, formatted, lacking := s.message(), s.message(), s.message(), s.message()
	name.Data["name"], name.Prose = []byte(`"Nguyễn Thị Hương"`), []string{"name"}
	code.Data["name"] = []byte(`"DH1234567890"`)
	formatted.Data["amount"] = []byte(`"150.000đ"`)
	delete(lacking.Data, "amount")
	s.send(t, name, code, formatted, lacking)
	if sent := s.business.Sent(); s.business.Requests() != 1 || sent[0].Data["name"] != "Nguyễn Th…" || sent[0].Phone != "84900000001" {
		t.Errorf("sent %+v", sent)
	}
	for _, want := range []string{"has 12 characters; the limit is 10", "leave out money()", "needs the parameter amount"} {
		if !strings.Contains(s.StoredErrors(t), want) {
			t.Errorf("no task says %q", want)
		}
	}
}

func TestAnAppThatMayNotReadTemplatesStillSends(t *testing.T) {
	s := newShop(t)
	s.business.HideTemplates()
	s.send(t, s.message())
	s.expectSent(t, 1)
}

func TestTheDaysLimitsHoldForAPhoneAndForTheShop(t *testing.T) {
	s := newShop(t)
	s.DailyLimit = 7
	var messages []zalo.Message
	for i := range 10 {
		messages = append(messages, s.message())
		if i < 6 {
			messages[i].Phone = "0911111111"
		}
	}
	for _, m := range messages {
		s.Add(t, m.Draft())
	}
	s.until(t, `status = 'pending' AND lane IN (SELECT kind FROM tingting.task_lanes WHERE problem LIKE '%ZALO_DAILY_LIMIT%')`, 2)
	s.expectSent(t, 7)
	s.Expect(t, `answer = 'enough'`, 1)
	s.Exec(t, `UPDATE tingting.zalo_sends SET created_at = created_at - interval '1 day'`)
	s.again(t)
	s.expectSent(t, 9)
}
