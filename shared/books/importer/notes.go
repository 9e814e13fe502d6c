package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// maxSkippedNotes is how many skipped rows are quoted.
const maxSkippedNotes = 10

// effectNotes say what the import brings about beside the orders themselves.
func (im Importer) effectNotes(sheet Sheet, results []ledger.Synced) (notes []string) {
	var opening, early int64
	dueLater := 0
	for i := range results {
		r := &results[i]
		if due := r.Order.DueAt; (r.Created || slices.Contains(r.Changed, "due_at")) && due != nil && due.After(time.Now()) {
			dueLater++
		}
		if r.Created {
			paid := *cmp.Or(sheet.Rows[i].Paid, new(int64))
			opening, early = opening+paid, early+r.Order.Paid-paid
		}
	}
	if opening > 0 {
		notes = append(notes, im.Language.Say("Đã trả từ trước: %s. Số này trừ vào nợ, nhưng không tính vào doanh thu ngày nào.",
			"Paid before: %s. It lowers what is owed, and is in no day's takings.", bank.Format(opening)))
	}
	if early > 0 {
		notes = append(notes, im.Language.Say("Tiền đã chuyển đến trước, nay khớp vào các đơn mới: %s.", "Transfers that came earlier, and now go to the new orders: %s.", bank.Format(early)))
	}
	if dueLater > 0 {
		notes = append(notes, im.Language.Say("Số đơn có hạn sắp tới: %d. Các quy tắc theo hạn (order.due), như nhắc nợ qua Zalo, sẽ chạy cho cả các đơn này.",
			"Orders with a due date still to come: %d. Rules on order.due, such as a Zalo reminder, will run for them too.", dueLater))
	}
	return notes
}

// readingNotes say what was kept aside or left out, so that nothing is lost unseen.
func (im Importer) readingNotes(sheet Sheet) (notes []string) {
	var extra, ignored []string
	for _, c := range sheet.Columns {
		switch {
		case c.Field == Metadata:
			extra = append(extra, c.String())
		case c.Field == Ignored && c.Header != "":
			ignored = append(ignored, c.String())
		}
	}
	for _, c := range sheet.Unnamed {
		ignored = append(ignored, c.String()+im.Language.Say(" (không có tiêu đề)", " (no header)"))
	}
	if len(extra) > 0 {
		notes = append(notes, im.Language.Say("Cột lưu kèm đơn (metadata): %s.", "Columns kept with each order, as metadata: %s.", strings.Join(extra, ", ")))
	}
	if len(ignored) > 0 {
		notes = append(notes, im.Language.Say("Cột bỏ qua: %s.", "Columns left out: %s.", strings.Join(ignored, ", ")))
	}
	for i, skipped := range sheet.Skipped {
		if i == maxSkippedNotes {
			return append(notes, im.Language.Say("Số dòng bỏ qua khác: %d.", "Other rows left out: %d.", len(sheet.Skipped)-i))
		}
		notes = append(notes, im.Language.Say("Bỏ qua dòng %d, vì không phải đơn: %s", "Row %d is no order, and is left out: %s", skipped.Row, skipped.Text))
	}
	return notes
}
