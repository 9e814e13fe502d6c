package app

import "github.com/tingting/tingting/shared/queue"

type drain struct{ Drainer *queue.Drainer }

// WithDrainer builds the drain-queue function.
func WithDrainer(a *App) error {
	if err := a.build(checked("TELEGRAM_", "FORWARD_", "SEPAY_URL", "CASSO_URL"), withLedger); err != nil {
		return err
	}
	handlers, err := a.destinations()
	if err != nil {
		return err
	}
	handlers = append(handlers, a.Ledger.Handler())
	a.Drainer = queue.NewDrainer(a.DB, a.Log, queue.Options{Secrets: a.Settings.Secrets()}, handlers...)
	return nil
}
