package notice

import (
	"strings"
	"time"

	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Today words the takings of the day so far.
func (n Notices) Today(now time.Time, day report.Day, waiting report.Backlog) string {
	lines := []string{
		n.Say("📊 Hôm nay, tính đến %s", "📊 Today, as of %s", now.In(bank.Vietnam).Format("15:04 02/01")),
		n.sumLine(n.Say("Doanh thu", "Takings"), day.Takings),
	}
	if day.Cash.Count > 0 {
		lines = append(lines, n.sumLine(n.Say("· trong đó tiền mặt", "· of which cash"), day.Cash))
	}
	if day.Refunds.Count > 0 {
		lines = append(lines, n.sumLine(n.Say("Hoàn tiền", "Refunds"), day.Refunds))
	}
	if waiting.Count > 0 {
		lines = append(lines, n.Say("Chờ xử lý, kể cả ngày trước: %s giao dịch", "To review, earlier days too: %s", waiting.Number()))
		if n.ConsoleURL != "" {
			lines = append(lines, n.ConsoleURL+"/review")
		}
	}
	return strings.Join(lines, "\n")
}
