package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Cells that no field reads may still bear on what is owed. None is enough to go by, so each is pointed at.

var (
	discount = pattern(`\b(GIAM|CHIET KHAU|HOC BONG|DISCOUNT)\b`)
	// A header under which a tick or a date may mean paid.
	paying = pattern(`^(NGAY )?(NOP|DONG|THU|TRA|THANH TOAN|TT|CK|CHUYEN KHOAN)( (TIEN|HOC PHI|HP|PHI))?$|^(DATE PAID|PAID ON|PAYMENT DATE)$`)
	// Words that say some or all has been paid, and words that say there may be nothing to pay.
	somePaid = pattern(`^DA (DONG|NOP|TRA|THU|CK|CHUYEN|(DAT )?COC|THANH TOAN|TT)\b`)
	notOwed  = pattern(`^(DUOC )?MIEN (PHI|HOC PHI|GIAM)|\b(HOAN (TIEN|HANG|TRA)|CHUYEN HOAN|TRA HANG|KHONG GIAO DUOC|THAT BAI|NGHI HOC|REFUNDED|RETURNED|FAILED)\b`)
)

func (r *reading) warnOfUnused(lines []line) {
	if r.isOurExport {
		return
	}
	for _, c := range r.columnsThat(func(c Column) bool { return !c.isEmpty }) {
		isStatus := c.isStatus || c == r.source(Status).Column
		switch {
		case c.Kept && r.isLeftOutOfAmount(c):
			if i := slices.IndexFunc(lines, func(l line) bool { return !isZero(l.cells.Cell(c.Index).Text) }); i >= 0 {
				r.warnOfCell(&lines[i], c, r.lang.Say("nhưng cột này không được cộng hay trừ vào số phải trả, ở dòng nào cũng vậy.", "but this column is not added to or taken off what is owed, in any row."))
			}
		case c.Kept && !isStatus && paying().MatchString(memo.Fold(c.Header)):
			for i := range lines {
				if l := &lines[i]; l.paid() == 0 && r.saysPaid(l.cells.Cell(c.Index), c) {
					r.warnOfCell(l, c, r.lang.Say(`nhưng đơn vẫn được thu đủ. Nếu là đã trả, hãy chọn cột này cho mục "Đã trả".`, `but the order is billed in full. If it means paid, choose this column for "paid".`))
				}
			}
		case c.Kept || isStatus:
			r.warnOfWords(lines, c, isStatus)
		}
	}
}

// isLeftOutOfAmount is true of a discount or a fee that stands after the amount, or of a discount beside a bare fee.
func (r *reading) isLeftOutOfAmount(c *Column) bool {
	amount := r.source(Amount)
	return c.money == partOfSum && r.Program == "" &&
		(c.Index > amount.Column.Index || amount.Column.money == plainSum && !amount.Chosen && discount().MatchString(memo.Fold(c.Header)))
}

func (r *reading) warnOfWords(lines []line, c *Column, isStatus bool) {
	folded := map[string]string{} // a status has few values
	for i := range lines {
		l := &lines[i]
		text := l.cells.Cell(c.Index).Text
		if l.paid() >= l.Amount || !isStatus && !slices.ContainsFunc([]string{"đã ", "Đã ", "ĐÃ ", "miễn ", "Miễn "}, func(s string) bool { return strings.HasPrefix(text, s) }) {
			continue
		}
		if _, seen := folded[text]; !seen {
			folded[text] = memo.Fold(text)
		}
		if c == r.source(Paid).Column && partlyPaid().MatchString(folded[text]) {
			continue // reading it has warned already
		}
		if notOwed().MatchString(folded[text]) || l.paid() == 0 && somePaid().MatchString(folded[text]) {
			r.warnOfCell(l, c, r.lang.Say("nhưng đơn vẫn được thu %s.", "but %s is still billed.", bank.Format(l.Amount-l.paid())))
		}
	}
}

func (r *reading) warnOfCell(l *line, c *Column, but string) {
	if l.Cancelled || len(r.Warnings) >= MaxProblems {
		return
	}
	r.Warnings = append(r.Warnings, Problem{l.Number, c.String(), r.lang.Say("ô ghi %s, %s", "the cell says %s, %s", quote(r.book.Shown(l.cells.Cell(c.Index))), but)})
}

// exportedStatus returns an export's status cell, if it says that nothing is owed.
func (r *reading) exportedStatus(row grid.Row, c *Column) string {
	text := row.Cell(c.Index).Text
	if folded := memo.Fold(text); paidWords().MatchString(folded) || cancelledWords().MatchString(folded) {
		return text
	}
	return ""
}
