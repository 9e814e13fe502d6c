package importer

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A list's codes often come again: next month, in another class, or with and without
// a period. Taken as they stand, they would overwrite debts or bill them twice.

// An earlierImport had some of a file's references, with its own period added.
type earlierImport struct {
	Period string
	Months []string // that its file named
}

// earlierImports returns them, the newest first. A few references stand for all,
// since Postgres compares two arrays pair by pair.
func (im Importer) earlierImports(ctx context.Context, o Outcome, known map[string]*ledger.Order) ([]earlierImport, error) {
	const few = 20
	var sample []string
	rows, knownTaken := referencesOf(o.Rows, o.Void), 0
	for i, reference := range rows {
		isKnown := known[reference] != nil && knownTaken < few
		if isKnown {
			knownTaken++
		}
		if isKnown || i%(len(rows)/few+1) == 0 {
			sample = append(sample, o.withoutPeriod(reference))
		}
	}
	return store.Rows[earlierImport](`
		SELECT period, months FROM tingting.imports
		WHERE order_references && ARRAY(SELECT concat_ws('-', r, nullif(period, '')) FROM unnest($1::text[]) r)
		ORDER BY imported_at DESC`, sample).From(ctx, im.Books.DB())
}

func periodSuffix(period string) string {
	if period == "" {
		return ""
	}
	return "-" + period
}

func (o Outcome) withoutPeriod(reference string) string {
	return strings.TrimSuffix(reference, periodSuffix(o.Period))
}

// books are the orders and customers of a file that exist, by reference.
type books struct {
	orders    map[string]*ledger.Order
	customers map[string]knownCustomer
}

// askOfEarlier asks at most one question about what is in the books.
func (im Importer) askOfEarlier(ctx context.Context, o *Outcome, known books, choices Choices) error {
	if o.isOurExport {
		return nil
	}
	earlier, err := im.earlierImports(ctx, *o, known.orders)
	if err != nil {
		return err
	}
	lang := im.Language
	var names []renaming
	for row, order := range o.withOrders(known.orders) {
		names = append(names, renaming{row.Reference, order.Customer.Name, row.Name})
	}
	if !choices.Update {
		doubt := cmp.Or(o.anotherMonth(known.orders, earlier, lang), o.movedBills(known.orders, lang), otherPeople(names, lang), o.otherBills(known.orders, lang))
		question := Question{Topic: AskUpdate, Period: o.NewPeriod(), Text: doubt + lang.Say(
			" Đây là khoản thu của tháng mới, hay bản sửa của các đơn cũ?", " Is it a new month's bills, or a correction of the old ones?")}
		if doubt == "" { // another period would leave the customers the same
			doubt = otherPeople(o.customersNames(known.customers), lang)
			question = Question{Topic: AskUpdate, Text: doubt}
		}
		if doubt != "" {
			o.Questions = append(o.Questions, question)
			return nil
		}
	}
	if !choices.Again {
		if err := im.askOfTwins(ctx, o, known, earlier); err != nil || len(o.Questions) > 0 {
			return err
		}
	}
	if choices.AsWritten {
		return nil
	}
	return im.askOfLeftovers(ctx, o, known, earlier)
}

// askOfTwins asks before the same fee is billed a second time.
func (im Importer) askOfTwins(ctx context.Context, o *Outcome, known books, earlier []earlierImport) error {
	lang := im.Language
	twins, err := im.twinsWithoutPeriod(ctx, *o, known.orders)
	if err != nil {
		return err
	}
	if twins > 0 {
		o.askToDropPeriod(lang.Say("Có %d dòng trùng với đơn đã có cùng mã, không kèm kỳ. Thêm kỳ %s thì khách bị thu hai lần.",
			"Rows that are already billed, by the same reference with no period: %d. With the period %s, customers are billed twice.", twins, o.Period), lang)
	} else if 2*len(known.orders) < len(o.Rows) {
		o.askPeriod(earlier, lang)
	}
	if len(o.Questions) == 0 {
		o.askOfPlans(known, lang)
	}
	return nil
}

