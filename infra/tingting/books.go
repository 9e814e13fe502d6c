package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// day is a flag that names a day in Vietnam. It is zero if the flag is not given.
type day struct{ start time.Time }

func (d *day) UnmarshalText(text []byte) (err error) {
	d.start, err = bank.ParseDay(string(text))
	return err
}

// between returns two days, both included, as the times [from, until).
func between(first, last day) (from, until time.Time, err error) {
	until, ok := bank.Until(first.start, last.start)
	if !ok {
		const words = "2 January 2006"
		return from, until, fmt.Errorf("the last day, %s, is before the first, %s", last.start.Format(words), first.start.Format(words))
	}
	return first.start, until, nil
}

type reconcileCmd struct {
	From     day  `placeholder:"DATE" help:"Backfill from this day, as 2026-03-05 or 05/03/2026, with one notice for all. Default: go on from the last success."`
	To       day  `placeholder:"DATE" help:"The last day to backfill; alone, the only one. Default: today."`
	RunRules bool `help:"Let the events of a backfill start rules, which may message customers."`
}

func (c reconcileCmd) Run(ctx context.Context) error {
	if c.From.start.IsZero() {
		c.From = c.To
	}
	if c.To.start.IsZero() {
		c.To.start = bank.StartOfDay(time.Now())
	}
	from, until, err := between(c.From, c.To)
	if err != nil {
		return err
	}
	return withDrainer(ctx, func(a *app.App) (err error) {
		if len(gateway.Lists(a.Settings)) == 0 {
			return errors.New("there is no gateway to reconcile with: set TINGTING_SEPAY_API_TOKEN or TINGTING_CASSO_API_KEY")
		}
		var found intake.Backfilled
		if from.IsZero() {
			found.Gateways, err = a.Reconciler.Reconcile(ctx)
		} else {
			fmt.Printf("Backfilling %s to %s.\n", from.Format(time.DateOnly), c.To.start.Format(time.DateOnly))
			found, err = a.Backfill(ctx, intake.BackfillOptions{From: from, Until: until, RunRules: c.RunRules})
		}
		for _, r := range found.Gateways {
			printReconciled(r)
		}
		if len(found.Settled) > 0 {
			fmt.Printf("Orders now paid in full (%d): %s\n", len(found.Settled), strings.Join(found.Settled, ", "))
		}
		if ctx.Err() != nil {
			return errors.New("stopped early; run it again for the rest")
		}
		return errors.Join(err, drainNow(ctx, a))
	})
}

func printReconciled(r intake.Reconciled) {
	if r.Err != nil && r.Listed == 0 {
		return // "0 missing" would be a claim
	}
	fmt.Printf("%s: %d listed, %d missing and now booked (%s in, %s out).\n", gateway.Name(r.Gateway),
		r.Listed, r.In.Count+r.Out.Count, bank.Format(r.In.Amount), bank.Format(r.Out.Amount))
	for _, account := range slices.Sorted(maps.Keys(r.OtherAccounts)) {
		fmt.Printf("  %d more were left out, of the account %s. If it is the shop's, add it to TINGTING_OTHER_ACCOUNTS and backfill.\n",
			r.OtherAccounts[account], plain.Line(account))
	}
	if r.Unreadable > 0 {
		fmt.Printf("  %d more could not be read, and are kept in tingting.unreadable_bodies.\n", r.Unreadable)
	}
}

type exportCmd struct {
	From    day    `placeholder:"DATE" help:"The first day, as 2026-03-05 or 05/03/2026. Default: the first in the books."`
	To      day    `placeholder:"DATE" help:"The last day. Default: the last in the books."`
	Output  string `short:"o" type:"path" placeholder:"FILE" help:"Write this file, as .xlsx if its name ends so. Default: CSV on standard output."`
	Account string `placeholder:"NUMBER" help:"Only this bank account."`
}

func (c exportCmd) Run(ctx context.Context) error {
	from, until, err := between(c.From, c.To)
	if err != nil {
		return err
	}
	filter := find.Filter{From: from, Until: until, Account: c.Account}
	return withApp(ctx, func(a *app.App) error {
		return writeOutput(c.Output, func(w io.Writer) error { return a.Reports.Export(ctx, w, spreadsheet.FormatOf(c.Output), filter) })
	})
}
