package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// maxReferenceAnswers keeps the question short. Any other column can be chosen too.
const maxReferenceAnswers = 4

var namesAKey = pattern(`^(MA|ID|SO (PHONG|NHA|THE|HOP DONG)|PHONG|CAN HO|MS\w*|ROOM)\b|\b(ID|CODE|NUMBER)$`)

// askKeys sees that orders have a reference, and plans a customer. In a period, the customer's code will do for a reference.
func (r *reading) askKeys() error {
	reference, customer := r.source(Reference), r.source(Customer)
	if r.choices.IsForPlans() && customer.Column == nil {
		keys := r.likelyKeys()
		if reference.Column != nil && !slices.Contains(keys, reference.Column) {
			keys = append(keys, reference.Column)
		}
		if len(keys) == 0 {
			return refuse("file_no_column", r.lang.Say(`Thiếu cột "Mã KH": mỗi khách cần một mã riêng.`, `The column "customer" (Mã KH) is missing: each customer needs a code of their own.`))
		}
		r.askColumn(Customer, r.keyAnswers(keys), r.lang.Say("Cột nào là mã riêng của từng khách?", "Which column tells one customer from another?"))
		return nil
	}
	if reference.Column == nil && customer.Column != nil && (!r.period.IsZero() || r.choices.IsForPlans()) {
		reference.Column = customer.Column
		return nil
	}
	return r.askReference()
}

// holdsCodes is true of a column whose cells are mostly like HS001.
func (r *reading) holdsCodes(c Column) bool {
	lead := 0
	for _, row := range r.body {
		if text := row.Cell(c.Index).Text; strings.ContainsAny(text, digits) && !strings.ContainsAny(text, " @") {
			lead++
		} else if text != "" {
			lead--
		}
	}
	return lead > 0
}

func (r *reading) keyAnswers(columns []*Column) (answers []Answer) {
	for _, c := range columns {
		answers = append(answers, r.answerOf(c, strings.Join(r.firstCells(c), " · ")))
	}
	return answers
}

// askReference asks unless one column is plainly the reference. A pupil's code
// is not: it comes again next month, with another bill.
func (r *reading) askReference() error {
	source := r.source(Reference)
	if source.Chosen || r.Program != "" {
		return nil
	}
	found := source.Column
	source.Column = nil
	candidates := slices.DeleteFunc(r.named(Reference), func(c *Column) bool { return found == nil || c.rank > found.rank })
	if len(candidates) == 1 {
		source.Column = found
		return nil
	}
	if len(candidates) == 0 {
		candidates = r.likelyKeys()
	}
	if len(candidates) == 0 {
		return refuse("file_no_column", Problem{Row: r.header.rows[0].Number, Cause: r.lang.Say(
			`thiếu cột "Mã đơn". Mỗi đơn cần một mã riêng (như HP-03-001), để lần nhập sau không tạo đơn trùng.`,
			`the column "reference" (Mã đơn) is missing. Each order needs its own (such as HP-03-001), so that a later import makes no copy.`)}.Describe(r.lang))
	}
	r.askColumn(Reference, r.keyAnswers(candidates), r.lang.Say("Cột nào là mã riêng của từng đơn? Nhờ mã này, lần nhập sau không tạo đơn trùng.",
		"Which column tells one order from another? With it, a later import makes no copies."))
	return nil
}

// likelyKeys returns the columns that are headed as a code, and then those with the most different values.
func (r *reading) likelyKeys() []*Column {
	rows := r.likelyOrders()
	score := map[*Column]int{}
	candidates := r.columnsThat(func(c Column) bool {
		return !c.isEmpty && !c.isNeverKept && (c.field == "" || c.field == Customer || c.field == Name || c.field == Phone || c.field == Code)
	})
	candidates = slices.DeleteFunc(candidates, func(c *Column) bool { return r.holdsSums(c, rows) })
	for _, c := range candidates {
		values := map[string]bool{"": true}
		for _, row := range rows {
			values[row.Cell(c.Index).Text] = true
		}
		if score[c] = len(values); c.field == Customer || namesAKey().MatchString(memo.Fold(c.Header)) {
			score[c] += len(rows)
		}
	}
	// One value all the way down, and the blank, is the school's name or the like.
	candidates = slices.DeleteFunc(candidates, func(c *Column) bool { return score[c] == 2 && len(rows) > 2 })
	slices.SortStableFunc(candidates, func(a, b *Column) int { return cmp.Compare(score[b], score[a]) })
	return candidates[:min(len(candidates), maxReferenceAnswers)]
}

// likelyOrders returns the rows that seem to be orders, before the columns are all known.
func (r *reading) likelyOrders() []grid.Row {
	return slices.DeleteFunc(slices.Clone(r.body), func(row grid.Row) bool {
		if isNote(row) {
			return true
		}
		c := r.source(Reference).Column
		if c != nil && row.Cell(c.Index).Text != "" {
			return isTotalLabel(row.Cell(c.Index).Text) || row.Cell(c.Index).Text == c.Header
		}
		isItem := r.cell(row, Title).Text != ""
		return c != nil && !isItem || slices.ContainsFunc(filled(row), isTotalLabel)
	})
}

func (r *reading) firstCells(c *Column) (samples []string) {
	for _, row := range r.likelyOrders() {
		samples = addSample(samples, r.book.Shown(row.Cell(c.Index)))
		if len(samples) == maxSamples {
			break
		}
	}
	return samples
}

func (r *reading) answerOf(c *Column, detail string) Answer {
	return Answer{Value: c.Choice(), Label: c.String(), Detail: detail}
}

func (r *reading) askColumn(f Field, answers []Answer, text string) {
	source := r.source(f)
	source.Column, source.Asked = nil, true
	question := Question{Topic: AskColumn, Field: f, Text: text, Answers: answers}
	if f == Reference && r.source(Customer).Column != nil {
		question.Period = r.NewPeriod()
	}
	r.Questions = append(r.Questions, question)
}
