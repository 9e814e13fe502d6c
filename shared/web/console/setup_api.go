package console

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config/evidence"
)

// apiStep is proven by a program having changed the books with the key, among the latest acts.
func apiStep() step {
	return step{name: "api", payments: optional, look: lookAtAPI, act: func(v *visit) error {
		return v.saveForm(v.edited("API_KEY"), apiStep().page, apiStep().path())
	}}
}

func lookAtAPI(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	var used bool
	store.Row(pgx.RowTo[bool], `
		SELECT EXISTS (SELECT FROM (SELECT actor, at FROM tingting.audit_log ORDER BY id DESC LIMIT 2000) latest WHERE actor = 'api' AND at > $1)`,
		v.changedAt("TINGTING_API_KEY")).In(batch, &used)
	return func(evidence.Seen) stage { return stageOf(v.console.Settings.APIKey != "", used) }
}
