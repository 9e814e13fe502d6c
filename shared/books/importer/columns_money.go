package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// The amount and the paid sum are found by their cells as well as their headers.
// Every column that holds sums must be accounted for: as the same figures, as
// what is left after payment, or as a part of a final sum. Otherwise it is a question.

// sumFinder looks at the columns that hold sums and have no field yet.
type sumFinder struct {
	*reading
	rows []grid.Row
	free []*Column
	sums map[*Column][]int64 // by the index in rows
}

func (r *reading) findSums() error {
	amount, paid := r.source(Amount), r.source(Paid)
	if r.hasProgramsAmount() {
		return nil
	}
	f := sumFinder{reading: r, rows: r.likelyOrders(), sums: map[*Column][]int64{}}
	f.free = slices.DeleteFunc(r.columnsThat(func(Column) bool { return true }), func(c *Column) bool { return r.fills(c) || !r.holdsSums(c, f.rows) })
	if !paid.Chosen && paid.Column == nil {
		paid.Column = f.likeliestPaid()
	}
	if !amount.Chosen {
		if err := f.findAmount(); err != nil {
			return err
		}
	}
	r.amountIsNet = amount.Column != nil && amount.Column.money == owedSum
	switch netness := f.netnessOf(amount.Column); {
	case paid.Chosen:
		r.amountIsNet = r.amountIsNet || paid.Column == nil && slices.ContainsFunc(f.free, func(c *Column) bool { return c.money == paidSum })
	case r.amountIsNet, netness == net:
		paid.Column, r.amountIsNet = nil, true // or it would be taken off twice
	case netness == perhapsNet:
		f.askIfNet(amount.Column, paid.Column)
	default:
		f.checkPaid()
	}
	return nil
}

// holdsSums goes by most of a column's first cells. Under a header that says
// nothing, they must also be round, as prices are and codes are not.
func (r *reading) holdsSums(c *Column, rows []grid.Row) bool {
	const enough = 200
	if c.money == notASum || c.unit == foreign {
		return false
	}
	least, step := int64(100), int64(1)
	if c.money == unknownSum {
		least, step = bank.MinBareAmount, 100
	}
	if c.money == unknownSum && c.unit == thousand {
		step = 10 * int64(thousand)
	}
	seen, sums := 0, 0
	for i := 0; i < len(rows) && seen < enough; i++ {
		cell := rows[i].Cell(c.Index)
		if isZero(cell.Text) {
			continue
		}
		seen++
		if sum := max(r.figure(cell, c), -r.figure(cell, c)); sum >= least && (c.money != unknownSum || isSum(cell.Text) || isNumeric(cell.Text) && sum%step == 0) && cell.Text[0] != '0' && !r.book.IsDate(cell) {
			sums++
		}
	}
	// A final sum with nothing in it may be a formula that was never calculated.
	return 2*sums >= seen && (seen > 0 || c.money == finalSum)
}

// figure is a cell's sum, for comparing columns: a small one counts, and what is no sum is 0.
func (r *reading) figure(cell grid.Cell, c *Column) int64 {
	sum, err := r.readSum(cell, c.unit)
	if fault.Code(err) == "amount_small" {
		sum, _ = r.readSum(cell, dong)
	}
	return sum
}

func (f *sumFinder) of(c *Column) []int64 {
	if f.sums[c] == nil {
		f.sums[c] = make([]int64, len(f.rows))
		for i := 0; i < len(f.rows) && c != nil; i++ {
			f.sums[c][i] = f.figure(f.rows[i].Cell(c.Index), c)
		}
	}
	return f.sums[c]
}

func (f *sumFinder) differ(a, b *Column) bool { return a != b && !slices.Equal(f.of(a), f.of(b)) }

// leaves reports whether rest is whole less what was paid or deposited, in every row.
func (f *sumFinder) leaves(whole, rest *Column) bool {
	paidColumn := f.source(Paid).Column
	for i, row := range f.rows {
		sum, left, paid, deposit := f.of(whole)[i], max(f.of(rest)[i], 0), f.of(paidColumn)[i], f.of(f.source(Deposit).Column)[i]
		if f.saysPaid(f.cell(row, Paid), paidColumn) {
			paid = sum
		}
		if left != max(sum-paid, 0) && left != max(sum-paid-deposit, 0) {
			return false
		}
	}
	return true
}

func (f *sumFinder) findAmount() error {
	var best *Column
	for _, c := range f.named(Amount) {
		// A listed name stands even over bad cells, which are then named.
		if c.rank == usualName || slices.Contains(f.free, c) || best == nil && len(f.free) == 0 {
			best = cmp.Or(best, c)
		}
	}
	rivals := slices.DeleteFunc(slices.Clone(f.free), func(c *Column) bool { return f.fills(c) || c == best || !f.rivals(c, best) })
	if best != nil && len(rivals) == 0 {
		f.source(Amount).Column = best
		return nil
	}
	if best != nil {
		rivals = append(rivals, best)
	}
	if len(rivals) == 0 {
		return refuse("file_no_column", Problem{Row: f.header.rows[0].Number,
			Cause: f.lang.Say(`thiếu cột "Tổng tiền" (hoặc "Số tiền").`, `the column "amount" (Tổng tiền) is missing.`)}.Describe(f.lang))
	}
	text := f.lang.Say("Cột nào là số tiền khách phải trả?", "Which column is the sum to bill?")
	if slices.ContainsFunc(rivals, func(c *Column) bool { return c.money == finalSum }) {
		// A final sum has the parts in it, so they are no answers.
		rivals = slices.DeleteFunc(rivals, func(c *Column) bool { return c.money == partOfSum && best != nil && f.hasFinalAfter(c) })
	} else if len(rivals) > 1 {
		text += f.addingHint()
	}
	// The last final sum is most often the one; of the rest, the largest.
	slices.SortStableFunc(rivals, func(a, b *Column) int {
		if a.money == finalSum && b.money == finalSum {
			return cmp.Compare(b.Index, a.Index)
		}
		return cmp.Or(cmp.Compare(likelihood[b.money], likelihood[a.money]), cmp.Compare(f.total(b), f.total(a)))
	})
	f.askColumn(Amount, f.answers(rivals), text)
	return nil
}

