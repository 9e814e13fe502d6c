package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/ledger"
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
	From day `placeholder:"DATE" help:"Backfill from this day, as 2026-03-05 or 05/03/2026, with one notice for all. Default: go on from the last success."`
	To   day `placeholder:"DATE" help:"The last day to backfill; alone, the only one. Default: today."`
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
	return withApp(ctx, func(a *app.App) (err error) {
		if len(gateway.Lists(a.Settings)) == 0 {
			return errors.New("there is no gateway to reconcile with: set TINGTING_SEPAY_API_TOKEN or TINGTING_CASSO_API_KEY")
		}
		var results []ledger.Reconciled
		if from.IsZero() {
			results, err = a.Ledger.Reconcile(ctx)
		} else {
			fmt.Printf("Backfilling %s to %s.\n", from.Format(time.DateOnly), c.To.start.Format(time.DateOnly))
			results, err = a.Ledger.Backfill(ctx, from, until)
		}
		for _, r := range results {
			printReconciled(r)
		}
		if ctx.Err() != nil {
			return errors.New("stopped early; run it again for the rest")
		}
		// No drainer may be running, and the money should not wait for the sweep.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
		defer cancel()
		_, drainErr := a.Drainer.Drain(ctx)
		return errors.Join(err, drainErr)
	})
}

func printReconciled(r ledger.Reconciled) {
	if r.Err != nil && r.Listed == 0 {
		return // "0 missing" would be a claim
	}
	fmt.Printf("%s: %d listed, %d missing and now booked (%s in, %s out).\n", gateway.Name(r.Gateway),
		r.Listed, r.In.Count+r.Out.Count, bank.Format(r.In.Amount), bank.Format(r.Out.Amount))
	if r.Unreadable > 0 {
		fmt.Printf("  %d more could not be read, and are kept in tingting.unreadable_bodies.\n", r.Unreadable)
	}
}

type exportCmd struct {
	From   day    `placeholder:"DATE" help:"The first day, as 2026-03-05 or 05/03/2026. Default: the first in the books."`
	To     day    `placeholder:"DATE" help:"The last day. Default: the last in the books."`
	Output string `short:"o" type:"path" placeholder:"FILE" help:"Write this file. Default: standard output."`
}

func (c exportCmd) Run(ctx context.Context) error {
	from, until, err := between(c.From, c.To)
	if err != nil {
		return err
	}
	return withApp(ctx, func(a *app.App) error {
		if c.Output == "" || c.Output == "-" {
			return a.Ledger.Export(ctx, os.Stdout, from, until)
		}
		if existing, err := os.Lstat(c.Output); err == nil && !existing.Mode().IsRegular() {
			return fmt.Errorf("%s is not an ordinary file: name one, such as %s", c.Output, ledger.ExportName(from, until))
		}
		// A failure leaves neither half a file nor a hole where the last export was.
		draft, err := os.CreateTemp(filepath.Dir(c.Output), ".tingting-export-*")
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", c.Output, errors.Unwrap(err))
		}
		defer os.Remove(draft.Name())
		if err := errors.Join(a.Ledger.Export(ctx, draft, from, until), draft.Close()); err != nil {
			return err
		}
		return os.Rename(draft.Name(), c.Output)
	})
}
