package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

var (
	// Any words may follow, since a row that is wrongly taken for a total then disagrees, and is asked about.
	totalLabel = pattern(`(?i)^(?:(?:tổng|cộng|tong|cong|(?:grand |sub ?-?)?totals?)(?:[ :(].*)?|sum ?:?)$`)
	// "Tổng công ty A" is a customer, "Tổng vệ sinh" a job, and "Cong Vinh" a name without its accents.
	notATotal = pattern(`(?i)^(?:t[ổo]ng (?:c[ôo]ng ty|cty|v[ệe] sinh|h[ợo]p|kho|đài|qu[áa]t|van|thi)|c[ộo]ng (?:ty|đồng|dong|h[òo][aà]|t[áa]c|van|vinh))(?: |$)`)
	// What heads or ends a group, and may have its sum.
	groupLabel = pattern(`^(LOP|KHOI|NHOM|KHU|TANG|DAY|CO SO|CHI NHANH|TOAN|TAT CA|CLASS|GROUP) `)
	// "Tổng cộng: 1.200.000đ", in one cell.
	sumInLabel = pattern(`[: ] ?(\d[\d.,]{4,} ?\pL*)\.?$`)
	// The label of an order's own sum, among its items.
	bareTotal = pattern(`(?i)^(?:t[ổo]ng|c[ộo]ng|total)(?: (?:c[ộo]ng|ti[ềe]n|đơn))? ?:?$`)
)

func isTotalLabel(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "TtCcGgSs") && totalLabel().MatchString(text) && !notATotal().MatchString(text)
}

// totals follows a file's sums, to know its totals rows and the footer below them.
type totals struct {
	rows []totalsRow
	// ends are the numbers of lines after which a group ends, at a heading or a total.
	ends       []int
	all, group int64 // the amounts so far

	seen bool // a totals row, with no order after it yet
	// footer holds the rows after it that would be faulty orders if a real one followed.
	footer []Problem
}

type totalsRow struct {
	number, after int // the row, and the lines above it
	amount, paid  int64
	label         string
}

func (t *totals) add(amount int64) { t.all, t.group = t.all+amount, t.group+amount }

func (t *totals) endGroup(lines int) { t.ends, t.group = append(t.ends, lines), 0 }

func (t *totals) groupStart() int {
	if len(t.ends) == 0 {
		return 0
	}
	return t.ends[len(t.ends)-1]
}

func (t *totals) endsHere(lines int) bool { return t.groupStart() == lines }

// isTotal goes by a row's label or, if it has none that we know, by its sum.
func (r *rowReader) isTotal(row grid.Row, cells []string) bool {
	reference, title := r.cell(row, Reference), r.cell(row, Title).Text
	hasOwnReference := reference.Text != "" && !reference.Merged
	switch {
	case bareTotal().MatchString(reference.Text), bareTotal().MatchString(r.cell(row, Name).Text) && r.cell(row, Code).Text == "":
		return true
	case r.namesSomebody(row) && hasOwnReference:
		return reference.Text == r.lastReference() && bareTotal().MatchString(title)
	case hasOwnReference && (isTotalLabel(reference.Text) || r.namesASum(reference.Text)):
		return true
	case hasOwnReference:
		return title == "" && r.namesAGroup(row) || reference.Text == r.lastReference() && bareTotal().MatchString(title)
	case slices.ContainsFunc(cells, isTotalLabel), r.namesASum(cells[0]):
		return true
	case r.namesSomebody(row):
		return false
	}
	// With a title it may be an item, unless it is the sum of several orders.
	return r.addsUp(row) && (title == "" || len(r.lines) > 0 && r.lines[min(r.totals.groupStart(), len(r.lines)-1)].Reference != r.lastReference())
}

// namesAGroup is true of a nameless row such as "Khối 6" among references such as HS001, with a sum.
func (r *rowReader) namesAGroup(row grid.Row) bool {
	reference := r.cell(row, Reference).Text
	if r.referencesHaveSpaces || !strings.Contains(reference, " ") || r.cell(row, Amount).Text == "" {
		return false
	}
	return groupLabel().MatchString(memo.Fold(reference)) || r.source(Name).Column != nil && r.addsUp(row)
}

