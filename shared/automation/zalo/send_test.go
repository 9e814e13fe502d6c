package zalo_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const welcome = `{name: welcome, when: order.created, do: [{` + ruletest.ZaloOwed + `}]}`

func expectSent(s *ruletest.Shop, want int) {
	s.T.Helper()
	if got := len(s.Business.Sent()); got != want {
		s.T.Errorf("Zalo took %d messages, want %d: %+v", got, want, s.Runs(""))
	}
}

// sendNow is a person who retries all that the queue lets them.
func sendNow(s *ruletest.Shop) {
	s.T.Helper()
	_, err := queue.RetryFailed(s.T.Context(), s.Live.DB)
	if err := errors.Join(err, run.ResumeAll(s.T.Context(), s.Live.DB)); err != nil {
		s.T.Fatal(err)
	}
	s.Live.WakeDrainer(s.T.Context())
	s.Rest()
}

func TestAMessageWhoseFateIsUnclearIsNeverSentAgain(t *testing.T) {
	s := ruletest.New(t, welcome)
	s.Business.FailNext(standin.Mishap{Reset: true}, standin.Mishap{Status: http.StatusBadGateway}, standin.Mishap{Status: http.StatusOK, Body: "<html>"},
		standin.ZaloError(-100), standin.ZaloError(-99999))
	s.Business.LoseReplies(1)
	for range 6 {
		s.Book()
		s.Rest()
	}
	sendNow(s)
	s.Expect("", slices.Repeat([]string{"unknown"}, 6)...)
	if expectSent(s, 1); s.Business.Requests() != 6 {
		t.Errorf("%d requests for 6 messages", s.Business.Requests())
	}
}

func TestAClearRefusalIsHandledByItsClassAndMayBeSentLater(t *testing.T) {
	s := ruletest.New(t, welcome)
	for i, c := range []struct {
		refusal int
		status  run.Status
		code    string
		atSeven bool
	}{
		{-133, run.Waiting, "zalo_not_yet", true}, {-144, run.Waiting, "zalo_quota", true}, {-32, run.Waiting, "zalo_too_fast", false},
		{-115, run.Waiting, "zalo_no_funds", false}, {-138, run.Waiting, "zalo_set_up", false}, {-102, run.Waiting, "zalo_set_up", false},
		{-124, run.Waiting, "zalo_no_token", false}, {-118, run.Failed, "zalo_recipient", false}, {-1122, run.Failed, "zalo_bad_message", false},
	} {
		s.Business.FailAlways(standin.ZaloError(c.refusal))
		of := "order_code=" + s.Book().Code
		var runs []run.Run
		pgtest.Eventually(t, fmt.Sprint(c.refusal, " gives ", c.code), func() bool {
			runs = s.Runs(of)
			return len(runs) == 1 && runs[0].Status == c.status && runs[0].Code == c.code
		})
		if c.atSeven {
			task, err := queue.Get(t.Context(), s.Live.DB, *runs[0].Actions[0].TaskID)
			if at := task.RunAt.Round(time.Minute).In(bank.Vietnam).Format("15:04"); err != nil || at != "07:00" {
				t.Errorf("after %d it is tried again at %s, %v", c.refusal, at, err)
			}
		}
		expectSent(s, i)
		if s.Business.Recover(); c.status == run.Failed {
			s.OK(http.MethodPost, ruletest.RetryPath(runs[0]), "")
		}
		sendNow(s)
		expectSent(s, i+1)
	}
	if refreshes := s.Zalo.Counts().Refreshes; refreshes != 1 {
		t.Errorf("sending refreshed the token: %d refreshes", refreshes)
	}
}

func TestATokenThatIsRotatedDuringASendIsReadAgain(t *testing.T) {
	s := ruletest.New(t, welcome)
	s.Zalo.Configure(standin.ZaloApp{RequireProof: true})
	s.Business.FailNext(standin.Mishap{Hang: true})
	s.Book()
	pgtest.Eventually(t, "the send arrives", func() bool { return s.Business.Requests() == 1 })
	if _, err := s.Live.Tokens.Import(t.Context(), ruletest.OA, s.Zalo.Mint(ruletest.OA).Refresh); err != nil {
		t.Fatal(err)
	}
	s.Business.Recover()
	s.Rest()
	s.Expect("", "done")
	if attempts := s.Business.Requests(); attempts != 2 {
		t.Errorf("%d requests", attempts)
	}
}

