package notice

import (
	"strings"
	"time"

	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// SummaryHour is the hour in Vietnam from which the team is awake.
const SummaryHour = 7

const dayFormat = "02/01/2006"

// Summary drafts the morning's summary, which goes once. A day without money, with nothing to review, has none.
func (n Notices) Summary(m report.Morning) []queue.Draft {
	day := m.Yesterday
	if day.In.Count+day.Out.Count+m.Awaiting.All().Count == 0 {
		return nil
	}
	lines := []string{n.Say("📊 Tổng kết ngày %s", "📊 Summary of %s", day.Day.Format(dayFormat))}
	for _, line := range []struct {
		label string
		sum   bank.Sum
		shown bool
	}{
		{n.Say("Tiền vào", "Money in"), day.In, true},
		{n.Say("· trong đó doanh thu", "· of which takings"), day.Takings, day.Takings != day.In},
		{n.Say("· trong đó tiền mặt", "· of which cash"), day.Cash, day.Cash.Count > 0},
		{n.Say("Tiền ra", "Money out"), day.Out, true},
		{n.Say("· trong đó hoàn tiền", "· of which refunds"), day.Refunds, day.Refunds.Count > 0},
		{n.Say("Phí bị trừ trước", "Fees deducted"), day.Fees, day.Fees.Count > 0},
	} {
		if line.shown {
			lines = append(lines, n.sumLine(line.label, line.sum))
		}
	}
	if waiting := m.Awaiting.All(); waiting.Count > 0 {
		lines = append(lines, n.Say("Cần xử lý: %s (%s giao dịch)", "To review: %s (%s)", waiting.Total(), waiting.Number()))
		if n.ConsoleURL != "" {
			lines = append(lines, n.ConsoleURL+"/review")
		}
	}
	return n.Team.tellOnce("summary:"+day.Day.Format(time.DateOnly), strings.Join(lines, "\n"))
}

func (n Notices) sumLine(label string, sum bank.Sum) string {
	return n.Say("%s: %s (%d giao dịch)", "%s: %s (%d)", label, bank.Format(sum.Amount), sum.Count)
}

// settledShown keeps a backfill's notice within one message.
const settledShown = 50

// Backfill drafts the one notice of a backfill, if it found anything.
func (n Notices) Backfill(done intake.Backfilled) []queue.Draft {
	if done.In.Count+done.Out.Count == 0 {
		return nil
	}
	lines := []string{
		n.Say("🔎 Đối soát từ %s đến %s: đã ghi sổ thêm", "🔎 Reconciliation from %s to %s added to the books",
			done.From.In(bank.Vietnam).Format(dayFormat), done.Until.Add(-time.Second).In(bank.Vietnam).Format(dayFormat)),
		n.sumLine(n.Say("Tiền vào", "Money in"), done.In), n.sumLine(n.Say("Tiền ra", "Money out"), done.Out),
	}
	if count := len(done.Settled); count > 0 {
		codes := strings.Join(done.Settled[:min(count, settledShown)], ", ")
		if count > settledShown {
			codes += ", …"
		}
		lines = append(lines, n.Say("Đơn nay đã thu đủ (%d): %s", "Orders now paid in full (%d): %s", count, codes))
	}
	if !done.Complete {
		lines = append(lines, n.Say("Đối soát bị dừng giữa chừng. Hãy chạy lại để lấy phần còn lại.", "It stopped early. Run it again for the rest."))
	}
	if n.ConsoleURL != "" {
		lines = append(lines, n.ConsoleURL+"/review")
	}
	return n.Team.Tell(strings.Join(lines, "\n"))
}

// Ping drafts the notice that a dashboard's test got through, once for a key.
func (n Notices) Ping(gatewayID, key string) []queue.Draft {
	return n.Team.tellOnce(key, n.Say("🔔 Đã nhận webhook thử từ %s: kết nối tốt. Giao dịch thử không được ghi sổ.",
		"🔔 A test call from %s arrived. The connection works; no money was booked.", gateway.Name(gatewayID)))
}
