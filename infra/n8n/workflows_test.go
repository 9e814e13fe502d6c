//go:build n8n

package n8n_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

const oaID = "4200000000000000042"

type shop struct {
	*rig.Rig
	n8n      *instance
	business *standin.ZaloBusiness
}

// n8n is slow to start, so the behaviours share one and take turns.
func TestWorkflows(t *testing.T) {
	s := shop{Rig: rig.New(t, pgtest.New(t)), n8n: newInstance(t)}
	s.business = s.AddZaloBusiness()
	s.business.ApproveAny()
	s.Settings["TINGTING_FORWARD_URL"] = s.n8n.url + "/webhook/tingting"
	s.MustRun(t, s.Zalo.Mint(oaID).Refresh, "zalo", "import", oaID)
	tingting := s.Serve(t)

	signingKey, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.Settings["TINGTING_FORWARD_SECRET"], "whsec_"))
	if err != nil {
		t.Fatal(err)
	}
	edits := strings.NewReplacer(
		`"READ_KEY"`, `"`+s.Settings["TINGTING_ZALO_READ_KEY"]+`"`, "SIGNING_KEY", string(signingKey),
		"http://tingting:8080", s.URL,
	)
	s.n8n.load(t, "credentials", edits, "testdata/read-key.json", "testdata/forward-secret.json")
	s.n8n.load(t, "workflow", edits, "send-zalo-message.json", "order-paid.json", "testdata/caller.json")
	s.n8n.start(t, "call", "tingting")

	t.Run("a missing token fails with its cause", s.failsClearly)
	t.Run("each message is sent once", s.sendsOnce)
	t.Run("a rotation during a send costs one more try", s.rereadsToken)
	t.Run("a refusal is not sent again", s.givesUp)
	t.Run("a send whose answer is lost is not repeated", s.losesAnswer)
	t.Run("a burst is taken once, though it is sent again", s.remembersBurst) // first, while there is no table
	t.Run("a paid order arrives", s.takesPaidOrder)
	t.Run("a forged or stale event is refused and a repeat is dropped", s.refusesForgeries)
	t.Run("no saved run holds a token or key", s.savesNoToken)

	tingting.Signal(syscall.SIGTERM)
	t.Run("a Tingting that is down is named", func(t *testing.T) {
		expectIn(t, s.send(t, consultation("hi")), "refused the connection")
	})
}

// call runs a sub-workflow, and returns its items or its error as JSON.
func (s shop) call(t *testing.T, workflow string, items ...string) string {
	t.Helper()
	_, said := s.n8n.post(t, "call", nil, fmt.Sprintf(`{"workflow":%q,"items":[%s]}`, workflow, strings.Join(items, ",")))
	return said
}

func (s shop) send(t *testing.T, messages ...string) string {
	t.Helper()
	var items []string
	for _, message := range messages {
		items = append(items, `{"oa_id":"`+oaID+`","message":`+message+`}`)
	}
	return s.call(t, "tingtingSendZalo", items...)
}

func consultation(text string) string {
	quoted, _ := json.Marshal(text)
	return `{"recipient":{"user_id":"111"},"message":{"text":` + string(quoted) + `}}`
}

func expectIn(t *testing.T, said, want string) {
	t.Helper()
	if !strings.Contains(said, want) {
		t.Errorf("got %s, want %s in it", said, want)
	}
}

// onSend puts before in front of each send. If it returns a Zalo error code,
// that is the answer. onSend returns the count of sends.
func (s shop) onSend(t *testing.T, before func(n int64) (code int)) *atomic.Int64 {
	var sends atomic.Int64
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if strings.Contains(r.URL.Path, "/message/") {
			if code := before(sends.Add(1)); code != 0 {
				fmt.Fprintf(w, `{"error":%d,"message":"refused at %s"}`, code, r.URL.Path)
				return
			}
		}
		zalo.ServeHTTP(w, r)
	})
	t.Cleanup(func() { s.Zalo.Intercept(nil) })
	return &sends
}

