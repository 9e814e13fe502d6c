package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/plain"
)

type runsCmd struct {
	Rule   string `placeholder:"NAME" help:"The runs of this rule."`
	Order  string `placeholder:"CODE" help:"The runs for this order."`
	Status string `placeholder:"STATUS" help:"Those that are waiting, done, skipped, failed or unknown."`
	Before int64  `placeholder:"ID" help:"Only those older than this run."`
}

func (c runsCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules *automation.Rules) error {
		filter := automation.RunFilter{
			Rule: c.Rule, OrderCode: c.Order, Status: automation.Status(c.Status), NeedsPerson: c.Rule+c.Order+c.Status == "", Before: c.Before, Limit: 30,
		}
		runs, next, err := rules.Runs(ctx, filter)
		if err != nil {
			return err
		}
		for _, run := range runs {
			printRun(run)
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

func printRun(run automation.Run) {
	about := run.EventType
	if run.OrderCode != nil {
		about += " of " + *run.OrderCode
	}
	fmt.Printf("Run %d of %s, on %s, at %s: %s\n", run.ID, run.Rule, about, taskTime(run.StartAt), run.Status)
	if len(run.Actions) == 0 && run.Reason != "" {
		fmt.Println("  " + run.Reason)
	}
	for _, a := range run.Actions {
		printAction(fmt.Sprintf("%d. %s", a.Number, a.Type), a.Sent, strings.TrimSuffix(string(a.Status)+": "+a.Reason+a.Answer, ": "))
	}
	fmt.Println()
}

func printAction(title string, action rule.Action, note string) {
	outline := automation.OutlineOf(action)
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
	ID      int64 `arg:""`
	Action  *int  `placeholder:"NUMBER" help:"Only this action of the run."`
	Confirm bool  `help:"Send a Zalo message that is unknown again, although it may have arrived."`
}

func (c retryRunCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules *automation.Rules) error {
		if err := rules.Retry(ctx, byCommand, c.ID, automation.Retry{Action: c.Action, Confirm: c.Confirm}); err != nil {
			return err
		}
		return showRun(ctx, rules, c.ID)
	})
}

type dismissRunCmd struct {
	ID int64 `arg:""`
}

func (c dismissRunCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules *automation.Rules) error {
		if err := rules.Dismiss(ctx, byCommand, c.ID); err != nil {
			return err
		}
		return showRun(ctx, rules, c.ID)
	})
}

func showRun(ctx context.Context, rules *automation.Rules, id int64) error {
	run, err := rules.Run(ctx, id)
	if err == nil {
		printRun(run)
	}
	return err
}
