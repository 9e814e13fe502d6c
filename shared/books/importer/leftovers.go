package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// askOfLeftovers asks before a list that serves every month gives a new period what was written for the last: who has paid, and the due date.
func (im Importer) askOfLeftovers(ctx context.Context, o *Outcome, known map[string]*ledger.Order, earlier []earlierImport) error {
	var periods []string
	for _, e := range earlier {
		if e.Period < o.Period {
			periods = append(periods, e.Period)
		}
	}
	if len(periods) == 0 {
		return nil
	}
	last := slices.Max(periods)
	var paid int64
	dueEarly := map[string]*Row{} // by their references in the last period
	for i, row := range o.Rows {
		if known[row.Reference] != nil {
			continue
		}
		if row.Paid != nil {
			paid += *row.Paid
		}
		if !row.Due.IsZero() && periodOf(row.Due) < o.Period {
			dueEarly[o.withoutPeriod(row.Reference)+periodSuffix(last)] = &o.Rows[i]
		}
	}
	sameDue, err := im.countSameDue(ctx, dueEarly)
	if err != nil {
		return err
	}
	lang := im.Language
	var doubts []string
	if paid > 0 {
		doubts = append(doubts, lang.Say("Tệp ghi là kỳ %s đã được trả %s.", "The file says that %[2]s of the period %[1]s is paid already.", o.Period, bank.Format(paid)))
	}
	if sameDue > 0 {
		doubts = append(doubts, lang.Say("Có %d dòng vẫn mang hạn trả của lần nhập trước.", "Rows that still have the due date of the last import: %d.", sameDue))
	}
	if len(doubts) > 0 {
		o.Questions = append(o.Questions, Question{
			Topic:   AskPeriod,
			Text:    strings.Join(doubts, " ") + lang.Say(" Nếu đó là của tháng trước còn sót lại, hãy sửa tệp.", " If that is left from an earlier month, correct the file."),
			Answers: []Answer{{Value: BillAgain, Label: lang.Say("Đúng là của kỳ này: vẫn nhập", "It is this period's: import it")}},
		})
	}
	return nil
}

// countSameDue takes rows by an order's reference, and counts those that have that order's due date.
func (im Importer) countSameDue(ctx context.Context, rows map[string]*Row) (same int, _ error) {
	if len(rows) == 0 {
		return 0, nil
	}
	orders, err := im.knownOrders(ctx, slices.Collect(maps.Keys(rows)))
	for reference, order := range orders {
		if order.DueAt != nil && order.DueAt.Equal(rows[reference].Due) {
			same++
		}
	}
	return same, err
}
