package deliver_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/deliver"
	"github.com/tingting/tingting/shared/queue"
)

const (
	forwardSecret = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIGp1c3QgYSB0ZXN0"
	hiddenPath    = "4f1c9b7e-hidden"
)

// forwarding returns a lane to endpoint with one event waiting.
func forwarding(t *testing.T, endpoint http.Handler) lane {
	t.Helper()
	forwarder, err := deliver.NewForwarder(serve(t, endpoint)+"/webhook/"+hiddenPath, forwardSecret)
	if err != nil {
		t.Fatal(err)
	}
	l := lane{pgtest.New(t), forwarder.Handler()}
	l.Exec(t, `SELECT tingting.enqueue('webhook.send', '{"type": "order.paid", "data": {"n": 9007199254740993, "name": "Đức"}}')`)
	return l
}

func TestAnEventArrivesSignedAndUnchanged(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop(forwardSecret)
	l := forwarding(t, shop)
	l.drain(t)
	events := shop.Events("order.paid")
	if len(events) != 1 || string(events[0].Data) != `{"n":9007199254740993,"name":"Đức"}` {
		t.Fatalf("got %+v", events)
	}
	l.expect(t, `status = 'completed' AND created_at = '`+events[0].Timestamp.Format(time.RFC3339Nano)+`'`, 1)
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
	l.drain(t)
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
	forwarding(t, shop).drain(t)
	forwarding(t, shop).drain(t)
	if got := len(shop.Events()); got != 2 {
		t.Errorf("the shop took %d events of 2", got)
	}
}

func TestARefusalIsRetriedAndItsCauseKept(t *testing.T) {
	t.Parallel()
	for cause, mishap := range map[string]standin.Mishap{
		"no answer":                  {Reset: true},
		"Timeout":                    {Hang: true},
		"redirects are not followed": {Status: 307},
		"404: no webhook [masked]":   {Status: 404, Body: "no webhook " + hiddenPath},
		"500: a b":                   {Status: 500, Body: "a\x00b\xff" + strings.Repeat("x", 1<<20)},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			shop := standin.NewShop(forwardSecret)
			shop.FailAlways(mishap)
			l := forwarding(t, shop)
			l.Exec(t, `UPDATE tingting.task_queue SET retry_count = 20`) // so that one drain is one attempt
			l.drain(t)
			if said := l.storedErrors(t); !strings.Contains(said, cause) || strings.Contains(said, hiddenPath) || shop.Requests() != 1 {
				t.Errorf("after %d requests: %s", shop.Requests(), said)
			}
			shop.Recover()
			l.skipAhead(t)
			l.drain(t)
			l.expect(t, `status = 'completed'`, 1)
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
		l.drain(t)
		l.expect(t, `status = 'pending' AND `+state, 1)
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
	l.drain(t)
	l.expect(t, `status = 'completed'`, 1)
}

func TestTheShopRefusesAnotherSecret(t *testing.T) {
	t.Parallel()
	shop := standin.NewShop("whsec_b3RoZXI=")
	forwarding(t, shop).handler.Work(t.Context(), []queue.Task{{Payload: []byte(`{"type":"a"}`)}})
	if shop.Forged() != 1 || len(shop.Events()) > 0 {
		t.Errorf("refused %d, took %d", shop.Forged(), len(shop.Events()))
	}
}

func TestAMalformedSecretIsExplainedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"whsec_", "my password!"} {
		_, err := deliver.NewForwarder("http://127.0.0.1", secret)
		if err == nil || !strings.Contains(err.Error(), "base64") || strings.Contains(err.Error(), "password") {
			t.Errorf("%q gave %v", secret, err)
		}
	}
}

func TestTasksOfAFeatureThatIsOffFailNamingItsSetting(t *testing.T) {
	t.Parallel()
	l := lane{pgtest.New(t), deliver.Off(queue.KindTelegram, "TINGTING_TELEGRAM_BOT_TOKEN")}
	l.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text": "hi"}')`)
	l.drain(t)
	l.expect(t, `status = 'failed' AND errors::text LIKE '%TINGTING_TELEGRAM_BOT_TOKEN%'`, 1)
}
