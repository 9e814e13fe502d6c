package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// knownOrders returns, by reference, those of the orders that exist, with the fields that an import compares.
func (im Importer) knownOrders(ctx context.Context, references []string) (map[string]*ledger.Order, error) {
	rows, err := im.Books.DB().Query(ctx, `
		SELECT reference, code, amount, deposit, paid, owed, status, title, customer_name, customer_phone, customer_email, due_at, metadata
		FROM tingting.orders WHERE reference = ANY ($1::text[])`, references)
	if err != nil {
		return nil, err
	}
	known := map[string]*ledger.Order{}
	var o ledger.Order
	_, err = pgx.ForEachRow(rows, []any{&o.Reference, &o.Code, &o.Amount, &o.Deposit, &o.Paid, &o.Owed, (*string)(&o.Status), &o.Title,
		&o.Customer.Name, &o.Customer.Phone, &o.Customer.Email, &o.DueAt, &o.Metadata}, func() error {
		known[o.Reference], o = new(o), ledger.Order{}
		return nil
	})
	return known, err
}

// keepPaidAmounts stops a column of what is left to pay from lowering an order by money that the books have too.
func (o *Outcome) keepPaidAmounts(known map[string]*ledger.Order, lang i18n.Language) {
	for row, order := range o.withOrders(known) {
		if o.amountIsNet && order.Paid > 0 && order.Owed > 0 && row.Amount > 0 && row.Amount < order.Amount {
			if row.Amount != order.Owed {
				o.Warnings = append(o.Warnings, Problem{row.Number, o.place(Amount), lang.Say("tệp ghi còn %s, còn sổ ghi đơn %s nợ %s. Sổ giữ nguyên.",
					"the file says that %s is left, but in the books order %s owes %s. The books stay as they are.", bank.Format(row.Amount), quote(row.Reference), bank.Format(order.Owed))})
			}
			row.Amount = order.Amount
		}
	}
}

// voided returns the cancelled and free rows whose orders are open, and are to be cancelled.
func (o *Outcome) voided(known map[string]*ledger.Order, lang i18n.Language) (rows []Row) {
	for _, row := range o.Void {
		switch order := known[row.Reference]; {
		case order == nil || order.Status == ledger.OrderCancelled:
		case order.Paid > 0 && !row.Cancelled:
			o.Warnings = append(o.Warnings, Problem{row.Number, o.place(Amount), lang.Say("tệp ghi 0đ, nhưng đơn %s đã trả %s. Đơn giữ nguyên.",
				"the file says 0đ, but order %s has paid %s. It stays as it is.", quote(row.Reference), bank.Format(order.Paid))})
		default:
			rows = append(rows, Row{Number: row.Number, Reference: row.Reference, Cancelled: true})
		}
	}
	return rows
}

// wanted leaves alone each field that the sheet has no column for. known is nil for a new order.
func (s Sheet) wanted(row *Row, known *ledger.Order) ledger.Wanted {
	if row.Cancelled {
		return ledger.Wanted{Reference: row.Reference, Cancelled: new(true)}
	}
	w := ledger.Wanted{Reference: row.Reference, Code: row.Code, Paid: row.Paid, PlacedAt: row.Ordered}
	w.Amount, w.Metadata = &row.Amount, row.Metadata
	if known != nil {
		w.Metadata = s.metadataChanges(*row, known)
	} else if row.Title != "" { // it may be the period's, from no column
		w.Title = &row.Title
	}
	for _, source := range s.Sources {
		if source.Column == nil {
			continue
		}
		switch source.Field {
		case Deposit:
			w.Deposit = &row.Deposit
		case Title:
			w.Title = &row.Title
		case Name:
			w.Customer.Name = &row.Name
		case Phone:
			w.Customer.Phone = &row.Phone
		case Email:
			w.Customer.Email = &row.Email
		case Due:
			w.DueAt = ledger.DueAt(row.Due)
		default:
		}
	}
	if row.Customer != "" {
		w.For = row.wantedCustomer()
		w.Customer = w.For.CustomerChange // where the row has none, its order has the customer's
	}
	return w
}

// metadataChanges returns the cells that differ from an order's metadata, as far as it has
// room for them. A cell is one line, so a stored value that differs only in its line breaks stays.
func (s Sheet) metadataChanges(row Row, known *ledger.Order) (changes map[string]string) {
	room := ledger.MaxMetadata - len(known.Metadata)
	for _, c := range s.Columns {
		if c.Kept && row.Metadata[c.Key()] == "" && known.Metadata[c.Key()] != "" {
			room++
		}
	}
	for _, c := range s.Columns {
		value, stored := row.Metadata[c.Key()], known.Metadata[c.Key()]
		if !c.Kept || value == plain.Line(stored) {
			continue
		}
		if stored == "" {
			if room--; room < 0 {
				continue
			}
		}
		if changes == nil {
			changes = map[string]string{}
		}
		changes[c.Key()] = value
	}
	return changes
}

// basisOf is a digest of how the file was read, and of all that an import could
// overwrite. Money that arrives meanwhile does not change it.
func (s Sheet) basisOf(rows []Row, known map[string]*ledger.Order) string {
	digest := sha256.New()
	for _, source := range s.Sources {
		fmt.Fprintln(digest, s.place(source.Field))
	}
	for _, row := range rows {
		fmt.Fprintln(digest, row.Reference, row.Customer, row.Amount, row.paid())
		if o := known[row.Reference]; o != nil {
			fmt.Fprintln(digest, o.Code, o.Amount, o.Deposit, o.Title, o.Customer, cmp.Or(o.DueAt, &time.Time{}).Unix(), o.Metadata)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
