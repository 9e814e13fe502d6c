package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// What an order keeps of texts that its rows add up to.
const maxTitle, maxExtra = 200, 500

// An order's lines, in the file's order.
type lines []*line

// gather makes an order of the lines of each reference.
func (r *rowReader) gather() {
	var orders []lines
	places := make(map[string]int, len(r.lines))
	customers := spellings{}
	for i := range r.lines {
		l := &r.lines[i]
		if l.Customer != "" {
			r.respell(&l.Row, customers)
		}
		if place, repeated := places[l.Reference]; repeated && l.Reference != "" {
			orders[place] = append(orders[place], l)
		} else {
			places[l.Reference], orders = len(orders), append(orders, lines{l})
		}
	}
	repeats := r.decideRepeats(orders)
	// Among rows that each have a price, a blank one is a slip. Otherwise an order's sum stands in one of its rows.
	eachHasPrice := repeats == AddUp && slices.ContainsFunc(orders, func(o lines) bool { return len(o.priced()) > 1 })
	codes := map[string]int{}
	r.Rows = make([]Row, 0, len(orders))
	for _, o := range orders {
		row := r.join(o, repeats)
		r.check(o, row, repeats, eachHasPrice)
		if first, taken := codes[row.Code]; taken && row.Code != "" {
			r.problem(row.Number, Code, r.lang.Say("%s đã có ở dòng %d. Mỗi đơn cần một mã riêng.", "%s is also in row %d. Each order needs its own.", quote(row.Code), first))
		} else {
			codes[row.Code] = row.Number
		}
		if !r.period.IsZero() && row.Reference != "" {
			row.Reference += "-" + r.period.Format(periodLayout)
			if row.Title == "" && row.Customer != "" { // their link tells their bills apart by title
				row.Title = r.lang.Say("Khoản thu tháng %s", "Bill for %s", r.period.Format("01/2006"))
			}
		}
		if row.Cancelled || row.Amount == 0 {
			r.Void = append(r.Void, row)
		} else {
			r.Rows = append(r.Rows, row)
		}
	}
}

// priced returns the lines that have an amount of their own, and count.
func (o lines) priced() lines {
	return slices.DeleteFunc(slices.Clone(o), func(l *line) bool { return !l.hasAmount || l.sharesAmount || l.Cancelled })
}

// repeatsItsSums reports whether the lines could each be stating the whole order's sums.
func (o lines) repeatsItsSums() bool {
	priced := o.priced()
	return !slices.ContainsFunc(priced, func(l *line) bool {
		return l.Amount != priced[0].Amount || l.Paid != nil && priced[0].Paid != nil && *l.Paid != *priced[0].Paid
	})
}

// decideRepeats says what rows with one reference mean, or asks and returns "".
func (r *rowReader) decideRepeats(orders []lines) Repeats {
	var first lines
	count, repeating := 0, 0
	var added, once int64
	for _, o := range orders {
		for i, l := range o.priced() {
			if added += l.Amount; i == 0 {
				once += l.Amount
			}
		}
		// Rows under one merged amount are plainly one order.
		if !slices.ContainsFunc(o[1:], func(l *line) bool { return !l.sharesAmount }) {
			continue
		}
		if count++; first == nil {
			first = o
		}
		if o.repeatsItsSums() {
			repeating++
		}
	}
	r.HasRepeats = count > 0
	switch {
	case r.hasProgramsAmount() && repeating > 0:
		return Once // added up, they would be billed once for each item
	case r.choices.Repeats == AddUp, r.choices.Repeats == Once:
		return r.choices.Repeats
	case count == 0:
		return AddUp
	}
	answers := []Answer{{string(AddUp), r.lang.Say("Cộng các dòng lại thành một đơn", "The rows add up to one order"), r.lang.Say("cả tệp %s", "%s in all", bank.Format(added))}}
	if repeating == count && once != added {
		answers = append(answers, Answer{string(Once), r.lang.Say("Mỗi dòng chỉ lặp lại tổng của đơn", "Each row only repeats its order's sum"), r.lang.Say("cả tệp %s", "%s in all", bank.Format(once))})
	}
	r.Questions = append(r.Questions, Question{Topic: AskRepeats, Answers: answers, Text: r.lang.Say(
		"Số đơn có nhiều dòng: %d, như %s ở dòng %d và %d. Tính các dòng đó thế nào? Nếu là trùng mã, hãy sửa tệp.",
		"Orders with several rows: %d, such as %s in rows %d and %d. How do the rows count? If a reference is repeated by mistake, correct the file.",
		count, quote(first[0].Reference), first[0].Number, first[1].Number)})
	return ""
}

// join makes one order of its lines. One that is cancelled counts for nothing.
func (r *rowReader) join(o lines, repeats Repeats) Row {
	row := Row{Number: o[0].Number, Reference: o[0].Reference, Customer: o[0].Customer, Cancelled: o[0].Cancelled}
	if c := r.exportedStatusColumn; c != nil {
		row.exportedStatus = r.exportedStatus(o[0].cells, c)
	}
	var titles []string
	for _, l := range o {
		// A status may stand only in an order's first row.
		if l.Cancelled || o[0].Cancelled && r.cell(l.cells, Status).Text == "" {
			continue
		}
		row.Cancelled = false
		if repeats != Once || row.Amount == 0 {
			l.billed = l.Amount
		}
		if repeats != Once || row.paid() == 0 {
			l.billedPaid = l.paid()
		}
		if repeats != Once || row.Deposit == 0 {
			row.Deposit += l.Deposit
		}
		if row.Amount += l.billed; l.Paid != nil {
			row.Paid = new(row.paid() + l.billedPaid)
		}
		row.Name, row.Phone, row.Email, row.Code = cmp.Or(row.Name, l.Name), cmp.Or(row.Phone, l.Phone), cmp.Or(row.Email, l.Email), cmp.Or(row.Code, l.Code)
		row.Ordered, row.Customer = cmp.Or(row.Ordered, l.Ordered), cmp.Or(row.Customer, l.Customer)
		if row.Due.IsZero() || !l.Due.IsZero() && l.Due.Before(row.Due) {
			row.Due = l.Due
		}
		if l.Title != "" && !slices.Contains(titles, l.Title) && len(titles) < maxTitle {
			titles = append(titles, l.Title)
		}
		row.Metadata = joinExtras(row.Metadata, r.extrasOf(l.cells))
	}
	if row.Title = strings.Join(titles, ", "); len(titles) > 1 || r.isLenient(Title) {
		row.Title = plain.Cut(row.Title, maxTitle)
	}
	return row
}

