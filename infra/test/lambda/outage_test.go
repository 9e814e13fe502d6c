package lambda_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
)

func TestAWeekWithoutPostgresLosesNoTransferAndAnnouncesEachOnce(t *testing.T) {
	t.Parallel()
	const transfers, days = 280, 7
	s := newStack(t, pgtest.Empty(t))
	s.aws.objects = objects{}
	s.start()
	// Every tenth pays an order. A notice names that order, or else quotes the memo.
	marks := make([]string, transfers)
	for i := range marks {
		marks[i] = fmt.Sprintf("ghi chu %04d.", i)
		if i%10 == 0 {
			marks[i] = s.NewOrder(t, fmt.Sprintf(`{"reference":"r%d","amount":%d}`, i, amountOf(i))).Code
		}
	}
	s.runWakes()

	s.line.Cut(math.MaxInt)
	end := time.Now() // the simulated clock makes the past older, so the week ends now
	for day := range days {
		// Each transfer comes twice on its day, and again on the next or the last.
		for i, mark := range marks {
			itsDay := i % days
			call, route := s.report(i, mark, end.AddDate(0, 0, itsDay-days))
			for _, deliveryDay := range []int{itsDay, itsDay, min(itsDay+1, days-1)} {
				if deliveryDay != day {
					continue
				}
				if answer, err := call.Deliver(t.Context(), s.URL+route); err != nil || !answer.Accepted() {
					t.Fatalf("transfer %d: %+v, %v", i, answer, err)
				}
			}
		}
		s.wantRetriedWithinFiveMinutes(t)
		s.passTo(s.aws.now().Add(24 * time.Hour))
		s.aws.with(func() { s.aws.schedules = nil }) // the rest of that day's tries fail in the same way
	}
	if s.hourly("drain-queue") == nil || len(s.aws.armed()) > 0 {
		t.Fatalf("a day after the last webhook, the hourly run succeeded or armed %v", s.aws.armed())
	}
	if told := regexp.MustCompile(`Payments waiting to be booked: \d+`).FindAllString(s.Telegram.Transcript(), -1); len(told) != 1 || !strings.HasSuffix(told[0], " 40") {
		t.Errorf("the team was told: %v", told)
	}

	s.line.Admit()
	must(t, s.hourly("drain-queue"))
	for len(s.aws.armed()) > 0 {
		must(t, s.fire())
	}
	booked, paid := s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`), len(s.Shop.Events("order.paid"))
	if left := s.waiting(); booked != transfers || paid != transfers/10 || len(left) > 0 {
		t.Errorf("%d transactions, %d order.paid events, and %d entries left", booked, paid, len(left))
	}
	notices := s.Telegram.Transcript()
	for _, mark := range marks {
		if n := strings.Count(notices, mark); n != 1 {
			t.Fatalf("%q was announced %d times", mark, n)
		}
	}
}

func amountOf(i int) int64 { return 100_000 + int64(i)*1000 }

// report gives the transfers to the gateways in turn.
func (s *stack) report(i int, memo string, at time.Time) (call standin.Webhook, route string) {
	payment := standin.Payment{ID: int64(i + 1), Amount: amountOf(i), Memo: memo, At: at}
	switch i % 4 {
	case 0:
		return s.SePay.Webhook(payment), "/webhooks/sepay"
	case 1:
		return s.SePay.FormWebhook(payment), "/webhooks/sepay"
	case 2:
		return s.Casso.WebhookV2(payment), "/webhooks/casso"
	default:
		return s.PayOS.Webhook(payment.ID, payment), "/webhooks/payos"
	}
}

// wantRetriedWithinFiveMinutes follows the drainer from a webhook's wake through its next tries.
func (s *stack) wantRetriedWithinFiveMinutes(t *testing.T) {
	t.Helper()
	if woken := s.takeWakes(); len(woken) != 1 || s.run(woken[0], "{}") == nil {
		t.Fatalf("woken: %v; or that run succeeded", woken)
	}
	for range 2 {
		if armed := s.aws.armed(); len(armed) != 1 || armed[0].at.Sub(s.aws.now()) > 5*time.Minute || s.fire() == nil {
			t.Fatalf("armed: %v; or that run succeeded", armed)
		}
	}
}
