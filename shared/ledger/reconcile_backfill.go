package ledger

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/queue"
)

// Backfill is Reconcile for the times [from, until), whenever reconciliation was
// turned on. What it finds is matched as usual, but announced in one notice. It
// does not move the sweep's place; if it fails, run it again.
func (l *Ledger) Backfill(ctx context.Context, from, until time.Time) ([]Reconciled, error) {
	days := span{from, until}
	results, err := l.eachList(func(list gateway.List, found *Reconciled) (err error) {
		for page, more := 1, true; more && err == nil; page++ {
			more, err = l.takePage(ctx, list, days, page, true, found)
		}
		return err
	})
	var in, out Sum
	for _, found := range results {
		in.add(found.In)
		out.add(found.Out)
	}
	if !l.options.Notices || in.Count+out.Count == 0 {
		return results, err
	}
	// What was found before a failure is in the books, and gets no other notice.
	ctx, cancel := lastWord(ctx)
	defer cancel()
	notice := queue.Message{Text: l.backfillNotice(days, in, out, err == nil)}
	return results, errors.Join(err, queue.Add(ctx, l.db, queue.NewDraft(queue.KindTelegram, notice)))
}

func (l *Ledger) backfillNotice(days span, in, out Sum, complete bool) string {
	const day = "02/01/2006"
	lines := []string{
		l.say("🔎 Đối soát từ %s đến %s: đã ghi sổ thêm", "🔎 Reconciliation from %s to %s added to the books",
			days.from.In(bank.Vietnam).Format(day), days.until.Add(-time.Second).In(bank.Vietnam).Format(day)),
		l.say("Tiền vào: %s (%d giao dịch)", "Money in: %s (%d)", bank.Format(in.Amount), in.Count),
		l.say("Tiền ra: %s (%d giao dịch)", "Money out: %s (%d)", bank.Format(out.Amount), out.Count),
	}
	if !complete {
		lines = append(lines, l.say("Đối soát bị dừng giữa chừng. Hãy chạy lại để lấy phần còn lại.", "It stopped early. Run it again for the rest."))
	}
	if link := l.consoleURL("/review"); link != "" {
		lines = append(lines, link)
	}
	return strings.Join(lines, "\n")
}
