package importer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// maxPast is how many imports are kept. Their orders stay, and can be exported.
const maxPast = 50

// Newest stands for the ID of the last import.
const Newest = "last"

var errUnknownImport = fault.NotFound("unknown_import", "there is no such import among the last %d", maxPast)

// A Past import is one whose pay links can be fetched again.
type Past struct {
	ID, FileName, Tab, Period string
	Orders                    int
	At                        time.Time
}

// recall returns the columns that were chosen for files with the same headers.
func (im Importer) recall(ctx context.Context, layout string) (map[Field]string, error) {
	return store.Row(pgx.RowTo[map[Field]string], `SELECT coalesce((SELECT choices FROM tingting.import_layouts WHERE headers = $1), '{}')`, layout).From(ctx, im.Books.DB())
}

// record keeps an import and the columns that were chosen for it, and returns
// its ID. That is made from its orders, so a repeat takes the place of the first.
func (im Importer) record(ctx context.Context, name, period string, sheet Sheet) (id string, err error) {
	references := referencesOf(sheet.Rows)
	id = fmt.Sprintf("%.5x", sha256.Sum256([]byte(strings.Join(references, "\n"))))
	chosen := map[Field]string{}
	for _, source := range sheet.Sources {
		if source.Chosen && source.Column != nil {
			chosen[source.Field] = source.Column.Choice()
		} else if source.Chosen {
			chosen[source.Field] = ""
		}
	}
	tab := ""
	if len(sheet.Tabs) > 0 {
		tab = sheet.Tab
	}
	batch := &pgx.Batch{}
	if len(chosen) > 0 {
		batch.Queue(`
			INSERT INTO tingting.import_layouts (headers, choices) VALUES ($1, $2::jsonb)
			ON CONFLICT (headers) DO UPDATE SET choices = excluded.choices`, sheet.layout, chosen)
	}
	if len(references) > 0 {
		batch.Queue(`
			INSERT INTO tingting.imports (id, file_name, tab, period, months, order_references) VALUES ($1, $2, $3, $4, coalesce($5::text[], '{}'), $6::text[])
			ON CONFLICT (id) DO UPDATE SET file_name = excluded.file_name, tab = excluded.tab, imported_at = now(),
				months = coalesce($5::text[], imports.months)`,
			id, name, tab, period, sheet.months, references)
	} else {
		id = ""
	}
	batch.Queue(`DELETE FROM tingting.imports WHERE id IN (SELECT id FROM tingting.imports ORDER BY imported_at DESC OFFSET $1)`, maxPast)
	return id, im.Books.DB().SendBatch(ctx, batch).Close()
}

// History returns the past imports, the newest first.
func (im Importer) History(ctx context.Context) ([]Past, error) {
	return store.Rows[Past](`
		SELECT id, file_name, tab, period, cardinality(order_references), imported_at FROM tingting.imports ORDER BY imported_at DESC`).From(ctx, im.Books.DB())
}

// OrdersOf returns a past import's orders as they stand now, in the order of its rows.
func (im Importer) OrdersOf(ctx context.Context, id string) ([]ledger.Order, error) {
	found, err := store.Values[[]string](`
		SELECT order_references FROM tingting.imports WHERE $1::text IN (id, $2) ORDER BY imported_at DESC LIMIT 1`, plain.Line(id), Newest).From(ctx, im.Books.DB())
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errUnknownImport
	}
	places := make(map[string]int, len(found[0]))
	for i, reference := range found[0] {
		places[reference] = i
	}
	var orders []ledger.Order
	for part := range slices.Chunk(found[0], exportPage) {
		page, err := im.Books.OrdersByReference(ctx, part...)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(page, func(a, b ledger.Order) int { return places[a.Reference] - places[b.Reference] })
		for _, order := range page {
			orders = append(orders, slim(order))
		}
	}
	return orders, nil
}
