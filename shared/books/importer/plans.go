package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// PlanChoice makes each row a customer's monthly plan, and no order. Its values are as they were typed.
// A blank one stays as it is in a plan that exists.
type PlanChoice struct {
	Name    string // blank for an import of orders
	Day     string // of the month; the first by default
	DueDays string // after that day; by default until the day of the month in the row's due date
	From    string // the first month of a new plan; the next by default
}

// planTerms are a PlanChoice that has been read. A number that was not given is nil.
type planTerms struct {
	name         string
	day, dueDays *int
	from         string
}

func (c PlanChoice) read(lang i18n.Language) (planTerms, error) {
	terms := planTerms{name: plain.Line(c.Name)}
	number := func(typed string, least, most int) (*int, bool) {
		if typed = strings.TrimSpace(typed); typed == "" {
			return nil, true
		}
		n, err := strconv.Atoi(typed)
		return &n, err == nil && least <= n && n <= most
	}
	var isDay, isDueDays bool
	terms.day, isDay = number(c.Day, 1, 31)
	terms.dueDays, isDueDays = number(c.DueDays, 0, 365)
	from, err := readPeriod(c.From, lang)
	now := time.Now().In(bank.Vietnam)
	if from.IsZero() {
		from = now.AddDate(0, 0, 1-now.Day()).AddDate(0, 1, 0)
	}
	terms.from = from.Format(periodLayout)
	switch {
	case memo.Compact(terms.name) == "" || utf8.RuneCountInString(terms.name) > 40:
		return terms, refuse("invalid_plan", lang.Say("Tên khoản thu cần có chữ hoặc số, tối đa 40 ký tự.", "A plan's name needs a letter or a digit, and at most 40 characters."))
	case !isDay || !isDueDays:
		return terms, refuse("invalid_plan", lang.Say("Ngày tạo đơn phải từ 1 đến 31, và số ngày đến hạn từ 0 đến 365.", "A plan's day must be 1 to 31, and its days until due 0 to 365."))
	case err != nil || terms.from < now.Format(periodLayout):
		return terms, refuse("invalid_plan", lang.Say("Tháng bắt đầu phải là tháng này hoặc sau đó, ghi như %s. Tháng đã qua thì nhập thành đơn, kèm kỳ thu.",
			"A plan starts this month or later, written as %s. Import a past month as orders, with a period.", now.Format(periodLayout)))
	}
	return terms, nil
}

// A PlanResult is one customer's plan that is made or changed.
type PlanResult struct {
	Reference, Name string // the customer's
	Amount          int64
	Terms           string // as "from 2027-02, on day 1, due after 9 days", or what changes
}

