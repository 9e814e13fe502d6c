package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/config/saved"
)

type ordersCmd struct {
	Import importOrdersCmd `cmd:"" help:"Make and change orders from an .xlsx or CSV file. One bad row imports nothing."`
	Export exportOrdersCmd `cmd:"" help:"Write orders with their balances and pay links, as a file that imports again."`
	Sample sampleOrdersCmd `cmd:"" help:"Write a small file to fill with your own orders."`
}

type exportOrdersCmd struct {
	From   day    `placeholder:"DATE" help:"Only orders placed from this day, as 2026-03-05 or 05/03/2026."`
	To     day    `placeholder:"DATE" help:"Only orders placed up to this day."`
	Owing  bool   `help:"Only orders that still owe."`
	Search string `placeholder:"WORDS" help:"Only orders that this search finds."`
	Import string `placeholder:"ID" help:"The orders of an earlier import, by the id that it printed, or last."`
	Output string `short:"o" type:"path" placeholder:"FILE" help:"Write this file, as .xlsx or CSV by its name. Default: CSV on standard output."`
}

func (c exportOrdersCmd) Run(ctx context.Context) error {
	from, until, err := between(c.From, c.To)
	if err != nil {
		return err
	}
	if c.Import != "" && (c.Owing || c.Search != "" || !from.IsZero() || !until.IsZero()) {
		return errors.New("--import cannot be used with --from, --to, --owing or --search")
	}
	return withApp(ctx, func(a *app.App) (err error) {
		var orders []ledger.Order
		if c.Import != "" {
			orders, err = a.Importer().OrdersOf(ctx, c.Import)
		} else {
			orders, err = a.Importer().Select(ctx, find.OrderFilter{From: from, Until: until, Owing: c.Owing, Search: c.Search}, 0)
		}
		if err != nil {
			return err
		}
		return writeOrders(a.Importer(), c.Output, orders)
	})
}

func writeOrders(files importer.Importer, path string, orders []ledger.Order) error {
	if len(orders) > 0 && orders[0].PayURL == "" {
		fmt.Fprintln(os.Stderr, files.Language.Say("Cột link thanh toán để trống: hãy đặt TINGTING_PUBLIC_URL và TINGTING_ENCRYPTION_KEY.",
			"The pay links are blank: set TINGTING_PUBLIC_URL and TINGTING_ENCRYPTION_KEY."))
	}
	return writeOutput(path, func(w io.Writer) error { return files.Export(w, spreadsheet.FormatOf(path), orders) })
}

type sampleOrdersCmd struct {
	Output string `short:"o" type:"path" placeholder:"FILE" help:"Write this file, as .xlsx or CSV by its name. Default: CSV on standard output."`
}

func (c sampleOrdersCmd) Run(ctx context.Context) error {
	settings, host, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	file, err := saved.In(host.StoreOf(settings), settings)
	if err != nil {
		return err
	}
	contents, err := file.Read(ctx)
	if err != nil {
		return err
	}
	files := importer.Importer{Language: i18n.Language(settings.WithSaved(contents.Values).Language)}
	return writeOutput(c.Output, func(w io.Writer) error { return files.Sample(w, spreadsheet.FormatOf(c.Output)) })
}
