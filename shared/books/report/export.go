package report

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

const exportChunk = 2000

var exportHeader = []string{
	"id", "booked_at", "direction", "amount", "money_in", "money_out", "status", "review_reason",
	"order_code", "order_reference", "gateway", "account", "bank_reference", "memo",
	"takings", "label", "allocations", "virtual_account", "fees", "customer_code", "credit",
}

// Codes are the cells of an exported row that are written for programs.
type Codes struct{ Direction, Status, Reason, Gateway, Label string }

// Export writes the transactions that a filter picks, oldest first. It holds no
// connection while it writes, and only the ids and one chunk of rows in memory.
func (r *Reports) Export(ctx context.Context, w io.Writer, format spreadsheet.Format, filter find.Filter) error {
	return r.export(ctx, w, format, filter, exportHeader, func(c Codes) Codes { return c })
}

// ExportInWords is Export as an .xlsx for a person, with words in place of each column's name and each row's Codes.
func (r *Reports) ExportInWords(ctx context.Context, w io.Writer, filter find.Filter, heading func(column string) string, word func(Codes) Codes) error {
	header := make([]string, len(exportHeader))
	for i, column := range exportHeader {
		header[i] = heading(column)
	}
	return r.export(ctx, w, spreadsheet.XLSX, filter, header, word)
}

func (r *Reports) export(ctx context.Context, w io.Writer, format spreadsheet.Format, filter find.Filter, header []string, word func(Codes) Codes) error {
	where, err := find.Where(r.books, filter)
	if err != nil {
		return err
	}
	// The ids are fixed first: pairing can refine a time, and paging by time would then repeat a row.
	ids, err := store.Values[int64](`SELECT t.id FROM tingting.transactions t WHERE `+where.SQL+` ORDER BY t.booked_at, t.id`, where.Args...).From(ctx, r.db)
	if err != nil {
		return err
	}
	sheet := spreadsheet.NewWriter(w, format, header)
	defer sheet.Discard()
	for chunk := range slices.Chunk(ids, exportChunk) {
		picked, args := addendsOf(filter, chunk, memo.Compact(filter.OrderCode))
		found, err := store.All[exportRow](ctx, r.db, `
			SELECT t.id, t.booked_at, t.booked_until - t.booked_at > interval '1 hour', t.amount, money_in, money_out, takings, fee,
			       CASE WHEN t.customer_code IS NOT NULL THEN nullif(t.amount - t.allocated, 0) END,
			       t.direction, t.status, t.review_reason, t.gateway, t.label, t.account, t.reference, t.memo, t.virtual_account,
			       coalesce(t.customer_code, (SELECT customer_code FROM tingting.orders WHERE id = t.order_id), ''),
			       coalesce((SELECT ARRAY[code, reference] FROM tingting.orders WHERE code = $2::text),
			                (SELECT ARRAY[code, reference] FROM tingting.orders WHERE id = t.order_id), '{"", ""}'),
			       coalesce((SELECT string_agg(code || ': ' || share, ', ' ORDER BY code) FROM (
			           SELECT (SELECT code FROM tingting.orders WHERE id = a.order_id), abs(sum(a.amount)) AS share
			           FROM tingting.allocations a WHERE a.transaction_id = t.id GROUP BY order_id) shares WHERE share > 0), '')
			FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, place), tingting.transactions t, `+picked+`
			WHERE t.id = wanted.id AND t.id = ANY ($1) ORDER BY place`, args...)
		if err != nil {
			return err
		}
		for _, row := range found {
			row.Codes = word(row.Codes)
			if err := sheet.Write(row.cells()...); err != nil {
				return err
			}
		}
	}
	return sheet.Close()
}

// ExportName names the file of an Export.
func ExportName(filter find.Filter, format spreadsheet.Format) string {
	name := "tingting"
	if !filter.From.IsZero() {
		name += "-from-" + filter.From.In(bank.Vietnam).Format(time.DateOnly)
	}
	if !filter.Until.IsZero() {
		name += "-to-" + filter.Until.Add(-time.Second).In(bank.Vietnam).Format(time.DateOnly)
	}
	return name + format.Extension()
}

type exportRow struct {
	ID                             int64
	BookedAt                       time.Time
	DateOnly                       bool
	Amount                         int64
	In, Out, Takings, Fees, Credit *int64

	Codes
	Account, Reference, Memo, VirtualAccount, CustomerCode string

	Order       []string // the code and the reference of the one that was asked for, or else of the first
	Allocations string
}

func (r exportRow) cells() []spreadsheet.Cell {
	text, number := spreadsheet.Text, spreadsheet.Number
	optional := func(amount *int64) spreadsheet.Cell {
		if amount == nil {
			return spreadsheet.Blank()
		}
		return number(*amount)
	}
	booked := spreadsheet.Time(r.BookedAt.In(bank.Vietnam))
	if r.DateOnly {
		booked = spreadsheet.Day(r.BookedAt.In(bank.Vietnam))
	}
	return []spreadsheet.Cell{
		number(r.ID), booked, text(r.Direction), number(r.Amount), optional(r.In), optional(r.Out), text(r.Status), text(r.Reason),
		text(r.Order[0]), text(r.Order[1]), text(r.Gateway), text(r.Account), text(r.Reference), text(r.Memo),
		optional(r.Takings), text(r.Label), text(r.Allocations), text(r.VirtualAccount), optional(r.Fees), text(r.CustomerCode), optional(r.Credit),
	}
}
