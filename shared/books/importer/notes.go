package importer

import (
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// maxSkippedNotes is how many skipped rows are quoted.
const maxSkippedNotes = 10

// effectNotes say what the import brings about beside the orders themselves.
func (im Importer) effectNotes(o Outcome, rows []Row, results []ledger.Synced) (notes []string) {
	var opening, early int64
	dueLater := 0
	for i := range results {
		r := &results[i]
		if due := r.Order.DueAt; (r.Created || slices.Contains(r.Changed, "due_at")) && due != nil && due.After(time.Now()) {
			dueLater++
		}
		if r.Created {
			paid := rows[i].paid()
			opening, early = opening+paid, early+r.Order.Paid-paid
		}
	}
	if o.amountIsNet {
		notes = append(notes, im.Language.Say("Cột %s được thu nguyên như ghi, không trừ thêm tiền đã trả.", "Column %s is billed as it stands, with no paid sum taken off.", o.place(Amount)))
	}
	switch o.source(Amount).Column.unit {
	case thousand:
		notes = append(notes, im.Language.Say("Tệp ghi số tiền theo nghìn đồng: 500 là 500.000đ.", "The file counts in thousands: 500 is 500.000đ."))
	case million:
		notes = append(notes, im.Language.Say("Tệp ghi số tiền theo triệu đồng: 1,5 là 1.500.000đ.", "The file counts in millions: 1.5 is 1.500.000đ."))
	default:
	}
	notes = append(notes, im.voidNotes(o.Void)...)
	if opening > 0 {
		notes = append(notes, im.Language.Say("Đã trả từ trước: %s. Số này trừ vào nợ, nhưng không tính vào doanh thu ngày nào.",
			"Paid before: %s. It lowers what is owed, and is in no day's takings.", bank.Format(opening)))
	}
	if early > 0 {
		notes = append(notes, im.Language.Say("Tiền đã chuyển đến trước, nay khớp vào các đơn mới: %s.", "Transfers that came earlier, and now go to the new orders: %s.", bank.Format(early)))
	}
	if dueLater > 0 {
		notes = append(notes, im.Language.Say("Số đơn có hạn sắp tới: %d. Nếu shop có bật nhắc nợ tự động, các đơn này cũng sẽ được nhắc.",
			"Orders with a due date still to come: %d. If the shop has reminders on, these get them too.", dueLater))
	}
	return notes
}

func (im Importer) voidNotes(void []Row) (notes []string) {
	var cancelled, free []string
	for _, row := range void {
		if row.Cancelled {
			cancelled = append(cancelled, row.Reference)
		} else {
			free = append(free, row.Reference)
		}
	}
	some := func(references []string) string { return plain.Cut(strings.Join(references, ", "), 4*maxQuoted) }
	if len(cancelled) > 0 {
		notes = append(notes, im.Language.Say("Đã huỷ trong tệp, nên không thu (%d): %s.", "Cancelled in the file, and not billed (%d): %s.", len(cancelled), some(cancelled)))
	}
	if len(free) > 0 {
		notes = append(notes, im.Language.Say("Miễn phí hoặc 0đ, nên không thu (%d): %s.", "Free or 0đ, and not billed (%d): %s.", len(free), some(free)))
	}
	return notes
}

// readingNotes say what was kept aside or left out, so that nothing is lost unseen.
func (im Importer) readingNotes(sheet Sheet) (notes []string) {
	if extra := sheet.columnsThat(func(c Column) bool { return c.Kept }); extra != nil {
		notes = append(notes, im.Language.Say("Cột ghi kèm theo đơn: %s.", "Columns kept with each order: %s.", listed(extra)))
	}
	leftOut := slices.DeleteFunc(sheet.columnsThat(func(c Column) bool { return !c.Kept && !c.isEmpty }), sheet.fills)
	if len(leftOut) > 0 {
		notes = append(notes, im.Language.Say("Cột bỏ qua: %s.", "Columns left out: %s.", listed(leftOut)))
	}
	for i, skipped := range sheet.Skipped {
		if i == maxSkippedNotes {
			return append(notes, im.Language.Say("Số dòng bỏ qua khác: %d.", "Other rows left out: %d.", len(sheet.Skipped)-i))
		}
		notes = append(notes, im.Language.Say("Bỏ qua dòng %d, vì không phải đơn: %s", "Row %d is no order, and is left out: %s", skipped.Row, skipped.Text))
	}
	return notes
}
