package bench

import (
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// ruledShop has the recipes that most shops turn on: the receipt, the reminder, a row for each payment, and the cancellation.
type ruledShop struct {
	*shop
	zalo   *standin.ZaloBusiness
	sheets *standin.Sheets
}

const spreadsheetID = "1AbCdEfGhIjKlMnOpQrStUvWxYz0123456789AbCdEfG"

func (b *bench) newRuledShop(t *testing.T, distance time.Duration) *ruledShop {
	s := &ruledShop{}
	s.shop = b.newShop(t, distance, func(w *standin.World) {
		s.zalo, s.sheets = w.AddZaloBusiness(), w.AddSheets()
		s.zalo.ApproveAny()
		s.sheets.Create(spreadsheetID)
		w.Settings["TINGTING_ZALO_DAILY_LIMIT"] = "100000"
	})
	s.dueIn = 3 * bank.Day
	s.connectZalo(t)
	rules, err := s.backstage.Rules()
	must(t, err)
	for _, name := range []string{"zalo-receipt", "zalo-reminder", "payments-sheet", "cancel-unpaid"} {
		made := ruletest.Cook(t, i18n.Vietnamese, name, map[string]string{"template": "412345", "spreadsheet": spreadsheetID})
		made.Enabled = true
		_, err = rules.Save(t.Context(), "bench", rulebook.Edit{Rule: made})
		must(t, err)
	}
	return s
}

func (s *ruledShop) expectDone(t *testing.T, payments int) {
	t.Helper()
	if receipts, rows := len(s.zalo.Sent()), len(s.sheets.Rows(spreadsheetID, "Tiền vào")); receipts != payments || rows != payments+1 {
		t.Fatalf("%d receipts and %d rows for %d payments", receipts, rows, payments)
	}
}

// rulesRatio lets two shops take turns. A burst is as much as a sheet takes in one batch, since Google's quota would space out a second.
func (b *bench) rulesRatio(t *testing.T) {
	const n = 1500
	plain, ruled := b.newShop(t, near), b.newRuledShop(t, near)
	plain.dueIn = ruled.dueIn
	burst := func(s *shop) time.Duration {
		payments := s.unpaid(t, n)
		s.db.passTelegramsMinute(t)
		server, signal := s.idleServer(t)
		defer signal(syscall.SIGTERM)
		start := time.Now()
		s.burst(t, server, 16, payments)
		s.db.skipSheetsPacing(t)
		server.call(t, "POST /v1/wake", "")
		pgtest.Eventually(t, "every run that is due has finished", func() bool {
			return s.db.Int(t, "SELECT count(*) FROM (SELECT FROM tingting.run_actions WHERE status = 'waiting' LIMIT 1) first") == 0
		})
		took := time.Since(start)
		say(t, "%d payments: %v, %d round trips", n, took, len(s.line.Trips()))
		return took
	}
	var without, with []time.Duration
	for range rounds {
		without, with = append(without, burst(plain)), append(with, burst(ruled.shop))
	}
	ruled.expectPaid(t, rounds*n)
	ruled.expectDone(t, rounds*n)
	report(t, "rules_on_ratio", float64(median(t, "without rules", without))/float64(median(t, "with rules", with)))
}
