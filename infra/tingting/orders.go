package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

type ordersCmd struct {
	Import importOrdersCmd `cmd:"" help:"Make and change orders from an .xlsx or CSV file. One bad row imports nothing."`
	Export exportOrdersCmd `cmd:"" help:"Write orders with their balances and pay links, as a file that imports again."`
	Sample sampleOrdersCmd `cmd:"" help:"Write a small file to fill with your own orders."`
}

type importOrdersCmd struct {
	File     *os.File `arg:"" help:"The .xlsx or CSV file, or - for standard input."`
	DryRun   bool     `xor:"writes" help:"Show what would be made, changed or refused, and write nothing."`
	RunRules bool     `help:"Run the rules for these orders, as for ones made by hand. They may message customers."`
	Links    string   `type:"path" xor:"writes" placeholder:"FILE" help:"Then write the file's orders with their pay links, as .xlsx or CSV by its name."`
}

func (c importOrdersCmd) Run(ctx context.Context) error {
	settings, host, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	lang := i18n.Language(settings.Language)
	reading := startProgress(lang.Say("Đang đọc tệp", "Reading the file"), progressbar.OptionShowCount())
	sheet, err := importer.ReadWithProgress(c.File, lang, reading.step)
	reading.end()
	if err != nil {
		return err
	}
	return withSettings(ctx, settings, host, slog.LevelWarn, func(a *app.App) error { return c.importSheet(ctx, a, sheet) })
}

func (c importOrdersCmd) importSheet(ctx context.Context, a *app.App, sheet importer.Sheet) error {
	files := a.Importer()
	lang := files.Language
	checking := startProgress(lang.Say("Đang xử lý %d đơn", "Working on %d orders", len(sheet.Rows)))
	outcome, err := files.Import(ctx, ledger.ByCommand, sheet, importer.Options{DryRun: c.DryRun, RunRules: c.RunRules})
	checking.end()
	if err != nil {
		return err
	}
	if len(outcome.Problems) > 0 {
		return refuseRows(outcome.Problems, lang)
	}
	printOutcome(outcome, lang)
	if c.Links != "" {
		orders, err := files.OrdersOf(ctx, sheet)
		if err != nil {
			return err
		}
		if err := writeOrders(files, c.Links, orders); err != nil {
			return err
		}
	}
	if !outcome.Written || !outcome.HasWork() {
		return nil
	}
	// No drainer may be running, and rules and due dates should not wait for the sweep.
	draining := startProgress(lang.Say("Đang chạy các việc tiếp theo", "Running what follows"))
	defer draining.end()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	_, err = a.Drainer.Drain(ctx)
	return err
}

type exportOrdersCmd struct {
	From   day    `placeholder:"DATE" help:"Only orders made from this day, as 2026-03-05 or 05/03/2026."`
	To     day    `placeholder:"DATE" help:"Only orders made up to this day."`
	Owing  bool   `help:"Only orders that still owe."`
	Search string `placeholder:"WORDS" help:"Only orders that this search finds."`
	Output string `short:"o" type:"path" placeholder:"FILE" help:"Write this file, as .xlsx or CSV by its name. Default: CSV on standard output."`
}

func (c exportOrdersCmd) Run(ctx context.Context) error {
	from, until, err := between(c.From, c.To)
	if err != nil {
		return err
	}
	return withApp(ctx, func(a *app.App) error {
		orders, err := a.Importer().Select(ctx, find.OrderFilter{From: from, Until: until, Owing: c.Owing, Search: c.Search}, 0)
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
	settings, _, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	files := importer.Importer{Language: i18n.Language(settings.Language)}
	return writeOutput(c.Output, func(w io.Writer) error { return files.Sample(w, spreadsheet.FormatOf(c.Output)) })
}
