package endpoint_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

const (
	forwardSecret = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIGp1c3QgYSB0ZXN0"
	hiddenPath    = "4f1c9b7e-hidden"
)

func forwardTo(t *testing.T, shop http.Handler) lanetest.Lanes {
	t.Helper()
	s := &config.Settings{ForwardURL: lanetest.Serve(t, shop) + "/webhook/" + hiddenPath, ForwardSecret: forwardSecret}
	return forwardLanes(t, s)
}

func forwardLanes(t *testing.T, s *config.Settings) lanetest.Lanes {
	t.Helper()
	handlers, err := endpoint.ForwardHandlers(s)
	if err != nil {
		t.Fatal(err)
	}
	return lanetest.Lanes{Database: pgtest.New(t), Handlers: handlers}
}

// forwarding returns a lane to shop with one of the shop's own events waiting.
func forwarding(t *testing.T, shop http.Handler) lanetest.Lanes {
	t.Helper()
	l := forwardTo(t, shop)
	l.Exec(t, `SELECT tingting.enqueue('webhook.send', '{"type": "order.paid", "data": {"n": 9007199254740993, "name": "Đức"}}')`)
	return l
}

func TestAnEventArrivesSignedAndUnchanged(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	l := forwarding(t, shop)
	l.Drain(t)
	events := shop.Events("order.paid")
	if len(events) != 1 || string(events[0].Data) != `{"n":9007199254740993,"name":"Đức"}` {
		t.Fatalf("got %+v", events)
	}
	l.Expect(t, `status = 'completed' AND created_at = '`+events[0].Timestamp.Format(time.RFC3339Nano)+`'`, 1)
}

func TestARetryHasTheSameIDAndBody(t *testing.T) {
	t.Parallel()
	attempts := make(chan string, 3)
	l := forwarding(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if attempts <- r.Header.Get("Webhook-Id") + string(body); len(attempts) == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	l.Drain(t)
	if len(attempts) != 2 {
		t.Fatalf("%d attempts, want 2", len(attempts))
	}
	if first, second := <-attempts, <-attempts; first != second {
		t.Errorf("sent %s, then %s", first, second)
	}
}

func TestANewDatabaseReusesNoID(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	forwarding(t, shop).Drain(t)
	forwarding(t, shop).Drain(t)
	if got := len(shop.Events()); got != 2 {
		t.Errorf("the shop took %d events of 2", got)
	}
}

func TestARefusalIsRetriedAndItsCauseKept(t *testing.T) {
	t.Parallel()
	for cause, mishap := range map[string]standin.Mishap{
		"no answer":                {Reset: true},
		"404: no webhook [masked]": {Status: 404, Body: "no webhook " + hiddenPath},
		"500: a b":                 {Status: 500, Body: "a\x00b\xff" + strings.Repeat("x", 1<<20)},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			shop := standin.NewShop(forwardSecret)
			shop.FailAlways(mishap)
			l := forwarding(t, shop)
			l.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20`) // so that one drain is one attempt
			l.Drain(t)
			if said := l.StoredErrors(t); !strings.Contains(said, cause) || strings.Contains(said, hiddenPath) || shop.Requests() != 1 {
				t.Errorf("after %d requests: %s", shop.Requests(), said)
			}
			shop.Recover()
			l.SkipAhead(t)
			l.Drain(t)
			l.Expect(t, `status = 'completed'`, 1)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	for status, state := range map[int]string{
		429: `retry_count = 0 AND (SELECT closed_until FROM tingting.task_lanes) >= created_at + '1 hour'`,
		503: `retry_count = 1 AND run_at >= created_at + '1 hour'`,
	} {
		shop := standin.NewShop(forwardSecret)
		shop.FailNext(standin.Mishap{Status: status, RetryAfter: 3600})
		l := forwarding(t, shop)
		l.Drain(t)
		l.Expect(t, `status = 'pending' AND `+state, 1)
	}
}

func TestAnEndlessReplyIsNotReadToItsEnd(t *testing.T) {
	t.Parallel()
	l := forwarding(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for range 1 << 10 {
			if _, err := w.Write(make([]byte, 1<<18)); err != nil {
				return
			}
		}
		t.Error("256 MiB were read")
	}))
	l.Drain(t)
	l.Expect(t, `status = 'completed'`, 1)
}

func TestTheShopRefusesAnotherSecret(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop("whsec_b3RoZXI=")
	l := forwarding(t, shop)
	l.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20`)
	l.Drain(t)
	if shop.Forged() != 1 || len(shop.Events()) > 0 {
		t.Errorf("refused %d, took %d", shop.Forged(), len(shop.Events()))
	}
}

func TestAMalformedSecretIsExplainedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"whsec_", "my password!"} {
		_, err := endpoint.ForwardHandlers(&config.Settings{ForwardURL: "http://127.0.0.1", ForwardSecret: secret})
		if err == nil || !strings.Contains(err.Error(), "base64") || strings.Contains(err.Error(), "password") {
			t.Errorf("%q gave %v", secret, err)
		}
	}
}

func TestAShopThatHangsIsLeftWhenTheBatchsTimeIsUp(t *testing.T) {
	t.Parallel()
	ctx, expire := context.WithCancel(t.Context())
	address := lanetest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body) // or the server would not see its caller leave
		expire()
		<-r.Context().Done()
	}))
	l := forwardLanes(t, &config.Settings{ForwardURL: address, ForwardSecret: forwardSecret})
	work := l.Handlers[1].Work
	l.Handlers[1].Work = func(batch context.Context, tasks []queue.Task) []queue.Outcome {
		batch, stop := context.WithCancel(batch)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		return work(batch, tasks)
	}
	l.Add(t, events(1)...)
	l.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20`) // so that one drain is one attempt
	l.Drain(t)
	l.Expect(t, `status = 'pending' AND retry_count = 21 AND errors -> -1 ->> 'code' = 'endpoint_no_answer'`, 1)
}
