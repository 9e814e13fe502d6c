package app

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/queue"
)

type drain struct {
	Drainer *queue.Drainer

	notices automation.Notices
	// Features add to these while the drainer is built.
	handlers  []queue.Handler
	consumers []automation.Consumer
	chores    []func(context.Context) error // of the hourly sweep
}

// WithDrainer builds the drain-queue function.
func WithDrainer(a *App) error {
	if a.Drainer != nil {
		return nil
	}
	if err := a.build(checked("TELEGRAM_", "FORWARD_", "SEPAY_URL", "CASSO_URL"), withLedger); err != nil {
		return err
	}
	a.notices = automation.Notices{Language: a.language(), Books: a.Ledger, ConsoleURL: a.consoleURL()}
	if err := a.build(drainForwarding, drainRules, drainWoo, drainBot); err != nil {
		return err
	}
	if a.hasTeamChat() {
		a.consumers = append(a.consumers, a.notices.Consume)
	}
	destinations, err := a.destinations()
	if err != nil {
		return err
	}
	a.handlers = append(a.handlers, automation.Dispatcher(a.DB, a.Ledger, a.consumers...))
	a.Drainer = queue.NewDrainer(a.DB, a.Log, queue.Options{Secrets: a.Settings.Secrets()}, slices.Concat(a.Ledger.Handlers(), destinations, a.handlers)...)
	return nil
}

func drainForwarding(a *App) error {
	if a.Settings.ForwardURL == "" {
		return nil
	}
	forward, err := automation.Forwarder(a.Settings.ForwardEvents)
	if err != nil {
		return blame("FORWARD_EVENTS", err)
	}
	a.consumers = append(a.consumers, forward)
	return nil
}
