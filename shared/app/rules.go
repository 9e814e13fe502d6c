package app

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/ledger"
)

func mountRules(*App) error { return nil }

func drainRules(*App) error { return nil }

func (a *App) ruleChecks() []alert.Check { return nil }

func eraseFromRuns(*pgx.Batch, ledger.Erased) {}
