package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
)

type importOrdersCmd struct {
	File         *os.File `arg:"" help:"The .xlsx or CSV file, or - for standard input."`
	Tab          string   `placeholder:"NAME" help:"The workbook's tab, by its name or number."`
	Column       []string `sep:"none" placeholder:"FIELD=COLUMN" help:"A field's column, by its header or letter, as amount=\"Phải nộp\". Nothing after = means none. Repeatable, and remembered for files with the same headers."`
	Period       string   `xor:"period" placeholder:"MONTH" help:"Add a month, as 2027-02, to each reference, so that one list serves every month."`
	Sum          bool     `xor:"repeats" help:"Rows with one reference add up."`
	Once         bool     `xor:"repeats" help:"Rows with one reference each repeat the order's sums."`
	IgnoreTotals bool     `help:"Import the rows though a totals row disagrees with them."`
	Update       bool     `help:"The file corrects its known orders, though it looks like another month's or other people's."`
	Again        bool     `help:"Bill references that were also imported with a period or without one, or that a plan bills."`
	AsWritten    bool     `help:"Take a new period's paid sums and due dates as they stand."`
	Plan         string   `xor:"period,links" placeholder:"NAME" help:"Make no orders: give each row's customer a monthly plan with this name and the row's amount."`
	Day          string   `placeholder:"N" help:"With --plan, the day of the month on which it bills. Default: 1."`
	DueDays      string   `placeholder:"N" help:"With --plan, the days until a bill is due. Default: until the row's due day."`
	From         string   `placeholder:"MONTH" help:"With --plan, a new plan's first month. Default: next month."`
	DryRun       bool     `xor:"writes" help:"Show what would be made, changed or refused, and write nothing."`
	RunRules     bool     `help:"Run the rules for these orders, as for ones made by hand. They may message customers."`
	Links        string   `type:"path" xor:"writes,links" placeholder:"FILE" help:"Then write the file's orders with their pay links, as .xlsx or CSV by its name."`
}

func (c importOrdersCmd) choices() (importer.Choices, error) {
	choices := importer.Choices{Tab: c.Tab, Columns: map[importer.Field]string{}, Period: c.Period, IgnoreTotals: c.IgnoreTotals, Update: c.Update, Again: c.Again, AsWritten: c.AsWritten}
	choices.Plan = importer.PlanChoice{Name: c.Plan, Day: c.Day, DueDays: c.DueDays, From: c.From}
	if !choices.IsForPlans() && choices.Plan != (importer.PlanChoice{}) {
		return choices, errors.New("--day, --due-days and --from need --plan with a name")
	}
	for _, choice := range c.Column {
		name, column, ok := strings.Cut(choice, "=")
		field := importer.Field(strings.ToLower(strings.TrimSpace(name)))
		if !ok || !slices.Contains(importer.Fields(), field) {
			return choices, fmt.Errorf(`--column %q: write it as amount="Phải nộp"; the fields are %v`, choice, importer.Fields())
		}
		choices.Columns[field] = column
	}
	if c.Sum {
		choices.Repeats = importer.AddUp
	} else if c.Once {
		choices.Repeats = importer.Once
	}
	return choices, nil
}

func (c importOrdersCmd) Run(ctx context.Context) error {
	choices, err := c.choices()
	if err != nil {
		return err
	}
	return withDrainer(ctx, func(a *app.App) error {
		hasWork, err := c.importFile(ctx, a.Importer(), choices)
		if err != nil || !hasWork {
			return err
		}
		draining := startProgress(a.Importer().Language.Say("Đang chạy các việc tiếp theo", "Running what follows"))
		defer draining.end()
		return drainNow(ctx, a)
	})
}

// importFile reports whether it changed the books.
func (c importOrdersCmd) importFile(ctx context.Context, files importer.Importer, choices importer.Choices) (bool, error) {
	lang := files.Language
	file, err := importer.Open(filepath.Base(c.File.Name()), c.File, lang)
	if err != nil {
		return false, err
	}
	working := startProgress(lang.Say("Đang xử lý tệp", "Working on the file"))
	outcome, err := files.Import(ctx, ledger.ByCommand, file, importer.Options{Choices: choices, DryRun: c.DryRun, RunRules: c.RunRules})
	working.end()
	switch {
	case err != nil:
		return false, err
	case len(outcome.Problems) > 0:
		return false, refuseRows(outcome.Problems, lang)
	case len(outcome.Questions) > 0:
		return false, refuseQuestions(outcome, lang)
	}
	printOutcome(outcome, choices.IsForPlans(), lang)
	changed, id := outcome.Written && outcome.HasWork(), outcome.ID
	if c.Links == "" {
		return changed, nil
	}
	var orders []ledger.Order
	if id != "" {
		if orders, err = files.OrdersOf(ctx, id); err != nil {
			return changed, err
		}
	}
	return changed, writeOrders(files, c.Links, orders)
}