// mostReferencesHaveSpaces goes by the rows that name somebody, if any does.
func (r *rowReader) mostReferencesHaveSpaces() bool {
	rows := r.likelyOrders()
	if slices.ContainsFunc(rows, r.namesSomebody) {
		rows = slices.DeleteFunc(rows, func(row grid.Row) bool { return !r.namesSomebody(row) })
	}
	all := len(rows)
	return 2*len(slices.DeleteFunc(rows, func(row grid.Row) bool { return !strings.Contains(r.cell(row, Reference).Text, " ") })) > all
}

// namesASum is true of "Đã thu" and "Còn lại" below a totals row.
func (r *rowReader) namesASum(label string) bool {
	return r.totals.seen && slices.Contains([]moneyKind{finalSum, paidSum, owedSum}, meaningOf(label).money)
}

func (r *rowReader) addsUp(row grid.Row) bool {
	sum, _ := r.readSum(r.cell(row, Amount), r.source(Amount).Column.unit)
	return sum != 0 && (sum == r.totals.all || sum == r.totals.group)
}

// noteTotal keeps what can be read as a sum. A total may also be a count, or in words.
func (r *rowReader) noteTotal(row grid.Row) {
	sumOf := func(f Field) (sum int64) {
		if c := r.source(f).Column; c != nil && !row.Cell(c.Index).Merged {
			sum, _ = r.readSum(row.Cell(c.Index), c.unit)
		}
		return sum
	}
	total := totalsRow{row.Number, len(r.lines), sumOf(Amount), sumOf(Paid), ""}
	if cells := r.ownCells(row); len(cells) > 0 {
		total.label = cells[0]
	}
	if total.amount == 0 {
		total.amount = r.straySum(row)
	}
	r.totals.rows = append(r.totals.rows, total)
	r.totals.endGroup(len(r.lines))
	r.totals.seen = true
}

// straySum finds a total that is typed into its label, or under a column that holds no sums.
func (r *rowReader) straySum(row grid.Row) int64 {
	above := r.lines[max(len(r.lines)-100, 0):]
	for i := range r.Columns {
		c := &r.Columns[i]
		text := row.Cell(c.Index).Text
		if found := sumInLabel().FindStringSubmatch(text); found != nil && isTotalLabel(text) {
			text = found[1]
		} else if len(above) == 0 || slices.ContainsFunc(above, func(l line) bool { return startsWithDigit(l.cells.Cell(c.Index).Text) }) {
			continue
		}
		if isSum(text) {
			sum, _ := r.readSum(grid.Cell{Text: text}, r.source(Amount).Column.unit)
			return sum
		}
	}
	return 0
}

// A run holds the sum of the lines above each line, and of all.
type run []int64

func (r *rowReader) runOf(value func(*line) int64) run {
	sums := make(run, len(r.lines)+1)
	for i := range r.lines {
		sums[i+1] = sums[i] + value(&r.lines[i])
	}
	return sums
}

func (sums run) all() int64 { return sums[len(sums)-1] }

