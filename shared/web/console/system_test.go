package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/staff"
)

const oaID = "2000000000000000002"

// failTask queues a message that Telegram refuses, and returns its task's id.
func (s shop) failTask(text string) int64 {
	s.Telegram.RefuseText(text)
	id := s.PG.Int(s.t, `SELECT tingting.enqueue('telegram.send', jsonb_build_object('text', $1::text))`, text)
	s.app.Drainer.Wake()
	s.Settle(s.t)
	return id
}

// holdChain connects an OA whose next refresh Zalo refuses, with words of its own and the token that it got.
func (s shop) holdChain(name, words string) {
	s.Zalo.AddOA(oaID, name)
	_, err := s.app.Tokens.Import(s.t.Context(), oaID, s.Zalo.Mint(oaID).Refresh)
	must(s.t, err)
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.Method != http.MethodPost {
			zalo.ServeHTTP(w, r)
			return
		}
		fmt.Fprintf(w, `{"error":-14005,"error_name":%q,"error_description":"bad token %s"}`, words, r.PostFormValue("refresh_token"))
	})
	s.Settings["TINGTING_REFRESH_EVERY"] = "1us"
	_ = s.App(s.t, app.Host{}).Refresh(s.t.Context()) // the refusal is its error
	s.Zalo.Intercept(nil)
}

func TestAFailedTaskIsRetriedOrCancelled(t *testing.T) {
	s := newShop(t)
	first, second := s.failTask("first reminder"), s.failTask("second reminder")
	s.get("/console/queue").shows("first reminder", "second reminder", "Bad Request")
	s.post(fmt.Sprintf("/console/queue/%d/retry", first)).leadsTo("/console/queue")
	s.post(fmt.Sprintf("/console/queue/%d/cancel", second)).leadsTo("/console/queue")
	pgtest.Eventually(t, "the first is sent", func() bool { return strings.Contains(s.Telegram.Transcript(), "first reminder") })
	s.Settle(t)
	s.post(fmt.Sprintf("/console/queue/%d/retry", first)).is(http.StatusConflict)
	s.get("/console/queue").shows("No task has failed")
	s.get("/console/queue?show=cancelled").shows("second reminder")
}

func TestAnOldQueuePageSendsNothingThatWasCancelledOrIsUnseen(t *testing.T) {
	s := newShop(t)
	first := s.failTask("first reminder")
	s.failTask("second reminder")
	old, retry := s.get("/console/queue"), fmt.Sprintf("/console/queue/%d/retry", first)
	s.hire("Lan", staff.Staff).post(fmt.Sprintf("/console/queue/%d/cancel", first)).leadsTo("/console/queue")
	refused := s.post(retry, "here", old.field("here")).is(http.StatusConflict).shows("Somebody has cancelled")
	s.get(refused.find(`href="([^"]*show=cancelled)"`)).is(http.StatusOK).shows("first reminder", "Send after all")

	s.failTask("third reminder")
	s.post("/console/queue/retry", "last_failure", old.field("last_failure")).is(http.StatusConflict).shows("More tasks have failed")
	old = s.get("/console/queue")
	s.PG.Exec(t, `UPDATE tingting.task_queue SET idempotency_key = 'tingting:run:1:0' WHERE id = $1`, s.failTask("a rule's action"))
	s.post("/console/queue/retry", "last_failure", old.field("last_failure")).is(http.StatusConflict).shows("More tasks have failed")
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE status = 'failed'`); n != 4 {
		t.Errorf("%d of the 4 tasks are still unsent", n)
	}
	const place = "/console/queue?before=99&show=cancelled"
	s.post(retry, "cancelled", "1", "here", place).leadsTo(place)
	pgtest.Eventually(t, "the first is sent", func() bool { return strings.Contains(s.Telegram.Transcript(), "first reminder") })
}

func TestAHeldTaskShowsItsCauseItsTimeAndItsWholeText(t *testing.T) {
	s := newShop(t)
	s.PG.Exec(t, `
		INSERT INTO tingting.task_lanes (kind, cause, closed_until) VALUES ('telegram.send', 'HTTP 429', '2099-03-05 10:20+07')
		ON CONFLICT (kind) DO UPDATE SET cause = excluded.cause, closed_until = excluded.closed_until`)
	s.PG.Int(t, `SELECT tingting.enqueue('telegram.send', jsonb_build_object('text', repeat('word ', 500) || 'the end'))`)
	held := s.get("/console/queue").shows("no result yet: 1").hides("No task has failed")
	s.get("/console/queue?show=pending").shows("HTTP 429", "runs at 10:20 05/03/2099", "the end")

	s.then(s.post("/console/queue/resume")).shows(`confirmation pending`)
	s.Settle(t)
	s.get("/console/queue/state").is(http.StatusOK).hides(held.find(`data-version="([^"]+)"`))
	s.get("/console/queue").shows("No task has failed")

	s.PG.Int(t, `SELECT tingting.enqueue('telegram.send', '{"text":"next month"}', NULL, now() + interval '30 days')`)
	s.get("/console/queue").shows("No task has failed").hides("data-watch")
	s.get("/console/queue?show=pending").shows("next month", ">Cancel<").hides(">Retry<")
}

