package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type rulesCmd struct {
	List    listRulesCmd    `cmd:"" default:"1" help:"List the rules."`
	Apply   applyRulesCmd   `cmd:"" help:"Check the rules in a YAML file, and store all of them or none."`
	Export  exportRulesCmd  `cmd:"" help:"Write the rules as YAML that apply reads."`
	Preview previewRulesCmd `cmd:"" help:"Show what a rule, or each rule in a file, would send. Sends nothing."`
	Runs    runsCmd         `cmd:"" help:"List the runs that need a person, or others."`
	Retry   retryRunCmd     `cmd:"" help:"Try what has failed in a run again."`
	Run     runByHandCmd    `cmd:"" help:"Run a rule on one order now, if its condition holds."`
	Resume  resumeRulesCmd  `cmd:"" help:"Let rules go on that are held after a restore, or at their hourly limit."`
	Dismiss dismissRunCmd   `cmd:"" help:"Stop the alert about a run."`
	Notices noticesCmd      `cmd:"" help:"Turn the built-in Telegram notices of money on or off."`
}

const byCommand = "command"

func withRules(ctx context.Context, use func(rulebook.Book) error) error {
	return withApp(ctx, func(a *app.App) error {
		rules, err := a.Rules()
		if err != nil {
			return err
		}
		return use(rules)
	})
}

type listRulesCmd struct{}

func (listRulesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		all, err := rules.Rules(ctx)
		if err != nil {
			return err
		}
		if len(all) == 0 {
			fmt.Println("No rules. docs/integrator/rules.md has examples for `tingting rules apply FILE`.")
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tON\tWHEN\tDO")
		for _, one := range all {
			var kinds []string
			for _, do := range one.Do {
				kinds = append(kinds, do.Kind)
			}
			fmt.Fprintf(table, "%s\t%t\t%s\t%s\n", one.Name, one.Enabled, strings.Join(one.When, ", "), strings.Join(kinds, ", "))
		}
		return table.Flush()
	})
}

type applyRulesCmd struct {
	File  string `arg:"" help:"A YAML list of rules, or - for standard input."`
	Prune bool   `help:"Also delete every rule that is not in the file."`
}

func (c applyRulesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		given, err := readRules(rules.Kinds.Language(), c.File)
		if err != nil {
			return err
		}
		changes, err := rules.Apply(ctx, byCommand, given, c.Prune)
		if err != nil {
			return fmt.Errorf("%s: %w\nNothing was changed", c.File, err)
		}
		for _, name := range slices.Sorted(maps.Keys(changes)) {
			fmt.Printf("%s: %s\n", name, changes[name])
		}
		if len(changes) == 0 {
			fmt.Println("The file has no rules.")
		}
		return nil
	})
}

func readRules(language rule.Language, path string) (rules []rule.Rule, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	text, err := io.ReadAll(io.LimitReader(file, rule.MaxFile+1))
	if err != nil {
		return nil, err
	}
	if rules, err = language.ParseYAML(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// What a failed export leaves must not, with --prune, delete every rule.
	if len(rules) == 0 && !bytes.Contains(text, []byte("[]")) {
		return nil, fmt.Errorf("%s is empty; a list of no rules is written []", path)
	}
	return rules, nil
}

type exportRulesCmd struct {
	Output string `short:"o" placeholder:"FILE" help:"Write here, and not to standard output."`
}

func (c exportRulesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		all, err := rules.Definitions(ctx)
		if err != nil {
			return err
		}
		text, err := rule.YAML(all...)
		if err != nil {
			return err
		}
		return writeOutput(c.Output, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
	})
}

type previewRulesCmd struct {
	Rule        string `arg:"" optional:"" help:"A rule's name, or a YAML file. Without it, every stored rule."`
	Order       string `placeholder:"CODE" help:"Try it on this order. The default is a recent one that the rule would act on."`
	Transaction int64  `placeholder:"ID" help:"Try it on this transaction."`
	Data        string `placeholder:"JSON" help:"The data of a custom event."`
}