// twinsWithoutPeriod counts the rows that are new only by their period: an order without one is the same bill.
func (im Importer) twinsWithoutPeriod(ctx context.Context, o Outcome, known map[string]*ledger.Order) (twins int, _ error) {
	rows := map[string]*Row{}
	for i, row := range o.Rows {
		if o.Period != "" && known[row.Reference] == nil {
			rows[o.withoutPeriod(row.Reference)] = &o.Rows[i]
		}
	}
	if len(rows) == 0 {
		return 0, nil
	}
	period, _ := bank.ParseMonth(o.Period)
	orders, err := im.knownOrders(ctx, slices.Collect(maps.Keys(rows)))
	for reference, order := range orders {
		row := rows[reference]
		// The sum and a plain title are the same every month, so only a date shows that it is this month's.
		if order.Status != ledger.OrderCancelled && !o.isAnotherBill(row, order) &&
			(!row.Due.IsZero() || titleMonth(order.Title, period) == o.Period) {
			twins++
		}
	}
	return twins, err
}

// anotherMonth doubts a file that names a month which its orders' import did not.
// If that one named none, or is forgotten, only a lowered debt is doubted.
func (o *Outcome) anotherMonth(known map[string]*ledger.Order, earlier []earlierImport, lang i18n.Language) string {
	if len(o.months) == 0 || len(known) == 0 {
		return ""
	}
	lowered, owed := 0, int64(0)
	for row, order := range o.withOrders(known) {
		if owed += order.Owed; order.Owed > 0 && (row.Cancelled || row.Amount < order.Amount) {
			lowered++
		}
	}
	i := slices.IndexFunc(earlier, func(e earlierImport) bool { return e.Period == o.Period && len(e.Months) > 0 })
	if i < 0 {
		if lowered == 0 || slices.Equal(o.months, []string{o.Period}) {
			return ""
		}
		return lang.Say("Tệp ghi tháng %s, và giảm hoặc huỷ %d đơn còn nợ.", "The file names the month %s, and lowers or cancels unpaid orders: %d.", o.Month, lowered)
	}
	for _, month := range o.months {
		if month != o.Period && !slices.Contains(earlier[i].Months, month) {
			o.Month = month
			return lang.Say("Tệp ghi tháng %s, nhưng %d đơn cùng mã đã được nhập từ tệp của tháng %s; các đơn đó còn nợ %s.",
				"The file names the month %s, but %d orders with its references came from a file of %s, and those owe %s.", month, len(known), earlier[i].Months[0], bank.Format(owed))
		}
	}
	return ""
}

// movedBills doubts a file that moves most of its known orders to another month, however few they are.
func (o *Outcome) movedBills(known map[string]*ledger.Order, lang i18n.Language) string {
	moved, owed, month := 0, int64(0), ""
	for row, order := range o.withOrders(known) {
		if to := o.movesTo(row, order); to != "" {
			moved, owed, month = moved+1, owed+order.Owed, cmp.Or(month, to)
		}
	}
	if 2*moved <= len(known) {
		return ""
	}
	o.Month = month
	return lang.Say("Tệp đổi nội dung hoặc hạn của %d trong %d đơn đã có sang tháng %s; các đơn đó còn nợ %s.",
		"By their title or due date, the file moves %d of the %d orders that exist to %s, and those owe %s.", moved, len(known), month, bank.Format(owed))
}

// movesTo returns the month to which a row moves its order, or blank. The title comes first, since a
// month's bill may be due in the next. A move into the order's own period is a correction.
func (o *Outcome) movesTo(row *Row, known *ledger.Order) string {
	moves := func(from, to string) bool { return from != "" && to != "" && to != from && to != o.Period }
	if row.Title != known.Title {
		near := cmp.Or(row.Due, time.Now())
		if to := titleMonth(row.Title, near); moves(titleMonth(known.Title, near), to) {
			return to
		}
	}
	if to := periodOf(row.Due); known.DueAt != nil && moves(periodOf(*known.DueAt), to) {
		return to
	}
	return ""
}

// A renaming is the name that a reference has in the books, and in the file.
type renaming struct{ reference, before, after string }

// otherPeople doubts a file that gives several references to other people: most of them, or to each other's.
func otherPeople(names []renaming, lang i18n.Language) string {
	others := slices.DeleteFunc(slices.Clone(names), func(n renaming) bool { return !isAnotherPerson(n.before, n.after) })
	newNames := map[string]bool{}
	for _, n := range others {
		newNames[n.after] = true
	}
	haveMoved := slices.ContainsFunc(others, func(n renaming) bool { return newNames[n.before] })
	if len(others) < 2 || 2*len(others) <= len(names) && !haveMoved {
		return ""
	}
	return lang.Say("Tệp ghi tên người khác cho %d mã đã có (%s: %s → %s), nên nợ và tiền đã trả sẽ sang người đó. Nếu là danh sách khác, hãy đặt mã khác.",
		"The file names other people for %d references that exist (%s: %s → %s), who would get their debts and payments. If it is another list, give it other references.",
		len(others), quote(others[0].reference), quote(others[0].before), quote(others[0].after))
}

