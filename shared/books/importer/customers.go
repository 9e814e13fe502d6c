package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// A knownCustomer is as much of a customer as an import compares.
type knownCustomer struct {
	Reference, Name string
	Erased          bool
	Plans           []ledger.Plan
}

// knownCustomers returns, by reference, those of the file's customers that exist. It gives their
// rows the references as the books write them, so that hs01 finds the orders of HS01 too.
func (im Importer) knownCustomers(ctx context.Context, s Sheet) (map[string]knownCustomer, error) {
	if s.source(Customer).Column == nil {
		return nil, nil
	}
	var keys []string
	for row := range s.allRows() {
		keys = append(keys, ledger.CustomerKey(row.Customer))
	}
	found, err := store.Rows[knownCustomer](`SELECT reference, name, erased, plans FROM tingting.customers WHERE reference_key = ANY ($1::text[])`, keys).From(ctx, im.Books.DB())
	known, spellings := map[string]knownCustomer{}, spellings{}
	for _, c := range found {
		known[c.Reference], spellings[ledger.CustomerKey(c.Reference)] = c, c.Reference
	}
	for row := range s.allRows() {
		s.respell(row, spellings)
	}
	return known, err
}

// warnOfErased says whose details and plans the books will not take.
func (o *Outcome) warnOfErased(known map[string]knownCustomer, lang i18n.Language) {
	for _, row := range o.byCustomer() {
		if known[row.Customer].Erased {
			o.Warnings = append(o.Warnings, Problem{row.Number, o.place(Customer), lang.Say(
				"khách %s đã bị xoá thông tin, nên tên, số điện thoại, email và khoản thu hằng tháng không được nhập. Nếu vẫn là khách của shop, hãy đặt mã khách mới.",
				"customer %s was erased, so no name, phone, e-mail or monthly plan is imported for them. If they are still a customer, give them a new reference.", quote(row.Customer))})
		}
	}
}

// spellings are customers' references, by their ledger.CustomerKey.
type spellings map[string]string

// respell writes a row's customer as they were first written, also where that stands for the order's reference.
func (s Sheet) respell(row *Row, first spellings) {
	key := ledger.CustomerKey(row.Customer)
	if first[key] == "" {
		first[key] = row.Customer
	}
	if period, ok := strings.CutPrefix(row.Reference, row.Customer); ok && s.source(Reference).Column == s.source(Customer).Column {
		row.Reference = first[key] + period
	}
	row.Customer = first[key]
}

// wantedCustomer takes the details that a row has. A blank cell clears none, since other lists may have given them.
func (row *Row) wantedCustomer() *ledger.WantedCustomer {
	given := func(text *string) *string {
		if *text == "" {
			return nil
		}
		return text
	}
	return &ledger.WantedCustomer{Reference: row.Customer, CustomerChange: ledger.CustomerChange{Name: given(&row.Name), Phone: given(&row.Phone), Email: given(&row.Email)}}
}

// customersNames compares each known customer's name with the file's. Of a family's rows, any may have it.
func (s Sheet) customersNames(known map[string]knownCustomer) (names []renaming) {
	places := map[string]int{}
	for row := range s.allRows() {
		c, isKnown := known[row.Customer]
		if place, seen := places[row.Customer]; isKnown && !seen {
			places[row.Customer], names = len(names), append(names, renaming{row.Customer, c.Name, row.Name})
		} else if isKnown && row.Name == c.Name {
			names[place].after = row.Name
		}
	}
	return names
}

// askOfPlans asks before a month is billed both by a list and by its customers' plans.
func (o *Outcome) askOfPlans(known books, lang i18n.Language) {
	month, count := ledger.Month(cmp.Or(o.Period, o.NewPeriod())), 0
	for i := range o.Rows {
		row := &o.Rows[i]
		if known.orders[row.Reference] == nil && slices.ContainsFunc(known.customers[row.Customer].Plans, func(p ledger.Plan) bool {
			return !p.Paused && p.From <= month && (p.Until == "" || month <= p.Until) && (o.Period != "" || p.Amount == row.Amount)
		}) {
			count++
		}
	}
	if count > 0 {
		o.Questions = append(o.Questions, Question{Topic: AskPeriod, Answers: []Answer{billAgain(lang)}, Text: lang.Say(
			"Có %d dòng của khách đã có khoản thu hằng tháng cho tháng %s. Nếu vẫn là khoản đó, đừng nhập: khách sẽ bị thu hai lần.",
			"Rows whose customers have a monthly plan for %[2]s: %[1]d. If it is the same fee, do not import it: they would be billed twice.", count, month)})
	}
}

// customerNotes count the customers that an import makes and changes.
func (im Importer) customerNotes(made, changed int) (notes []string) {
	if made > 0 {
		notes = append(notes, im.Language.Say("Khách mới, mỗi người có một mã chuyển khoản cố định: %d.", "New customers, each with a lasting payment code: %d.", made))
	}
	if changed > 0 {
		notes = append(notes, im.Language.Say("Khách được sửa tên, số điện thoại hoặc email: %d.", "Customers whose name, phone or email changes: %d.", changed))
	}
	return notes
}