func (s shop) rotate(t *testing.T) {
	if out, code := s.Run(t, s.Zalo.Mint(oaID).Refresh, "zalo", "import", oaID); code != 0 {
		t.Error(out)
	}
}

func (s shop) failsClearly(t *testing.T) {
	expectIn(t, s.call(t, "tingtingSendZalo", `{"oa_id":"7","message":`+consultation("hi")+`}`), "(unknown_oa)")

	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET access_expires_at = now() + interval '5 minutes'`)
	expectIn(t, s.send(t, consultation("hi")), "(token_expiring)")
	s.rotate(t)
}

func (s shop) sendsOnce(t *testing.T) {
	s.Zalo.Configure(standin.ZaloApp{RequireProof: true})
	const text = "Cảm ơn \"bạn\" {{ 1 + 1 }}\n💰"
	expectIn(t, s.send(t, consultation(text), consultation("two")), "message_id")
	s.expectMessages(t, 0, text, "two")
	if expectIn(t, s.send(t, byPhone), "msg_id"); len(s.business.Sent()) != 1 {
		t.Errorf("Zalo took %v", s.business.Sent())
	}
}

const byPhone = `{"phone":"84900000001","template_id":"1","template_data":{},"tracking_id":"a1"}`

func (s shop) losesAnswer(t *testing.T) {
	before := len(s.business.Sent())
	s.business.LoseReplies(1)
	if expectIn(t, s.send(t, byPhone), "(zalo_no_answer)"); len(s.business.Sent()) != before+1 {
		t.Errorf("Zalo took %v", s.business.Sent())
	}
}

func (s shop) expectMessages(t *testing.T, skip int, want ...string) {
	t.Helper()
	var got []string
	for _, m := range s.Zalo.Messages()[skip:] {
		got = append(got, m.Text)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("Zalo took %q, want %q", got, want)
	}
}

func (s shop) rereadsToken(t *testing.T) {
	for _, code := range []int{-216, -220} {
		before := len(s.Zalo.Messages())
		sends := s.onSend(t, func(n int64) int {
			if n != 2 {
				return 0
			}
			pgtest.Eventually(t, "the first message is in", func() bool { return len(s.Zalo.Messages()) > before })
			s.rotate(t)
			return code
		})
		expectIn(t, s.send(t, consultation("a"), consultation("b")), "message_id")
		if s.expectMessages(t, before, "a", "b"); sends.Load() != 3 {
			t.Errorf("%d: %d sends, want 3", code, sends.Load())
		}
	}
}

func (s shop) givesUp(t *testing.T) {
	for _, c := range []struct {
		message, said string
		code          int
		rotates       bool
		sends         int64
	}{
		{consultation("a"), "-230: refused at /v3.0/oa/message/cs", -230, true, 1},
		{`{"user_id":"1","template_id":"1"}`, "-216: refused at /v3.0/oa/message/template", -216, false, 1},
		{consultation("a"), "-220: refused at /v3.0/oa/message/cs", -220, true, 2},
	} {
		sends := s.onSend(t, func(int64) int {
			if c.rotates {
				s.rotate(t)
			}
			return c.code
		})
		if expectIn(t, s.send(t, c.message), c.said); sends.Load() != c.sends {
			t.Errorf("%d: %d sends, want %d", c.code, sends.Load(), c.sends)
		}
	}
}

// ordersTaken waits for the receiver's runs, and counts those that got to its
// last node with the reference.
func (s shop) ordersTaken(t *testing.T, reference string) int64 {
	t.Helper()
	pgtest.Eventually(t, "n8n's runs end", func() bool {
		return s.n8n.db.Int(t, `SELECT count(*) FROM execution_entity WHERE "workflowId" = 'tingtingOrderPaid' AND "stoppedAt" IS NULL`) == 0
	})
	return s.n8n.db.Int(t, `
		SELECT count(*) FROM execution_entity e JOIN execution_data d ON d."executionId" = e.id
		WHERE e.status = 'success' AND strpos(d.data, '"Order":') > 0 AND strpos(d.data, $1) > 0`, `"`+reference+`"`)
}

func (s shop) takesPaidOrder(t *testing.T) {
	order := s.NewOrder(t, `{"reference":"Áo dài 💰","amount":1500000,"deposit":500000}`)
	s.Pay(t, standin.Payment{ID: 1, Amount: 500_000, Memo: order.Code + " <cọc> & {{ 1 }}"})
	s.Pay(t, standin.Payment{ID: 2, Amount: 1_010_000, Memo: order.Code}) // rounded up
	s.Settle(t)
	if got := s.ordersTaken(t, order.Reference); got != 1 {
		t.Errorf("the order was taken %d times", got)
	}
}

func (s shop) remembersBurst(t *testing.T) {
	const orders = 12
	for i := range int64(orders) {
		order := s.NewOrder(t, fmt.Sprintf(`{"reference":"burst-%d","amount":1000}`, i))
		s.Pay(t, standin.Payment{ID: 100 + i, Amount: 1000, Memo: order.Code})
	}
	s.Settle(t)
	s.ordersTaken(t, "")
	events := rig.Decode[struct{ Events []struct{ ID string } }](t, s.Call(t, http.MethodGet, "/v1/events?type=order.settled", ""), http.StatusOK).Events
	if len(events) != orders {
		t.Fatalf("%d events", len(events))
	}
	for _, event := range events {
		if reply := s.Call(t, http.MethodPost, "/v1/events/"+event.ID+"/resend", ""); reply.Status >= http.StatusMultipleChoices {
			t.Fatalf("resend: %d %s", reply.Status, reply.Body)
		}
	}
	s.Settle(t)
	for i := range orders {
		if taken := s.ordersTaken(t, fmt.Sprint("burst-", i)); taken != 1 {
			t.Errorf("order %d was taken %d times", i, taken)
		}
	}
}

func (s shop) refusesForgeries(t *testing.T) {
	const body = `{"type": "order.settled", "data": {"reference": "by-hand"}}`
	signed := func(secret string, at time.Time) http.Header {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			t.Fatal(err)
		}
		signature, _ := signer.Sign("evt_1", at, []byte(body))
		return http.Header{"Webhook-Id": {"evt_1"}, "Webhook-Timestamp": {fmt.Sprint(at.Unix())}, "Webhook-Signature": {signature}}
	}
	secret := s.Settings["TINGTING_FORWARD_SECRET"]
	for _, c := range []struct {
		name   string
		header http.Header
		body   string
		status int
		taken  int64
	}{
		{"unsigned", nil, body, 401, 0},
		{"another secret", signed("whsec_b3RoZXI=", time.Now()), body, 401, 0},
		{"altered", signed(secret, time.Now()), body + " ", 401, 0},
		{"stale", signed(secret, time.Now().Add(-6*time.Minute)), body, 401, 0},
		{"good", signed(secret, time.Now()), body, 204, 1},
		{"repeated", signed(secret, time.Now()), body, 204, 1},
	} {
		status, _ := s.n8n.post(t, "tingting", c.header, c.body)
		if taken := s.ordersTaken(t, "by-hand"); status != c.status || taken != c.taken {
			t.Errorf("%s: HTTP %d, and %d orders taken", c.name, status, taken)
		}
	}
}

func (s shop) savesNoToken(t *testing.T) {
	secrets := append(s.Zalo.Issued(), s.Settings["TINGTING_ZALO_READ_KEY"])
	if s.n8n.db.Int(t, `SELECT count(*) FROM execution_entity WHERE "workflowId" = 'tingtingSendZalo' AND "deletedAt" IS NULL`) == 0 {
		t.Error("no run was saved")
	}
	if saved := s.n8n.db.Strings(t, `
		SELECT DISTINCT e."workflowId"::text FROM execution_entity e JOIN execution_data d ON d."executionId" = e.id, unnest($1::text[]) secret
		WHERE strpos(d.data, secret) > 0`, secrets); len(saved) > 0 {
		t.Errorf("runs of %v hold one", saved)
	}
}
