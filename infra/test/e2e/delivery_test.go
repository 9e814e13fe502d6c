package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestAFlashSaleIsAnnouncedWithoutWaitingOutTheMinute(t *testing.T) {
	t.Parallel()
	const payments, payers = 300, 20
	r := rig.New(t, pgtest.New(t))
	r.Telegram.Limit(20)
	r.Serve(t)
	var orders []ledger.Order
	for i := range payments {
		orders = append(orders, r.NewOrder(t, fmt.Sprintf(`{"reference":"flash-sale-%04d","amount":1500000}`, i)))
	}

	began := time.Now()
	var paying sync.WaitGroup
	for payer := range payers {
		paying.Go(func() {
			for i := payer; i < payments; i += payers {
				r.Pay(t, standin.Payment{ID: int64(i + 1), Amount: 1_500_000, Memo: orders[i].Code})
			}
		})
	}
	paying.Wait()
	flash := time.Since(began) < 15*time.Second // on an overloaded machine the sale itself uses up the minute
	r.Settle(t)

	// A twentieth message is the first that would have had to wait for the minute to pass.
	if messages := len(r.Telegram.Messages()); flash && messages >= 20 || r.Telegram.Throttled() > 0 {
		t.Errorf("%d messages, and %d refused", messages, r.Telegram.Throttled())
	}
	events := map[string]int{}
	for _, event := range r.Shop.Events("order.paid") {
		var order ledger.Order
		if err := json.Unmarshal(event.Data, &order); err != nil {
			t.Fatal(err)
		}
		events[order.Code]++
	}
	transcript := r.Telegram.Transcript()
	for _, order := range orders {
		if notices := strings.Count(transcript, "+1.500.000đ · đơn "+order.Code); notices != 1 || events[order.Code] != 1 {
			t.Errorf("order %s has %d notices and %d signed events", order.Code, notices, events[order.Code])
		}
	}
}

func TestAHangingShopHoldsUpNoNoticeAndLosesNoEvent(t *testing.T) {
	t.Parallel()
	const backlog = 2000
	r := rig.New(t, pgtest.New(t))
	r.Shop.FailAlways(standin.Mishap{Hang: true})
	r.PG.Exec(t, `
		SELECT tingting.enqueue('webhook.send', jsonb_build_object('type', 'stock.low', 'data', n))
		FROM generate_series(1, $1::int) n`, backlog)
	r.Serve(t)
	pgtest.Eventually(t, "the shop hangs", func() bool { return r.Shop.Requests() > 0 })

	order := r.NewOrder(t, `{"reference":"during-the-outage","amount":250000}`)
	r.Pay(t, standin.Payment{ID: 1, Amount: 250_000, Memo: order.Code})
	pgtest.Eventually(t, "the payment is announced", func() bool { return strings.Contains(r.Telegram.Transcript(), order.Code) })
	if tried := r.Shop.Requests(); tried > 100 {
		t.Errorf("the notice came after %d events had been tried", tried)
	}

	pgtest.Eventually(t, "an attempt times out", func() bool { return strings.Contains(r.Log.String(), "no answer from the shop") })
	r.Shop.Recover()
	r.Settle(t)
	arrived := map[string]bool{}
	for _, event := range r.Shop.Events("stock.low") {
		arrived[string(event.Data)] = true
	}
	if paid := len(r.Shop.Events("order.paid")); len(arrived) != backlog || paid != 1 {
		t.Errorf("%d of %d events arrived, and order.paid %d times", len(arrived), backlog, paid)
	}
}

func TestAKickedBotKeepsItsNoticesUntilTheOperatorRetries(t *testing.T) {
	t.Parallel()
	const alertChat = "-1001000000002"
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_TELEGRAM_ALERT_CHAT_ID"] = alertChat
	r.Telegram.Join(alertChat)
	r.Telegram.Kick(standin.TeamChat)
	r.Serve(t)
	r.Call(t, http.MethodPost, "/v1/tasks", `{"kind":"telegram.send","payload":{"text":"kept for later"}}`)
	pgtest.Eventually(t, "tasks names the cause", func() bool { return strings.Contains(r.MustRun(t, "", "tasks"), "bot was kicked") })
	r.MustRun(t, "", "run", "alert")
	if alerts := r.Telegram.Transcript(); !strings.Contains(alerts, "bot was kicked") {
		t.Errorf("the alerts say: %s", alerts)
	}

	r.Telegram.Join(standin.TeamChat)
	r.MustRun(t, "", "tasks", "retry", "--all")
	r.Settle(t)
	if got := strings.Count(r.Telegram.Transcript(), "kept for later"); got != 1 {
		t.Errorf("the notice was posted %d times", got)
	}
}

func TestARestartedServerTakesOverItsKilledClaimsBeforeTheyRunOut(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Shop.FailAlways(standin.Mishap{Hang: true})
	r.PG.Exec(t, `SELECT tingting.enqueue('webhook.send', jsonb_build_object('type', 'stock.low', 'data', n)) FROM generate_series(1, 50) n`)
	server := r.Serve(t)
	pgtest.Eventually(t, "the shop hangs", func() bool { return r.Shop.Requests() > 0 })
	server.Signal(syscall.SIGKILL)
	// Settle would time out if the next server waited for these.
	r.PG.Exec(t, `UPDATE tingting.task_queue SET lease_until = now() + interval '1 day' WHERE claim IS NOT NULL`)
	r.Shop.Recover()
	r.Serve(t)
	r.Settle(t)
	if got := len(r.Shop.Events("stock.low")); got != 50 {
		t.Errorf("%d events arrived", got)
	}
}

func TestADayLongRetryAfterIsShownAndRunDrainQueueEndsIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Shop.FailNext(standin.Mishap{Status: http.StatusTooManyRequests, RetryAfter: 86400, Body: "quota used up"})
	r.PG.Exec(t, `SELECT tingting.enqueue('webhook.send', '{"type": "stock.low", "data": 1}')`)
	r.MustRun(t, "", "run", "drain-queue")
	until := r.PG.Strings(t, `SELECT to_char(closed_until AT TIME ZONE 'Asia/Ho_Chi_Minh', 'YYYY-MM-DD HH24:MI:SS') FROM tingting.task_lanes WHERE kind = 'webhook.send'`)[0]
	if out := r.MustRun(t, "", "tasks"); strings.Count(out, until) != 2 || strings.Count(out, "429: quota used up") != 2 {
		t.Errorf("the task and its lane should both show %s and the cause:\n%s", until, out)
	}
	r.MustRun(t, "", "run", "drain-queue")
	if got := len(r.Shop.Events("stock.low")); got != 1 {
		t.Errorf("%d events arrived", got)
	}
}

func TestOneCommandTurnsOnTheBot(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	if out, code := r.Run(t, "", "telegram", "setup"); code != 1 || !strings.Contains(out, "TINGTING_PUBLIC_URL") {
		t.Errorf("with no address it exited with %d:\n%s", code, out)
	}
	r.Serve(t)
	r.Settings["TINGTING_PUBLIC_URL"] = r.URL
	r.MustRun(t, "", "telegram", "setup")
	reply, err := r.Telegram.Deliver(t.Context(), r.Telegram.Typed(7, standin.TeamChat, 0, "/help"))
	if err != nil || !strings.Contains(reply.Text, "/don 500k") {
		t.Errorf("got %+v, %v", reply, err)
	}
	if r.MustRun(t, "", "telegram", "off"); r.Telegram.Webhook().URL != "" {
		t.Error("the webhook is still set")
	}
}
