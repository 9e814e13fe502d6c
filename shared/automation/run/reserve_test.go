package run_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
)

func TestARuleThatStartsItselfIsHeldUntilAPersonResumesIt(t *testing.T) {
	for name, loop := range map[string]struct{ when, path, body string }{
		"a new order":    {"order.created", "/v1/orders", `{"reference":"r%d","amount":1000}`},
		"a custom event": {"custom.echo", "/v1/events", `{"type":"custom.echo","data":{"n":%d}}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := ruletest.Prepare(t)
			s.Settings["TINGTING_RULE_HOURLY_LIMIT"] = "5"
			s.Live = s.Start(t)
			s.Put(`{name: echo, when: ` + loop.when + `, do: [{http: {endpoint: crm}}]}`)
			again := func() {
				s.Count++
				s.Call(t, http.MethodPost, loop.path, fmt.Sprintf(loop.body, s.Count))
			}
			s.CRM.Answer(http.StatusOK, again)
			s.OK(http.MethodPost, loop.path, fmt.Sprintf(loop.body, 0))
			s.After(2 * time.Hour)
			s.SendNow()
			s.Expect("status=waiting", "waiting: the rule has passed its hourly limit")
			if len(s.CRM.Calls()) != 5 || !slices.Equal(s.Problems(), []string{"runs-held:hourly_limit"}) {
				t.Errorf("after %d calls the alerts are %v", len(s.CRM.Calls()), s.Problems())
			}

			s.CRM.Answer(http.StatusOK, nil)
			s.OK(http.MethodPost, "/v1/rules/echo/resume", "")
			s.Rest()
			if s.Expect("", slices.Repeat([]string{"done"}, 6)...); s.Problems() != nil {
				t.Errorf("the alerts are %v", s.Problems())
			}
		})
	}
}

func TestAtTheDailyLimitAReceiptGoesBeforeTheRemindersThatWait(t *testing.T) {
	s := ruletest.Prepare(t)
	s.Settings["TINGTING_ZALO_DAILY_LIMIT"] = "3"
	s.Live = s.Start(t)
	s.Put(ruletest.Reminder, ruletest.Receipt)
	for range 9 {
		s.Book()
	}
	payer := s.NewOrder(t, `{"reference":"x","amount":700,"customer":{"name":"Mai","phone":"0911111111"}}`)
	s.After(6 * day)
	s.Receive(payer.Code, 700)
	s.Rest()
	s.Expect("rule=receipt", "waiting: today's messages have all been sent")
	if problems := s.Problems(); len(problems) != 1 {
		t.Errorf("the alerts are %v", problems)
	}

	s.PG.Exec(t, `UPDATE tingting.run_actions SET attempted_at = attempted_at - interval '1 day'`)
	s.SendNow()
	s.ExpectZalo("1500000", "1500000", "1500000", "1500000", "1500000", "700")
}

func TestAPhoneGetsAtMostFiveMessagesADay(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	for i := range int64(6) {
		s.Receive(order.Code, 1000+i)
	}
	s.Rest()
	s.Expect("", "done", "done", "done", "done", "done", "skipped: this recipient has had the most")
}