func TestValuesAreFittedToTheTemplateBeforeTheyCostMoney(t *testing.T) {
	s := ruletest.New(t)
	s.Business.AddTemplate("1", standin.ZaloParameter{Name: "name", Type: "STRING", MaxLength: 10}, standin.ZaloParameter{Name: "amount", Type: "NUMBER", MaxLength: 12})
	for name, data := range map[string]string{
		"a": `name: "{{ order.customer.name }}", amount: 1`, "b": `name: "{{ order.reference }}", amount: 1`, "c": `name: a, amount: "{{ money(order.owed) }}"`,
		"d": `name: "{{ order.title }}", amount: 1`,
	} {
		s.Put(`{name: ` + name + `, when: order.created, do: [{zalo: {template: 1, data: {` + data + `}}}]}`)
	}
	s.NewOrder(t, `{"reference":"DH1234567890","amount":150000,"customer":{"name":"Nguyễn Thị Hương","phone":"0900000001"}}`)
	s.Rest()
	if sent := s.Business.Sent(); s.Business.Requests() != 1 || sent[0].Data["name"] != "Nguyễn Th…" || sent[0].Phone != "84900000001" {
		t.Errorf("sent %+v", sent)
	}
	runs := s.Expect("", "done", "failed", "failed", "failed: the template needs something that the order lacks")
	if !strings.Contains(runs[1].Reason, "has 12 characters; the limit is 10") || !strings.Contains(runs[2].Reason, "leave out money()") {
		t.Errorf("the reasons are %q and %q", runs[1].Reason, runs[2].Reason)
	}
}

func TestAPayTokenFitsAParameterOfThirtyCharacters(t *testing.T) {
	s := ruletest.New(t)
	s.Business.AddTemplate("1", standin.ZaloParameter{Name: "link", Type: "STRING", MaxLength: 30})
	s.Put(`{name: link, when: order.created, do: [{zalo: {template: 1, data: {link: "{{ order.pay_token }}"}}}]}`)
	order := s.Book()
	s.Rest()
	s.Expect("", "done")
	if page := s.CallWith(t, "", http.MethodGet, "/pay/"+s.Business.Sent()[0].Data["link"], ""); !strings.Contains(string(page.Body), order.Code) {
		t.Errorf("the link leads to HTTP %d", page.Status)
	}
}

func TestAnAppThatMayNotReadTemplatesStillSends(t *testing.T) {
	s := ruletest.New(t)
	s.Business.HideTemplates()
	s.Put(welcome)
	s.Book()
	s.Rest()
	expectSent(s, 1)
}

func TestANameThatWasNotShortenedBecauseZaloWasSlowIsTriedAgain(t *testing.T) {
	s := ruletest.Prepare(t)
	direct := s.Settings["TINGTING_ZALO_BUSINESS_URL"]
	business, _ := url.Parse(direct)
	s.Settings["TINGTING_ZALO_BUSINESS_URL"] = lanetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		httputil.NewSingleHostReverseProxy(business).ServeHTTP(w, r)
	}))
	s.Live = s.Start(t)
	s.Put(welcome)
	s.NewOrder(t, `{"reference":"a","amount":150000,"customer":{"name":"`+strings.Repeat("a", 61)+`","phone":"0900000001"}}`)
	pgtest.Eventually(t, "it waits for its retry", func() bool {
		return len(s.PG.Strings(t, `UPDATE tingting.task_queue SET run_at = now() + '30 min' WHERE lane = 'zalo' AND status = 'pending' AND retry_count > 0 RETURNING lane`)) == 1
	})
	s.Restart(func() { s.Settings["TINGTING_ZALO_BUSINESS_URL"] = direct })
	s.After(time.Hour)
	s.Expect("", "done")
}
