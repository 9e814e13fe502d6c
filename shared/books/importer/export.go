package importer

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	exportPage = 2000
	// maxExportedKeys keeps an export within the columns that an import reads.
	maxExportedKeys = 200
)

// ErrTooManyOrders is the error of Select past its limit.
var ErrTooManyOrders = fault.TooLarge("too_many_orders", "there are too many orders for one file: choose fewer days, or run tingting orders export")

var exportedFields = []Field{Reference, Title, Name, Phone, Email, Amount, Deposit, Paid, Due, Ordered, Code}

// Select returns the orders that a filter picks, oldest first. A limit of zero is none.
func (im Importer) Select(ctx context.Context, filter find.OrderFilter, limit int) ([]ledger.Order, error) {
	var orders []ledger.Order
	filter.Limit = exportPage
	for {
		page, next, err := find.Orders(ctx, im.Books, filter)
		if err != nil {
			return nil, err
		}
		for _, order := range page {
			orders = append(orders, slim(order))
		}
		if limit > 0 && len(orders) > limit {
			return nil, ErrTooManyOrders
		}
		if filter.Before = next; next == 0 {
			slices.Reverse(orders)
			return orders, nil
		}
	}
}

// Export writes orders with their balances and pay links. Importing the file changes nothing.
func (im Importer) Export(w io.Writer, format spreadsheet.Format, orders []ledger.Order) error {
	keys := metadataKeys(orders)
	keys = keys[:min(len(keys), maxExportedKeys)]
	header := append(slices.Concat(im.headers(exportedFields...), computedHeaders(im.Language)), refundedHeader(im.Language))
	for _, key := range keys {
		header = append(header, metadataHeader(key))
	}
	sheet := spreadsheet.NewWriter(w, format, header)
	defer sheet.Discard()
	text := spreadsheet.Text
	for _, o := range orders {
		cells := []spreadsheet.Cell{
			text(markLiteral(o.Reference)), text(markLiteral(o.Title)), text(markLiteral(o.Customer.Name)), text(o.Customer.Phone), text(o.Customer.Email),
			moneyCell(o.Amount), moneyCell(o.Deposit), moneyCell(o.Paid), momentCell(*cmp.Or(o.DueAt, &time.Time{})), momentCell(o.PlacedAt), text(o.Code),
			spreadsheet.Number(o.Owed), text(im.status(o)), text(o.PayURL), spreadsheet.Number(o.Refunded),
		}
		for _, key := range keys {
			cells = append(cells, text(o.Metadata[key]))
		}
		if err := sheet.Write(cells...); err != nil {
			return err
		}
	}
	return sheet.Close()
}

func (im Importer) headers(fields ...Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Header(im.Language)
	}
	return names
}

// metadataKeys returns the keys that the orders have, the most used first.
func metadataKeys(orders []ledger.Order) []string {
	uses := map[string]int{}
	for i := range orders {
		for key := range orders[i].Metadata {
			uses[key]++
		}
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
}

func metadataHeader(key string) string {
	if m := meaningOf(key); m.field != "" || m.isNeverKept || strings.HasPrefix(key, metadataPrefix) {
		return metadataPrefix + key
	}
	return key
}

// moneyCell adds the đ without which an import would refuse a small sum.
func moneyCell(amount int64) spreadsheet.Cell {
	if amount > 0 && amount < bank.MinBareAmount {
		return spreadsheet.Text(bank.Format(amount))
	}
	return spreadsheet.Number(amount)
}

// momentCell writes midnight as text: as a serial it is a date alone, which means 09:00.
func momentCell(at time.Time) spreadsheet.Cell {
	at = at.In(bank.Vietnam).Truncate(time.Second)
	if !at.IsZero() && (at.Equal(bank.StartOfDay(at)) || at.Year() < firstSerialYear || at.Year() > lastSerialYear) {
		return spreadsheet.Text(at.Format(time.DateTime))
	}
	return spreadsheet.Time(at)
}

// status is a word for the shop, or in English the order's Standing.
func (im Importer) status(o ledger.Order) string {
	return im.Language.Say(vietnameseStandings[o.Standing()], o.Standing())
}

var vietnameseStandings = map[string]string{
	"pending": "Chưa trả", "partial": "Trả một phần", "deposited": "Đã cọc", "paid": "Đã thu đủ", "overpaid": "Trả thừa",
	"cancelled": "Đã huỷ", "refunded": "Đã hoàn tiền", "part_refunded": "Đã hoàn một phần",
}