// isAnotherPerson goes by the given name, which comes last. A name that is only written more fully is the same.
func isAnotherPerson(before, after string) bool {
	if before == after {
		return false
	}
	a, b := strings.Fields(memo.Fold(before)), strings.Fields(memo.Fold(after))
	return len(a) > 0 && len(b) > 0 && !slices.Contains(b, a[len(a)-1]) && !slices.Contains(a, b[len(b)-1])
}

// fewOrders is how many known orders a file may change within their month, all of them, without a question.
const fewOrders = 5

// otherBills doubts a file that changes most of its known orders.
func (o *Outcome) otherBills(known map[string]*ledger.Order, lang i18n.Language) string {
	changed, owed := 0, int64(0)
	for row, order := range o.withOrders(known) {
		if o.isAnotherBill(row, order) {
			changed, owed = changed+1, owed+order.Owed
		}
	}
	if len(known) <= fewOrders || 2*changed <= len(known) {
		return ""
	}
	return lang.Say("Tệp đổi số tiền, nội dung hoặc hạn của %d trong %d đơn đã có; các đơn đó còn nợ %s.",
		"The file changes the amount, title or due date of %d of the %d orders that exist, and those owe %s.", changed, len(known), bank.Format(owed))
}

func (s Sheet) isAnotherBill(row *Row, known *ledger.Order) bool {
	if row.Cancelled || row.Amount == 0 {
		return !row.Cancelled && known.Status != ledger.OrderCancelled
	}
	return row.Amount != known.Amount ||
		s.source(Title).Column != nil && row.Title != plain.Line(known.Title) ||
		s.source(Due).Column != nil && !row.Due.Equal(*cmp.Or(known.DueAt, &time.Time{}))
}

// withOrders yields the rows whose orders exist, each with its order.
func (s Sheet) withOrders(known map[string]*ledger.Order) iter.Seq2[*Row, *ledger.Order] {
	return func(yield func(*Row, *ledger.Order) bool) {
		for row := range s.allRows() {
			if order := known[row.Reference]; order != nil && !yield(row, order) {
				return
			}
		}
	}
}

func billAgain(lang i18n.Language) Answer {
	return Answer{Value: BillAgain, Label: lang.Say("Là khoản thu khác: vẫn thu thêm", "It is another fee: bill it too")}
}

func sameOrders(lang i18n.Language) string {
	return lang.Say("Vẫn là các đơn đó", "They are the same orders")
}

func (o *Outcome) askToDropPeriod(text string, lang i18n.Language) {
	none := Answer{Label: lang.Say("Không ghi kỳ", "No period"), Detail: sameOrders(lang)}
	o.Questions = append(o.Questions, Question{Topic: AskPeriod, Answers: []Answer{none, billAgain(lang)}, Text: text})
}

// askPeriod asks before a list is billed both with a period and without one.
func (o *Outcome) askPeriod(earlier []earlierImport, lang i18n.Language) {
	for i, e := range earlier {
		switch {
		case o.Period == "" && e.Period != "":
			answers := []Answer{{e.Period, lang.Say("Kỳ %s", "The period %s", e.Period), sameOrders(lang)}, billAgain(lang)}
			if month := o.NewPeriod(); month != e.Period {
				answers = slices.Insert(answers, 0, Answer{Value: month, Label: lang.Say("Kỳ %s", "The period %s", month)})
			}
			o.Questions = append(o.Questions, Question{Topic: AskPeriod, Answers: answers, Text: lang.Say(
				"Các mã này đã được nhập cho kỳ %s, còn lần này không có kỳ nào, nên khách có thể bị thu hai lần. Tệp này của kỳ nào?",
				"These references were imported for the period %s, and now have none, so customers may be billed twice. Which period is this file for?", e.Period)})
			return
		case o.Period == "" || e.Period != "":
		case slices.Contains(e.Months, o.Period):
			o.askToDropPeriod(lang.Say(
				"Danh sách tháng %s đã được nhập với các mã này, không kèm kỳ. Thêm kỳ thì khách bị thu hai lần.",
				"The list of %s was imported with these references and no period. With one, customers are billed twice.", o.Period), lang)
			return
		case i == 0 && len(e.Months) == 0:
			o.Notes = append(o.Notes, lang.Say("Các mã này đã được nhập một lần, không kèm kỳ. Các đơn đó vẫn còn, và đây là các đơn mới.",
				"These references were imported before with no period. Those orders stay, and these are new ones."))
		}
	}
}
