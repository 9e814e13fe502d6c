package console

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/config/evidence"
)

// apiStep is proven by a call with the key.
func apiStep() step {
	return step{name: "api", payments: optional, look: lookAtAPI, act: func(v *visit) error {
		return v.saveForm(v.edited("API_KEY"), apiStep().page, apiStep().path())
	}}
}

func lookAtAPI(v *visit, _ *pgx.Batch) func(evidence.Seen) stage {
	return func(seen evidence.Seen) stage {
		since := v.changedAt("TINGTING_API_KEY")
		reached := stageOf(v.console.Settings.APIKey != "", seen.Since(evidence.APIKey, since))
		if reached == begun && time.Since(since) > evidence.APIKeyWatch {
			return waiting
		}
		return reached
	}
}