// compareTotals asks if a totals row is not the sum of the groups above it, or
// below it. It may count rows as they are written, or orders as they are billed.
func (r *rowReader) compareTotals() {
	amounts := []run{r.runOf(func(l *line) int64 { return l.billed }), r.runOf(func(l *line) int64 { return l.Amount })}
	paid := []run{r.runOf(func(l *line) int64 { return l.billedPaid }), r.runOf(func(l *line) int64 { return l.paid() })}
	// Each fraction of a đồng was rounded, but not in the file's own total.
	slack := r.runOf(func(l *line) int64 { return int64(strings.Count(r.cell(l.cells, Amount).Text, ".")) }).all()
	if r.book.IsCSV {
		slack = 0
	}
	near := func(a, b int64) bool { return max(a-b, b-a) <= slack }
	ends := slices.Compact(slices.Concat([]int{0}, r.totals.ends, []int{len(r.lines)}))
	agrees := func(sum int64, after int, runs []run) bool {
		return sum == 0 || slices.ContainsFunc(runs, func(sums run) bool {
			return near(sum, sums.all()) || slices.ContainsFunc(ends, func(end int) bool { return near(sum, max(sums[after]-sums[end], sums[end]-sums[after])) })
		})
	}

	var largest, subtotals int64
	var doubt string
	for i, t := range r.totals.rows {
		isSummary := t.after == len(r.lines) && (t.amount == paid[0].all() || t.amount == amounts[0].all()-paid[0].all())
		if kind := meaningOf(t.label).money; i > 0 && (kind == paidSum || kind == owedSum) && t.paid == 0 && kind != r.source(Amount).Column.money {
			if !isSummary && kind == paidSum && !agrees(t.amount, t.after, paid) {
				r.Warnings = append(r.Warnings, Problem{t.number, "", r.lang.Say("tệp ghi đã thu %s, nhưng theo từng đơn thì là %s. Phần còn lại vẫn được thu.",
					"the file says that %s is paid, but its orders say %s. The rest is still billed.", bank.Format(t.amount), bank.Format(paid[0].all()))})
			}
			continue
		}
		largest, subtotals = max(largest, t.amount), subtotals+t.amount
		switch {
		case doubt != "":
		case !agrees(t.amount, t.after, amounts) && !isSummary:
			doubt = r.disagreement(t, Amount, t.amount, amounts[0], ends)
		case !agrees(t.paid, t.after, paid):
			doubt = r.disagreement(t, Paid, t.paid, paid[0], ends)
		}
	}
	doubt = cmp.Or(doubt, r.belowLastTotal(amounts[0]))
	r.FileTotal = largest
	if slices.ContainsFunc(amounts, func(sums run) bool { return near(subtotals, sums.all()) }) {
		r.FileTotal = subtotals
	}
	if doubt != "" && !r.choices.IgnoreTotals {
		r.Questions = append(r.Questions, Question{Topic: AskTotals, Text: doubt, Answers: []Answer{
			{Label: r.lang.Say("Các dòng là đúng: bỏ qua dòng tổng", "The rows are right: ignore the total")},
		}})
	}
}

// belowLastTotal doubts orders that follow a total of all above it, and that no total counts.
// If that total may be a group's, the next group has only been given none, which is a warning.
func (r *rowReader) belowLastTotal(sums run) string {
	if len(r.totals.rows) == 0 {
		return ""
	}
	t := r.totals.rows[len(r.totals.rows)-1]
	below := sums.all() - sums[t.after]
	if t.after == 0 || below == 0 || t.amount != sums[t.after] || t.amount == below && len(r.totals.rows) > 1 {
		return ""
	}
	doubt := r.lang.Say("Các dòng từ %d trở xuống (%s) nằm dưới dòng tổng, và không được tính trong đó. Nếu không phải đơn, hãy xóa đi.",
		"The rows from %d on (%s) stand below the total, which does not count them. If they are no orders, delete them.", r.lines[t.after].Number, bank.Format(below))
	if r.totals.ends[0] == 0 || strings.ContainsAny(t.label, digits) || r.namesSomebody(r.lines[t.after].cells) {
		r.Warnings = append(r.Warnings, Problem{t.number, "", doubt})
		return ""
	}
	return doubt
}

// disagreement compares a total with the groups above it whose sum is closest.
func (r *rowReader) disagreement(t totalsRow, f Field, said int64, sums run, ends []int) string {
	closest := sums.all()
	for _, end := range ends {
		if sum := sums[t.after] - sums[end]; end < t.after && max(sum-said, said-sum) < max(closest-said, said-closest) {
			closest = sum
		}
	}
	return r.lang.Say("Dòng %d ghi tổng của cột %s là %s, nhưng các dòng cộng lại là %s. Hãy xem có dòng nào thiếu, thừa hoặc sai không.",
		"Row %d gives the total of column %s as %s, but the rows add up to %s. Look for a row that is missing, extra or wrong.",
		t.number, r.place(f), bank.Format(said), bank.Format(closest))
}
