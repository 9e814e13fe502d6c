package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Importer moves orders between files and one shop's books.
type Importer struct {
	Books    *ledger.Ledger
	Language i18n.Language
}

// Options say how a sheet is imported.
type Options struct {
	DryRun   bool
	RunRules bool
	// Basis is that of the preview which a person approved. If the orders have
	// changed since, the import is one more preview.
	Basis string
}

// Import makes and changes a sheet's orders in one commit. If any row is wrong it
// writes nothing, and the Outcome lists the problems.
func (im Importer) Import(ctx context.Context, actor ledger.Actor, sheet Sheet, options Options) (Outcome, error) {
	// The good rows of a bad sheet are still checked, so that one correction is enough.
	rows := goodRows(sheet)
	known, err := im.knownOrders(ctx, rows)
	if err != nil {
		return Outcome{}, err
	}
	wanted := make([]ledger.Wanted, len(rows))
	for i, row := range rows {
		wanted[i] = sheet.wanted(row, known[row.Reference])
	}
	basis := basisOf(rows, known)
	stale := options.Basis != "" && options.Basis != basis
	dryRun := options.DryRun || stale || len(sheet.Problems) > 0

	results, err := im.Books.Sync(ctx, actor, wanted, ledger.SyncOptions{Origin: ledger.Import, RunRules: options.RunRules, DryRun: dryRun})
	if err != nil && !errors.Is(err, ledger.ErrRefused) {
		return Outcome{}, err
	}
	if problems := im.problems(sheet, rows, results); len(problems) > 0 {
		return Outcome{Problems: problems}, nil
	}
	outcome := im.describe(sheet, results)
	outcome.Written, outcome.Stale, outcome.Basis = !dryRun, stale, basis
	return outcome, nil
}

func goodRows(sheet Sheet) []Row {
	if len(sheet.Problems) == 0 {
		return sheet.Rows
	}
	return slices.DeleteFunc(slices.Clone(sheet.Rows), func(row Row) bool {
		return slices.ContainsFunc(sheet.Problems, func(p Problem) bool { return p.Row == row.Number })
	})
}

// knownOrders returns the rows' orders that exist, by reference.
func (im Importer) knownOrders(ctx context.Context, rows []Row) (map[string]*ledger.Order, error) {
	references := make([]string, len(rows))
	for i, row := range rows {
		references[i] = row.Reference
	}
	orders, err := im.Books.OrdersByReference(ctx, references...)
	known := make(map[string]*ledger.Order, len(orders))
	for i := range orders {
		orders[i] = slim(orders[i])
		known[orders[i].Reference] = &orders[i]
	}
	return known, err
}

// wanted leaves alone each field that the sheet has no column for. known is nil for a new order.
func (s Sheet) wanted(row Row, known *ledger.Order) ledger.Wanted {
	w := ledger.Wanted{Reference: row.Reference, Code: row.Code, Paid: row.Paid, PlacedAt: row.Ordered}
	w.Amount, w.Metadata = new(row.Amount), row.Metadata
	if known != nil {
		w.Metadata = s.metadataChanges(row, known)
	}
	for _, c := range s.Columns {
		switch c.Field {
		case Deposit:
			w.Deposit = new(row.Deposit)
		case Title:
			w.Title = new(row.Title)
		case Name:
			w.Customer.Name = new(row.Name)
		case Phone:
			w.Customer.Phone = new(row.Phone)
		case Email:
			w.Customer.Email = new(row.Email)
		case Due:
			w.DueAt = ledger.DueAt(row.Due)
		default:
		}
	}
	return w
}

// metadataChanges returns the cells that differ from an order's metadata. A cell
// is one line, so a stored value that differs only in its line breaks stays.
func (s Sheet) metadataChanges(row Row, known *ledger.Order) map[string]string {
	changes := map[string]string{}
	for _, c := range s.Columns {
		if value := row.Metadata[c.Key()]; c.Field == Metadata && value != plain.Line(known.Metadata[c.Key()]) {
			changes[c.Key()] = value
		}
	}
	return changes
}

// basisOf is a digest of all that an import could overwrite. Money that arrives meanwhile does not change it.
func basisOf(rows []Row, known map[string]*ledger.Order) string {
	digest := sha256.New()
	for _, row := range rows {
		if o := known[row.Reference]; o != nil {
			fmt.Fprintln(digest, o.Code, o.Amount, o.Deposit, o.Title, o.Customer, o.DueAt, o.Metadata)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// problems adds what the ledger refused to the sheet's own problems.
func (im Importer) problems(sheet Sheet, rows []Row, results []ledger.Synced) []Problem {
	problems := slices.Clone(sheet.Problems)
	for i, result := range results {
		if result.Err == nil {
			continue
		}
		field, value := blamed(result.Err, rows[i])
		problem := Problem{Row: rows[i].Number, Cause: cause(result.Err, value, im.Language)}
		if c, ok := sheet.Column(field); ok {
			problem.Column = c.String()
		}
		problems = append(problems, problem)
	}
	sortByRow(problems)
	return problems[:min(len(problems), MaxProblems)]
}

// blamed returns the field that the ledger's refusal is about, and its value. It is blank for the whole row.
func blamed(err error, row Row) (Field, string) {
	switch fault.Code(err) {
	case "invalid_reference":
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
