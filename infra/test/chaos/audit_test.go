package chaos_test

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/ledger"
)

// audit compares what the bank did with the books, and with what Telegram, the shop and Zalo saw.
func (s *storm) audit() (findings []string) {
	find := func(format string, args ...any) {
		if len(findings) < 50 {
			findings = append(findings, fmt.Sprintf(format, args...))
		}
	}
	if n := s.PG.Int(s.t, `SELECT count(*) FROM tingting.transactions`); n != int64(len(s.payments)) {
		find("%d transactions for %d transfers", n, len(s.payments))
	}
	for _, task := range s.PG.Strings(s.t, `SELECT concat_ws(' ', id, kind, status, errors) FROM tingting.task_queue WHERE status <> 'completed'`) {
		find("stranded task %s", task)
	}
	if reuses := s.Zalo.Counts().Reuses; reuses > 0 {
		find("%d spent tokens were sent", reuses)
	}
	if forged := s.Shop.Forged(); forged > 0 {
		find("%d events had a bad signature", forged)
	}

	// Events count once per id, as a shop would count them.
	type subject struct {
		Code   string
		Amount int64
	}
	events := map[string]map[subject]int{"order.paid": {}, "transaction.received": {}}
	for kind, seen := range events {
		for _, event := range s.Shop.Events(kind) {
			var about subject
			if err := json.Unmarshal(event.Data, &about); err != nil {
				find("event %s: %v", event.ID, err)
			}
			seen[about]++
		}
	}
	books := s.App(s.t, app.Host{}).Ledger
	for _, made := range s.orders {
		order, err := books.Order(s.t.Context(), made.Code)
		if err != nil || order.Status != ledger.OrderPaid || order.Paid != made.Amount {
			find("order %s is %s with %d of %d paid (%v)", made.Code, order.Status, order.Paid, made.Amount, err)
		}
		if n := events["order.paid"][subject{made.Code, made.Amount}]; n != 1 {
			find("order %s gave %d order.paid events", made.Code, n)
		}
	}

	announced := map[string]bool{}
	for _, amount := range regexp.MustCompile(`\+[\d.]+đ`).FindAllString(s.Telegram.Transcript(), -1) {
		announced[amount] = true
	}
	for _, payment := range s.payments {
		if !announced["+"+bank.Format(payment.Amount)] {
			find("transfer %d was never announced", payment.ID)
		}
		if n := events["transaction.received"][subject{"", payment.Amount}]; n != 1 {
			find("transfer %d gave %d transaction.received events", payment.ID, n)
		}
	}
	if n := s.PG.Int(s.t, `SELECT count(*) FROM tingting.task_queue WHERE kind = 'telegram.send' AND idempotency_key IS NULL`); n != int64(len(s.payments)) {
		find("%d notices were queued for %d transfers", n, len(s.payments))
	}
	return findings
}