func TestAnOAThatNobodyRenewsSaysSo(t *testing.T) {
	s := newShop(t)
	s.Zalo.AddOA(oaID, "Tiệm may")
	_, err := s.app.Tokens.Import(t.Context(), oaID, s.Zalo.Mint(oaID).Refresh)
	must(t, err)
	s.get("/console/zalo").shows("nothing to do")
	s.hire("Lan", staff.Staff).get("/console/zalo").shows("Only an owner").hides("/console/zalo/connect", "data-copy")

	delete(s.Settings, "TINGTING_ZALO_APP_ID")
	delete(s.Settings, "TINGTING_ZALO_APP_SECRET")
	_, b := s.elsewhere()
	b.client.Jar = s.client.Jar
	b.get("/console/zalo").shows("Not renewed", "settings have been removed").hides("nothing to do", "Working")
}

func TestAnAcknowledgedAlertLeavesToday(t *testing.T) {
	s := newShop(t)
	s.failTask("a reminder")
	s.get("/console").shows(`concern" href="/console/queue"`)
	old := s.get("/console/alerts")
	acknowledge := old.find(`action="(/console/alerts/\d+/acknowledge)"`)
	s.failTask("another reminder")
	s.get("/console") // as a run does, this raises the news
	fresh := s.post(acknowledge, "round", old.field("round")).is(http.StatusConflict).shows("was not silenced", "2 failed")
	s.then(s.post(acknowledge, "round", fresh.field("round"))).shows("Acknowledged, not yet put right").hides("All is well")
	s.get("/console").hides("concern")
}

func TestAHeldOAIsRetriedAndNoTokenIsShown(t *testing.T) {
	s := newShop(t)
	s.holdChain("Tiệm may", "Refused")
	s.get("/console/zalo").shows("Tiệm may", "On hold", "Zalo refused the renewal", "bad token")
	for _, path := range []string{"/console", "/console/zalo", "/console/alerts"} {
		s.get(path).is(http.StatusOK).hides(s.Zalo.Issued()...).hides(s.app.Settings.ZaloAppSecret)
	}
	s.post("/console/zalo/"+oaID+"/retry", "seen", "lost 1").is(http.StatusConflict).shows("nothing was tried")
	s.post("/console/zalo/"+oaID+"/retry", "seen", s.get("/console/zalo").field("seen")).leadsTo("/console/zalo")
	s.get("/console/zalo").shows("Working").hides(s.Zalo.Issued()...)
	s.post("/console/zalo/" + oaID + "/retry").shows("nothing to retry")
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	const markup = `"'><xss onload=alert(1)>{{.}}`
	s := newShop(t)
	order := s.NewOrder(t, fmt.Sprintf(`{"reference":%[1]q,"title":%[1]q,"customer":{"name":%[1]q},"metadata":{%[1]q:%[1]q},"amount":650000}`, markup))
	path := "/console/orders/" + order.Code
	s.Pay(t, standin.Payment{ID: 1, Amount: 650_000, Memo: markup, Reference: markup})
	s.Pay(t, standin.Payment{ID: 2, Amount: 100_000, Memo: order.Code + " " + markup})
	s.Pay(t, standin.Payment{ID: 3, Amount: 100_000, Memo: order.Code, Account: markup})
	s.failTask("remind " + markup)
	s.do(s.get(path), "Book the cash", "cash", "5k", "cash_note", markup)
	s.holdChain(markup, markup)
	person, invitation := s.invite(markup, staff.Staff)

	typed := url.QueryEscape(markup)
	showing := []page{
		s.post("/console/orders/new", "key", markup, "amount", markup, "reference", markup),
		s.press(s.get(path), "Book the cash", "cash", markup),
		s.press(s.get("/console/transactions/1/split"), `id="find"`, "q", markup),
	}
	for _, path := range []string{
		"/console", "/console/orders", path, "/console/transactions", "/console/transactions/1", "/console/transactions/2",
		"/console/review", "/console/queue", "/console/alerts", "/console/zalo", "/console/people", person, invitation,
		"/console/orders?q=" + typed, "/console/transactions?from=" + typed, "/console/transactions/3?q=" + typed,
	} {
		showing = append(showing, s.get(path))
	}
	for _, p := range showing {
		p.shows(markup)
	}
	stranger := newBrowser(t, s.URL)
	for _, p := range append(showing, stranger.get(s.app.PayLinks.Path(order.Code)), stranger.get("/console/login?next=/console/"+typed),
		s.get("/console/orders/"+url.PathEscape(markup)), s.get("/console/queue?show="+typed), s.get("/console?done="+typed),
		stranger.get("/zalo/callback?error="+typed+"&state="+typed)) {
		if strings.Contains(p.body, "<xss") || strings.Contains(p.body, `"'>`) {
			t.Errorf("markup got into the page:\n%s", p.body)
		}
	}
}