// importPlans makes and changes the file's customers and their plans in one commit.
func (im Importer) importPlans(ctx context.Context, actor ledger.Actor, o Outcome, options Options) (Outcome, error) {
	terms, err := options.Plan.read(im.Language)
	if err != nil || len(o.Problems) > 0 {
		return o, err
	}
	known, err := im.knownCustomers(ctx, o.Sheet)
	if err != nil {
		return o, err
	}
	if err := im.askBeforePlans(ctx, &o, known, terms, options.Choices); err != nil || len(o.Questions) > 0 {
		return o, err
	}
	o.warnOfErased(known, im.Language)
	var rows []Row
	var keepsPlan []bool
	var wanted []ledger.WantedCustomer
	digest, now, billedNow := sha256.New(), time.Now().In(bank.Vietnam), 0
	for _, row := range o.byCustomer() {
		old, isKnown := terms.find(known[row.Customer].Plans)
		if row.Amount == 0 && !isKnown || known[row.Customer].Erased {
			continue
		}
		w, change := *row.wantedCustomer(), terms.change(row, old)
		w.Plans = map[string]ledger.PlanChange{cmp.Or(old.Name, terms.name): change}
		if !isKnown && change.From == now.Format(periodLayout) && (change.Day <= now.Day() || now.AddDate(0, 0, 1).Day() == 1) {
			billedNow++
		}
		rows, wanted = append(rows, row), append(wanted, w)
		keepsPlan = append(keepsPlan, !im.describePlan(&o, row, known[row.Customer].Plans, old, change))
		fmt.Fprintln(digest, row.Customer, row.Name, row.Phone, row.Email, terms.name, change, old.Amount)
	}
	o.Basis = fmt.Sprintf("%x", digest.Sum(nil))
	o.Stale = options.Basis != "" && options.Basis != o.Basis
	dryRun := options.DryRun || o.Stale
	results, err := im.Books.SyncCustomers(ctx, actor, wanted, ledger.SyncOptions{Origin: ledger.Import, DryRun: dryRun})
	if err != nil && !errors.Is(err, ledger.ErrRefused) {
		return Outcome{}, err
	}
	made := 0
	for i, result := range results {
		switch {
		case result.Err != nil:
			field, value := blamed(result.Err, rows[i])
			o.Problems = append(o.Problems, Problem{rows[i].Number, o.place(field), cause(result.Err, value, im.Language)})
		case result.Created:
			made++
		case result.Changed && keepsPlan[i]:
			o.changedCustomers++
		}
	}
	if o.Problems = firstByRow(o.Problems); len(o.Problems) > 0 {
		return o, nil
	}
	o.Notes = slices.Concat(im.customerNotes(made, o.changedCustomers), im.voidNotes(o.Void), []string{im.plansNote(billedNow)})
	if o.Written = !dryRun || o.Stale && !options.DryRun && !o.HasWork(); !o.Written {
		return o, nil
	}
	if _, err := im.record(ctx, "", "", Sheet{Sources: o.Sources, layout: o.layout}); err != nil {
		return o, err
	}
	_, err = im.Books.BillPlans(ctx, now)
	return o, err
}

func (im Importer) plansNote(billedNow int) string {
	if billedNow > 0 {
		return im.Language.Say("Số khoản thu đã đến ngày, nên đơn tháng này được tạo ngay: %d. Tệp này không ghi tiền đã trả.",
			"Plans whose day has come, and which make this month's order at once: %d. This file books no payments.", billedNow)
	}
	return im.Language.Say("Tệp này không tạo đơn nào và không ghi tiền đã trả. Mỗi tháng, đơn của khoản thu sẽ tự được tạo.",
		"This file makes no orders and books no payments. Each month, the plans make their own orders.")
}

// askBeforePlans asks if the customers seem to be other people, or if a list has billed a month that the new plans would.
func (im Importer) askBeforePlans(ctx context.Context, o *Outcome, known map[string]knownCustomer, terms planTerms, choices Choices) error {
	lang := im.Language
	if doubt := otherPeople(o.customersNames(known), lang); doubt != "" && !choices.Update {
		o.Questions = append(o.Questions, Question{Topic: AskUpdate, Text: doubt})
		return nil
	}
	if text := terms.doubtOfTwins(o.byCustomer(), known, lang); text != "" && !choices.Again {
		o.Questions = append(o.Questions, Question{Topic: AskPeriod, Answers: []Answer{billAgain(lang)}, Text: text})
		return nil
	}
	var unplanned Outcome
	for _, row := range o.Rows {
		if _, isKnown := terms.find(known[row.Customer].Plans); !isKnown {
			unplanned.Rows = append(unplanned.Rows, row)
		}
	}
	earlier, err := im.earlierImports(ctx, unplanned, nil)
	for _, e := range earlier {
		if month := slices.Max(append(e.Months, e.Period)); month >= terms.from && !choices.Again {
			o.Questions = append(o.Questions, Question{Topic: AskPeriod, Answers: []Answer{billAgain(lang)}, Text: lang.Say(
				"Danh sách này đã được nhập cho tháng %s, mà khoản thu lại bắt đầu từ %s. Hãy chọn tháng bắt đầu muộn hơn, kẻo khách bị thu hai lần.",
				"This list was imported for %s, and the plans would start in %s. Start them later, or customers are billed twice.", month, terms.from)})
			break
		}
	}
	return err
}