func (c previewRulesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		chosen, err := c.chosen(ctx, rules)
		if err != nil {
			return err
		}
		for _, one := range chosen {
			preview, err := rules.Preview(ctx, one, rulebook.Example{OrderCode: c.Order, TransactionID: c.Transaction, Data: []byte(c.Data)})
			if err != nil {
				return err
			}
			printPreview(rules.Kinds, one.Name, preview)
			if rule.IsCustom(preview.EventType) && c.Data == "" {
				fmt.Print("That is with the data of the last such event, or with none if none has come. Give other data with --data.\n\n")
			}
		}
		fmt.Println("Nothing was sent.")
		return nil
	})
}

func (c previewRulesCmd) chosen(ctx context.Context, rules rulebook.Book) ([]rule.Rule, error) {
	if c.Rule == "" {
		return rules.Definitions(ctx)
	}
	if _, err := os.Stat(c.Rule); !errors.Is(err, os.ErrNotExist) || !rule.IsName(c.Rule) {
		return readRules(rules.Kinds.Language(), c.Rule)
	}
	stored, err := rules.Rule(ctx, c.Rule)
	return []rule.Rule{stored.Rule}, err
}

func printPreview(kinds action.Kinds, name string, p rulebook.Preview) {
	fmt.Printf("%s, on %s", name, p.EventType)
	switch {
	case p.MadeUp:
		fmt.Print(" of a made-up order")
	case p.OrderCode != "":
		fmt.Print(" of order ", p.OrderCode)
	case p.TransactionID != 0:
		fmt.Print(" of transaction ", p.TransactionID)
	}
	if p.WouldRun {
		fmt.Println(", would run:")
	} else {
		fmt.Printf(", would not run: %s. If it did:\n", p.Reason)
	}
	for _, a := range p.Actions {
		printAction(a.Type, kinds.Describe(a.Sent), a.Reason)
	}
	fmt.Println()
}

type noticesCmd struct {
	State string `arg:"" enum:"on,off" help:"on or off. Alerts and the daily summary are not affected."`
}

func (c noticesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		if err := notice.Turn(ctx, rules.DB, c.State == "on"); err != nil {
			return err
		}
		fmt.Printf("The built-in notices are %s.\n", c.State)
		return nil
	})
}

type resumeRulesCmd struct {
	Rule string `arg:"" optional:"" help:"Only this rule, at its hourly limit."`
}

func (c resumeRulesCmd) Run(ctx context.Context) error {
	return withRules(ctx, func(rules rulebook.Book) error {
		all, err := rules.Rules(ctx)
		if err != nil {
			return err
		}
		held := slices.DeleteFunc(all, func(one rulebook.Stored) bool { return one.HeldAt == nil || c.Rule != "" && one.Name != c.Rule })
		for _, one := range held {
			if err := rules.Resume(ctx, byCommand, one.Name); err != nil {
				return err
			}
			fmt.Printf("%s goes on.\n", one.Name)
		}
		var restored bool
		var waiting find.Recovered
		if c.Rule == "" {
			if restored, waiting, err = rules.ResumeAfterRestore(ctx, byCommand); err != nil {
				return err
			}
		}
		switch {
		case restored:
			fmt.Println("Messages to customers and cancellations go on.")
			if waiting.Count > 0 {
				fmt.Printf("Recovered transfers that still wait in To review: %d, of %s. Until they are dealt with, no order made since the restore is reminded or cancelled.\n",
					waiting.Count, bank.Format(waiting.Sum))
			}
		case len(held) == 0 && c.Rule == "":
			fmt.Println("Nothing is held, by an hourly limit or by a restore.")
		case len(held) == 0:
			fmt.Println("No such rule is at its hourly limit. Without a name, this also ends the wait after a restore.")
		}
		return nil
	})
}
