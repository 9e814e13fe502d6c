package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/plain"
)

type runsCmd struct {
	Rule   string `placeholder:"NAME" help:"The runs of this rule."`
	Order  string `placeholder:"CODE" help:"The runs for this order."`
	Status string `placeholder:"STATUS" help:"Those that are waiting, done, skipped, failed or unknown."`
	Before int64  `placeholder:"ID" help:"Only those older than this run."`
}

func (c runsCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		filter := run.Filter{
			Rule: c.Rule, OrderCode: c.Order, Status: run.Status(c.Status), NeedsPerson: c.Rule+c.Order+c.Status == "", Before: c.Before, Limit: 30,
		}
		runs, next, err := rules.List(ctx, filter)
		if err != nil {
			return err
		}
		for _, one := range runs {
			printRun(rules.Kinds, one)
		}
		switch {
		case next != 0:
			fmt.Printf("There are more: add --before %d\n", next)
		case len(runs) == 0 && filter.NeedsPerson:
			fmt.Println("No run needs a person. For others, give --rule, --order or --status.")
		case len(runs) == 0:
			fmt.Println("No such runs.")
		}
		return nil
	})
}

func printRun(kinds action.Kinds, r run.Run) {
	about := r.EventType
	if r.OrderCode != nil {
		about += " of " + *r.OrderCode
	}
	fmt.Printf("Run %d of %s, on %s, at %s: %s\n", r.ID, r.Rule, about, taskTime(r.StartAt), r.Status)
	if len(r.Actions) == 0 && r.Reason != "" {
		fmt.Println("  " + r.Reason)
	}
	for _, a := range r.Actions {
		printAction(fmt.Sprintf("%d. %s", a.Number, a.Type), kinds.Describe(a.Sent), strings.TrimSuffix(string(a.Status)+": "+a.Reason+a.Answer, ": "))
	}
	fmt.Println()
}

func printAction(title string, outline action.Outline, note string) {
	fmt.Println(" ", strings.TrimSpace(title+" "+plain.Line(outline.To)))
	for line := range strings.Lines(outline.Text) {
		fmt.Println("    │", plain.Line(line))
	}
	for _, value := range outline.Values {
		fmt.Printf("    │ %s: %s\n", plain.Line(value.Name), plain.Line(value.Value.String()))
	}
	if note != "" {
		fmt.Println("    →", note)
	}
}

type retryRunCmd struct {
	ID      int64             `arg:""`
	Action  *int              `placeholder:"NUMBER" help:"Only this action of the run."`
	Confirm bool              `help:"Send a message that is unknown again, although it may have arrived."`
	Set     map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"Correct a value that create_order could not read, as in amount=1tr5. Repeatable."`
}

func (c retryRunCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		if err := rules.Retry(ctx, byCommand, c.ID, run.Retry{Action: c.Action, Confirm: c.Confirm, Values: c.Set}); err != nil {
			return err
		}
		return showRun(ctx, rules, c.ID)
	})
}

type runByHandCmd struct {
	Rule        string `arg:""`
	Order       string `arg:"" help:"The order's code."`
	Transaction int64  `placeholder:"ID" help:"The payment, for a receipt of an order that has several."`
	Confirm     bool   `help:"Send a receipt again."`
}

func (c runByHandCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		id, _, err := rules.ByHand(ctx, byCommand, c.Rule, run.Request{OrderCode: c.Order, Key: rand.Text(), TransactionID: c.Transaction, Confirm: c.Confirm})
		if err != nil {
			return err
		}
		return showRun(ctx, rules, id)
	})
}

type dismissRunCmd struct {
	ID int64 `arg:""`
}

func (c dismissRunCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		if err := rules.Dismiss(ctx, byCommand, c.ID); err != nil {
			return err
		}
		return showRun(ctx, rules, c.ID)
	})
}

func showRun(ctx context.Context, rules rulebook.Book, id int64) error {
	found, err := rules.Get(ctx, id)
	if err == nil {
		printRun(rules.Kinds, found)
	}
	return err
}