// doubtOfTwins doubts new plans for customers who have one of the same sum under another name.
func (t planTerms) doubtOfTwins(rows []Row, known map[string]knownCustomer, lang i18n.Language) string {
	var twins []string
	for _, row := range rows {
		plans := known[row.Customer].Plans
		i := slices.IndexFunc(plans, func(p ledger.Plan) bool {
			return p.Amount == row.Amount && (p.Until == "" || string(p.Until) >= t.from)
		})
		if _, isKnown := t.find(plans); i >= 0 && !isKnown {
			twins = append(twins, row.Customer+": "+quote(plans[i].Name))
		}
	}
	if twins == nil {
		return ""
	}
	return lang.Say("Có %d khách đã có khoản thu cùng số tiền nhưng khác tên (%s). Nếu vẫn là khoản đó, hãy dùng tên cũ, kẻo khách bị thu hai lần.",
		"Customers who have a plan of the same sum under another name: %d (%s). If it is the same fee, use that name, or they are billed twice.", len(twins), twins[0])
}

// byCustomer returns each customer's first row, with the amounts of all of them.
func (s Sheet) byCustomer() (rows []Row) {
	places := map[string]int{}
	for row := range s.allRows() {
		if place, seen := places[row.Customer]; seen {
			rows[place].Amount += row.Amount
		} else {
			places[row.Customer], rows = len(rows), append(rows, *row)
		}
	}
	return rows
}

func (t planTerms) find(plans []ledger.Plan) (ledger.Plan, bool) {
	for _, p := range plans {
		if memo.Compact(p.Name) == memo.Compact(t.name) {
			return p, true
		}
	}
	return ledger.Plan{}, false
}

// change keeps the months of a plan that exists, and its pause. A row that is now free pauses it. For a new plan, old is zero.
func (t planTerms) change(row Row, old ledger.Plan) ledger.PlanChange {
	change := ledger.PlanChange{
		Amount: cmp.Or(row.Amount, old.Amount), Title: old.Title, Day: *cmp.Or(t.day, new(max(old.Day, 1))), DueDays: old.DueDays,
		From: cmp.Or(string(old.From), t.from), Until: string(old.Until), Paused: old.Paused || row.Amount == 0,
	}
	if t.dueDays != nil {
		change.DueDays = *t.dueDays
	} else if old.Name == "" && !row.Due.IsZero() {
		change.DueDays = row.Due.Day() - change.Day
		if change.DueDays < 0 {
			change.DueDays += 30
		}
	}
	return change
}

func (im Importer) describePlan(o *Outcome, row Row, all []ledger.Plan, old ledger.Plan, next ledger.PlanChange) (changed bool) {
	lang := im.Language
	var terms []string
	switch {
	case old.Name == "":
		terms = append(terms, lang.Say("từ tháng %s", "from %s", next.From))
		for _, other := range all {
			if other.Until == "" || string(other.Until) >= next.From {
				terms = append(terms, lang.Say("thu thêm ngoài %s", "on top of %s", quote(other.Name)))
			}
		}
	case next.Amount != old.Amount:
		terms = append(terms, lang.Say("trước là %s", "was %s", bank.Format(old.Amount)))
	}
	if next.Day != old.Day || next.DueDays != old.DueDays {
		terms = append(terms, lang.Say("tạo đơn ngày %d, hạn sau %d ngày", "on day %d, due after %d days", next.Day, next.DueDays))
	}
	if next.Paused != old.Paused {
		terms = append(terms, lang.Say("tạm dừng", "paused"))
	} else if old.Paused && row.Amount > 0 {
		o.Warnings = append(o.Warnings, Problem{row.Number, o.place(Customer), lang.Say(
			"khoản thu của %s đang tạm dừng. Muốn thu tiếp, hãy mở lại ở trang của khách.", "the plan of %s is paused. To bill it again, resume it on the customer's page.", quote(row.Customer))})
	}
	if terms == nil {
		o.Unchanged++
		return false
	}
	o.Plans = append(o.Plans, PlanResult{row.Customer, row.Name, next.Amount, strings.Join(terms, ", ")})
	return true
}
