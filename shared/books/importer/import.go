package importer

import (
	"context"
	"errors"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Importer moves orders between files and one shop's books.
type Importer struct {
	Books    *ledger.Ledger
	Language i18n.Language
}

// Options say how a file is imported.
type Options struct {
	Choices
	DryRun   bool
	RunRules bool
	// Basis is that of the preview which a person approved. If the orders or
	// the reading of the file have changed since, the import is one more preview.
	Basis string
}

// Import makes and changes a file's orders in one commit. If any row is wrong,
// or a person must be asked, it writes nothing and the Outcome says so.
func (im Importer) Import(ctx context.Context, actor ledger.Actor, file File, options Options) (Outcome, error) {
	o, err := im.read(ctx, file, options.Choices)
	if err != nil || len(o.Questions) > 0 {
		return o, err
	}
	if options.IsForPlans() {
		return im.importPlans(ctx, actor, o, options)
	}
	customers, err := im.knownCustomers(ctx, o.Sheet)
	if err != nil {
		return Outcome{}, err
	}
	// The good rows of a bad sheet are still checked, so that one correction is enough.
	known, err := im.knownOrders(ctx, referencesOf(o.goodRows(), o.Void))
	if err != nil {
		return Outcome{}, err
	}
	if len(o.Problems) == 0 {
		if err := im.askOfEarlier(ctx, &o, books{known, customers}, options.Choices); err != nil || len(o.Questions) > 0 {
			return o, err
		}
	}
	if len(customers) > 0 {
		o.warnOfErased(customers, im.Language)
	}
	o.keepPaidAmounts(known, im.Language)
	rows := append(o.goodRows(), o.voided(known, im.Language)...)
	wanted := make([]ledger.Wanted, len(rows))
	for i := range rows {
		wanted[i] = o.wanted(&rows[i], known[rows[i].Reference])
		rows[i].Metadata = nil // a large import has no room for what is no longer needed
	}
	o.Basis = o.basisOf(rows, known)
	o.Stale = options.Basis != "" && options.Basis != o.Basis
	dryRun := options.DryRun || o.Stale || len(o.Problems) > 0

	results, err := im.Books.Sync(ctx, actor, wanted, ledger.SyncOptions{Origin: ledger.Import, RunRules: options.RunRules, DryRun: dryRun, Bare: true})
	if err != nil && !errors.Is(err, ledger.ErrRefused) {
		return Outcome{}, err
	}
	if o.Problems = im.problems(o.Sheet, rows, results); len(o.Problems) > 0 {
		return o, nil
	}
	im.describe(&o, rows, results)
	// A second tap finds the work done, and still leads to the pay links.
	if o.Written = !dryRun || o.Stale && !options.DryRun && !o.HasWork(); o.Written {
		o.ID, err = im.record(ctx, file.Name, o.Period, o.Sheet)
	}
	return o, err
}

// read reads a file with the columns that were chosen for its like.
func (im Importer) read(ctx context.Context, file File, choices Choices) (o Outcome, err error) {
	r, err := file.begin(choices)
	if err != nil {
		return o, err
	}
	remembered, err := im.recall(ctx, r.layout)
	if err != nil {
		return o, err
	}
	if !r.period.IsZero() {
		o.Period = r.period.Format(periodLayout)
	}
	o.Sheet, err = r.finish(remembered)
	return o, err
}

func (s Sheet) goodRows() []Row {
	if len(s.Problems) == 0 {
		return slices.Clip(s.Rows)
	}
	return slices.DeleteFunc(slices.Clone(s.Rows), func(row Row) bool {
		return slices.ContainsFunc(s.Problems, func(p Problem) bool { return p.Row == row.Number })
	})
}

func referencesOf(lists ...[]Row) (references []string) {
	for _, rows := range lists {
		for i := range rows {
			references = append(references, rows[i].Reference)
		}
	}
	return references
}

// problems adds what the ledger refused to the sheet's own problems.
func (im Importer) problems(sheet Sheet, rows []Row, results []ledger.Synced) []Problem {
	problems := slices.Clone(sheet.Problems)
	for i, result := range results {
		if result.Err == nil {
			continue
		}
		field, value := blamed(result.Err, rows[i])
		problems = append(problems, Problem{rows[i].Number, sheet.place(field), cause(result.Err, value, im.Language)})
	}
	return firstByRow(problems)
}

// blamed returns the field that the ledger's refusal is about, and its value. It is blank for the whole row.
func blamed(err error, row Row) (Field, string) {
	switch fault.Code(err) {
	case "invalid_reference":
		if len(row.Customer) > len(row.Reference) {
			return Customer, row.Customer
		}
		return Reference, row.Reference
	case "invalid_code", "code_taken":
		return Code, row.Code
	case "invalid_deposit":
		return Deposit, ""
	case "invalid_title":
		return Title, row.Title
	case "invalid_name":
		return Name, row.Name
	case "invalid_email":
		return Email, row.Email
	}
	return "", ""
}

// slim drops the largest parts of an order, which no column holds.
func slim(order ledger.Order) ledger.Order {
	order.QR, order.Transactions = "", nil
	return order
}