func joinExtras(all, more map[string]string) map[string]string {
	if all == nil {
		return more
	}
	for key, value := range more {
		if known := all[key]; known == "" {
			all[key] = value
		} else if !strings.Contains(", "+known+", ", ", "+value+", ") {
			all[key] = plain.Cut(known+", "+value, maxExtra)
		}
	}
	return all
}

// deduction is an item that is no thing to pay for.
var deduction = pattern(`^(KHACH )?(DA (COC|DAT COC|TRA|NOP|DONG|THU|THANH TOAN|TT|CK|UNG)|TAM UNG|TRA TRUOC|(MIEN )?GIAM( (GIA|TRU|ANH|CHI|HOC PHI|\d+)\b.*)?$|CHIET KHAU|KHUYEN MAI$|TRU TIEN|DISCOUNT)`)

// check finds what is wrong with an order as a whole.
func (r *rowReader) check(o lines, row Row, repeats Repeats, eachHasPrice bool) {
	if row.Cancelled {
		return
	}
	hasAmount := slices.ContainsFunc(o, func(l *line) bool { return l.hasAmount })
	for _, l := range o {
		if !l.hasAmount && !l.Cancelled && (eachHasPrice || !hasAmount && l == o[0]) {
			r.problem(l.Number, Amount, cause(errNoAmount, "", r.lang))
		}
		if len(o) > 1 && repeats == AddUp && l.Amount > 0 && !l.Cancelled && deduction().MatchString(memo.Fold(l.Title)) {
			r.problem(l.Number, Amount, r.lang.Say("dòng %s sẽ bị cộng thêm vào đơn. Nếu là khoản trừ, hãy ghi số âm (-%s).",
				"the row %s would be added to its order. If it is to be taken off, write it as -%s.", quote(l.Title), bank.Format(l.Amount)))
		}
		if !l.Cancelled {
			r.checkAlike(row, l, Name, row.Name, l.Name)
			r.checkAlike(row, l, Customer, row.Customer, l.Customer)
			r.checkAlike(row, l, Code, row.Code, l.Code)
		}
	}
	switch {
	case row.Customer == "" && row.Reference != "" && r.choices.IsForPlans():
		r.problem(row.Number, Customer, r.lang.Say("thiếu mã khách.", "the customer's code is missing."))
	case row.Amount < 0:
		r.problem(row.Number, Amount, cause(errNegative, bank.Format(row.Amount), r.lang))
	case row.Amount > bank.MaxAmount:
		r.problem(row.Number, Amount, cause(errHuge, bank.Format(row.Amount), r.lang))
	case len(o) == 1:
	case repeats == Once && !o.repeatsItsSums():
		r.problem(row.Number, Amount, r.lang.Say("các dòng của đơn %s ghi số tiền khác nhau, nên không phải là tổng lặp lại.",
			"the rows of order %s have different sums, so they do not repeat its total.", quote(row.Reference)))
	case repeats == AddUp:
		r.checkAdded(o.priced(), row, Paid, (*line).paid)
		r.checkAdded(o.priced(), row, Deposit, func(l *line) int64 { return l.Deposit })
	}
}

// checkAlike refuses two people under one reference, which is a slip and not one order.
func (r *rowReader) checkAlike(row Row, l *line, f Field, first, own string) {
	if own != "" && own != first && memo.Compact(own) != memo.Compact(first) {
		r.problem(l.Number, f, r.lang.Say("%s khác với %s ở dòng %d, dù cùng mã %s. Hãy sửa mã, hoặc ghi cho giống nhau.",
			"%s differs from %s in row %d, which has the same reference %s. Correct the reference, or make the two agree.",
			quote(own), quote(first), row.Number, quote(row.Reference)))
	}
}

// checkAdded refuses a paid sum or a deposit that stands alike in each row of items: it may be the order's, or each item's.
func (r *rowReader) checkAdded(o lines, row Row, f Field, sum func(*line) int64) {
	if len(o) < 2 || sum(o[0]) == 0 || slices.ContainsFunc(o, func(l *line) bool { return sum(l) != sum(o[0]) }) {
		return
	}
	if _, isShare := r.share(r.cell(o[0].cells, f)); !isShare && slices.ContainsFunc(o, func(l *line) bool { return sum(l) != l.Amount }) {
		r.problem(row.Number, f, r.lang.Say("dòng nào của đơn %s cũng ghi %s, nên không rõ đó là của cả đơn hay của từng dòng. Hãy ghi số của cả đơn ở một dòng thôi.",
			"every row of order %s says %s, which may be for the order or for each row. Write the order's sum in one row only.", quote(row.Reference), bank.Format(sum(o[0]))))
	}
}
