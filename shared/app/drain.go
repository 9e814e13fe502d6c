package app

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/queue"
)

type drain struct {
	Drainer *queue.Drainer

	notices notice.Notices
	// Features add to these while the drainer is built.
	handlers  []queue.Handler
	consumers []dispatch.Consumer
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
	a.notices = notice.Notices{Language: a.language(), Team: a.team(), Books: a.Ledger, ConsoleURL: a.consoleURL()}
	if err := a.build(drainTelegram, drainZaloBot, drainForwarding, drainRules, drainWoo, drainBot, drainRestores); err != nil {
		return err
	}
	if a.team().HasChat() {
		a.consumers = append(a.consumers, a.notices.Consume)
	}
	handlers := slices.Concat(a.Ledger.Handlers(), a.handlers, []queue.Handler{dispatch.Handler(a.Ledger, a.consumers...)})
	a.Drainer = queue.NewDrainer(a.DB, a.Log, queue.Options{Secrets: a.Settings.Secrets(), OnBlocked: a.host.WakeAlert}, handlers...)
	return nil
}

func drainTelegram(a *App) error {
	handlers, err := telegram.Handlers(a.Settings, a.DB, a.Log)
	a.handlers = append(a.handlers, handlers...)
	return err
}

func drainForwarding(a *App) error {
	handlers, err := endpoint.ForwardHandlers(a.Settings)
	if a.handlers = append(a.handlers, handlers...); err != nil || a.Settings.ForwardURL == "" {
		return err
	}
	forward, err := dispatch.Forwarder(a.Settings.ForwardEvents)
	if err != nil {
		return blame("FORWARD_EVENTS", err)
	}
	a.consumers = append(a.consumers, forward)
	return nil
}
