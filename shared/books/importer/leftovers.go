package importer

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// askOfLeftovers asks before a list that serves every month gives a new period what was written for the last: who has paid, and the due date.
func (im Importer) askOfLeftovers(ctx context.Context, o *Outcome, known books, earlier []earlierImport) error {
	// The list may also have come before as plans, which leave only its customers.
	last, cameBefore := lastPeriod(earlier, o.Period)
	if !cameBefore && (o.Period == "" || len(known.customers) == 0) {
		return nil
	}
	var paid int64
	dueEarly := map[string]*Row{} // by their references in the last period
	for i, row := range o.Rows {
		if known.orders[row.Reference] != nil {
			continue
		}
		if row.Paid != nil {
			paid += *row.Paid
		}
		if !row.Due.IsZero() && periodOf(row.Due) < o.Period {
			dueEarly[o.withoutPeriod(row.Reference)+periodSuffix(last)] = &o.Rows[i]
		}
	}
	oldDue, err := im.withOldDue(ctx, dueEarly)
	if err != nil {
		return err
	}
	lang := im.Language
	var doubts []string
	if paid > 0 {
		doubts = append(doubts, lang.Say("Tệp ghi là các khoản thu mới này đã được trả %s.", "The file says that %s of these new bills is paid already.", bank.Format(paid)))
	}
	if len(oldDue) > 0 {
		doubts = append(doubts, lang.Say("Có %d dòng có hạn trả đã qua hoặc giống lần nhập trước, đầu tiên là dòng %d.",
			"Rows whose due date has passed or is that of the last import: %d, first row %d.", len(oldDue), slices.Min(oldDue)))
	}
	if len(doubts) > 0 {
		o.Questions = append(o.Questions, Question{
			Topic:   AskLeftovers,
			Text:    strings.Join(doubts, " ") + lang.Say(" Nếu đó là của tháng trước còn sót lại, hãy sửa tệp.", " If that is left from an earlier month, correct the file."),
			Answers: []Answer{{Value: "yes", Label: lang.Say("Đúng là của kỳ này: vẫn nhập", "It is this period's: import it")}},
		})
	}
	return nil
}

// lastPeriod returns the latest period before this one under which a list was imported, and blank for an import that had none.
// With no period of its own, a file comes after them all.
func lastPeriod(earlier []earlierImport, period string) (last string, found bool) {
	for _, e := range earlier {
		if e.Period < period || period == "" && e.Period != "" {
			last, found = max(last, e.Period), true
		}
	}
	return last, found
}

// withOldDue takes rows by an order's reference, and returns the numbers of those whose due date has passed or is that order's.
func (im Importer) withOldDue(ctx context.Context, rows map[string]*Row) (numbers []int, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	orders, err := im.knownOrders(ctx, slices.Collect(maps.Keys(rows)))
	for reference, row := range rows {
		if order := orders[reference]; row.Due.Before(time.Now()) || order != nil && order.DueAt != nil && order.DueAt.Equal(row.Due) {
			numbers = append(numbers, row.Number)
		}
	}
	return numbers, err
}
