package endpoint_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

func events(n int) (drafts []queue.Draft) {
	for i := range n {
		drafts = append(drafts, endpoint.Forward(strconv.Itoa(i), json.RawMessage(`{"type":"order.paid"}`)))
	}
	return drafts
}

func TestAForwardedEventKeepsItsIDAndBodyAtEveryAttempt(t *testing.T) {
	t.Parallel()
	attempts := make(chan string, 3)
	l := forwardTo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if attempts <- r.Header.Get("Webhook-Id") + " " + string(body); len(attempts) == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	const body = `{"n":9007199254740993,"name":"Đức"}`
	l.Add(t, endpoint.Forward("evt_7", json.RawMessage(body)))
	l.Drain(t)
	if len(attempts) != 2 || <-attempts != "evt_7 "+body || <-attempts != "evt_7 "+body {
		t.Error("the shop did not get the same event twice")
	}
	l.Expect(t, `true`, 0)
}

func TestEitherSecretVerifiesWhileTheOldIsSet(t *testing.T) {
	t.Parallel()
	const old = "whsec_b2xk"
	for _, known := range []string{old, forwardSecret} {
		shop := standin.NewShop(known)
		l := forwardLanes(t, &config.Settings{ForwardURL: lanetest.Serve(t, shop), ForwardSecret: forwardSecret, OldForwardSecret: old})
		l.Add(t, events(1)...)
		l.Drain(t)
		if len(shop.Events()) != 1 {
			t.Errorf("a shop that knows %s took nothing", known)
		}
	}
}

func TestARedirectHoldsTheLaneUntilItIsFixed(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	shop.FailAlways(standin.Mishap{Status: http.StatusFound, Location: "https://script.googleusercontent.com.example/key"})
	l := forwardTo(t, shop)
	l.Add(t, events(300)...)
	l.Drain(t)
	l.Drain(t)
	health, err := queue.Health().From(t.Context(), l.DB)
	if err != nil || !strings.Contains(health[0].Blocked, "TINGTING_FORWARD_URL") || strings.Contains(health[0].Blocked, "/key") || shop.Requests() > 16 {
		t.Errorf("after %d requests: %+v, %v", shop.Requests(), health, err)
	}
	l.Expect(t, `status = 'pending' AND attempts = 0`, 300)

	before := shop.Requests()
	l.SkipAhead(t)
	if l.Drain(t); shop.Requests() != before+1 {
		t.Errorf("a day later it was tried with %d events", shop.Requests()-before)
	}

	shop.Recover()
	if err := queue.Resume(t.Context(), l.DB); err != nil {
		t.Fatal(err)
	}
	l.Drain(t)
	if got := len(shop.Events()); got != 300 {
		t.Errorf("the shop has %d events", got)
	}
}

func TestAppsScriptsRedirectMeansDelivered(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	shop.FailAlways(standin.Mishap{Status: http.StatusFound, Location: "https://script.googleusercontent.com/macros/echo?user_content_key=a"})
	l := forwarding(t, shop)
	l.Drain(t)
	l.Expect(t, `status = 'completed' AND attempts = 1`, 1)
}

func TestABacklogIsNotThrownAtAShopThatIsDown(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	shop.FailAlways(standin.Mishap{Status: http.StatusBadGateway})
	l := forwardTo(t, shop)
	l.Add(t, events(300)...)
	l.Exec(t, `INSERT INTO tingting.task_lanes (kind, failures) VALUES ('webhook.send', 12)`)
	if next := l.Drain(t); !next.IsZero() || shop.Requests() > 32 {
		t.Errorf("%d requests, and a wake at %v", shop.Requests(), next)
	}
}

// The shop answers only when it holds 16 requests, so each round shows what was in flight together.
func TestSixteenRequestsAreInFlightOldestFirst(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var rounds []string
	var round []int
	full := make(chan struct{})
	l := forwardTo(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.Header.Get("Webhook-Id"))
		mu.Lock()
		wait := full
		if round = append(round, id); len(round) == 16 {
			rounds = append(rounds, fmt.Sprint(slices.Min(round), "-", slices.Max(round)))
			close(full)
			round, full = nil, make(chan struct{})
		}
		mu.Unlock()
		<-wait
	}))
	l.Add(t, events(400)...)
	l.Drain(t)
	l.Expect(t, `true`, 0)
	for i, got := range rounds {
		if want := fmt.Sprint(16*i, "-", 16*i+15); got != want {
			t.Fatalf("round %d had the events %s, want %s", i, got, want)
		}
	}
}