var likelihood = map[moneyKind]int{finalSum: 2, plainSum: 1}

// rivals reports whether a column could be the amount in place of best, or puts it in doubt.
func (f *sumFinder) rivals(c, best *Column) bool {
	switch {
	case c.money == paidSum, c.money == payment:
		return false
	case best == nil:
		return true
	case c.money == unitPrice:
		return false
	case c.money == partOfSum:
		return best.money != finalSum || best.rank != usualName && c.Index > best.Index
	}
	return f.differ(best, c) && !f.leaves(best, c)
}

func (f *sumFinder) hasFinalAfter(part *Column) bool {
	return slices.ContainsFunc(f.free, func(c *Column) bool { return c.money == finalSum && c.Index > part.Index })
}

var paymentStatus = pattern(`^(TRANG THAI|TINH TRANG)( (THANH TOAN|TT|HOC PHI|DONG|NOP|THU)\b.*)?$|^(THANH TOAN|(PAYMENT )?STATUS)$`)

// likeliestPaid is a column that is named so or, failing that, a status that calls some orders paid.
func (f *sumFinder) likeliestPaid() *Column {
	if named := f.named(Paid); len(named) > 0 {
		return named[0]
	}
	for i := range f.Columns {
		c := &f.Columns[i]
		if c.isStatus && slices.ContainsFunc(f.rows, func(row grid.Row) bool { return f.saysPaid(row.Cell(c.Index), c) }) {
			return c
		}
	}
	return nil
}

// checkPaid asks if another column could be what was paid.
func (f *sumFinder) checkPaid() {
	amount, best := f.source(Amount).Column, f.source(Paid).Column
	var rivals []*Column
	payments := make([]int64, len(f.rows))
	for _, c := range f.free {
		if c.money != payment || f.fills(c) {
			continue
		}
		for i, sum := range f.of(c) {
			payments[i] += sum
		}
	}
	for _, c := range f.free {
		switch {
		case f.fills(c):
		case best != nil && (c.money == paidSum && f.differ(c, best) || c.money == payment && !slices.Equal(payments, f.of(best))),
			best == nil && (c.money == payment || amount != nil && f.mayBePaid(c, amount)):
			rivals = append(rivals, c)
		}
	}
	// A rest that has the deposit taken off suggests that the deposit has come.
	if deposit := f.source(Deposit); best == nil && amount != nil && deposit.Column != nil && !deposit.Chosen &&
		slices.ContainsFunc(f.free, func(c *Column) bool { return c.money == owedSum && f.differ(amount, c) && f.leaves(amount, c) }) {
		rivals = append(rivals, deposit.Column)
	}
	if len(rivals) == 0 {
		return
	}
	if best != nil {
		rivals = slices.Insert(rivals, 0, best)
	}
	text := f.lang.Say("Cột nào là số tiền khách đã trả từ trước?", "Which column is what has been paid already?")
	if len(rivals) > 1 {
		text += f.addingHint()
	}
	f.askColumn(Paid, append(f.answers(rivals), Answer{Label: f.lang.Say("Không cột nào", "None of them")}), text)
}

// "Số tiền nộp" and "Tổng thu" may be what is asked for, or what has come.
var payingWord, owingWord = pattern(`\b(NOP|THU|TRA|THANH TOAN)\b`), pattern(`\b(PHAI|CAN)\b`)

// mayBePaid is for a column that is not named so. One on the way to a final sum, such as a subject's fee, is not.
func (f *sumFinder) mayBePaid(c, amount *Column) bool {
	header := memo.Fold(c.Header)
	switch {
	case f.total(c) > f.total(amount), owingWord().MatchString(header):
		return false
	case c.money == unknownSum:
		return amount.money != finalSum || c.Index > amount.Index
	}
	return c.field == Amount && c.Index > amount.Index && payingWord().MatchString(header) && f.differ(c, amount)
}

func (f *sumFinder) total(c *Column) (total int64) {
	for _, sum := range f.of(c) {
		total += sum
	}
	return total
}

func (f *sumFinder) addingHint() string {
	return f.lang.Say(" Tingting không cộng hay trừ các cột: nếu cần, hãy thêm một cột tổng vào tệp.",
		" Tingting does not add or subtract columns: if that is needed, give the file a column with the result.")
}

func (f *sumFinder) answers(columns []*Column) (answers []Answer) {
	for _, c := range columns {
		var samples []string
		for _, sum := range f.of(c) {
			if sum != 0 && len(samples) < maxSamples {
				samples = addSample(samples, bank.Format(sum))
			}
		}
		detail := f.lang.Say("cả cột %s", "%s in all", bank.Format(f.total(c)))
		if len(samples) > 0 {
			detail += f.lang.Say("; ví dụ ", "; such as ") + strings.Join(samples, " · ")
		}
		answers = append(answers, f.answerOf(c, detail))
	}
	return answers
}
