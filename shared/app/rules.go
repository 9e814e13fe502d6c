package app

import (
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
)

// Rules returns the shop's rules. It does no I/O.
func (a *App) Rules() (rulebook.Book, error) {
	if err := a.build(withLedger, WithSpool); err != nil {
		return rulebook.Book{}, err
	}
	return rulebook.Book{Runner: &run.Runner{
		Books: rule.Books{Ledger: a.Ledger, PayLinks: a.PayLinks}, DB: a.DB, Log: a.Log, Kinds: a.Actions(), HourlyLimit: a.Settings.RuleHourlyLimit,
		Reconciler: a.Reconciler, Spooled: a.Spooled, StartedAt: a.host.startedAt, Wake: a.host.WakeDrainer,
	}}, nil
}

func mountRules(a *App) error {
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	a.Routes.AddRules(rules)
	a.Console.AddRules(rules, a.Settings)
	a.PayPages.AddTokens()
	return nil
}

func drainRules(a *App) error {
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	a.notices.Receipts = rules.ReceiptsWithoutMoney
	a.consumers = append(a.consumers, rules.Consume)
	a.handlers = append(a.handlers, rules.Handlers()...)
	a.chores = append(a.chores, rules.Chores)
	return nil
}
