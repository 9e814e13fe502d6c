package migrations

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/store"
)

// Checks are the functions with which tingting.enqueue refuses a bad payload.
// Each is written beside its destination, so Apply replaces them at every run.
var Checks = telegram.CheckSQL + endpoint.CheckSQL

func installChecks(ctx context.Context, db *store.DB) error {
	// One transaction, under the lock: two processes cannot replace a function at once.
	if _, err := db.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('tingting.migrate'));`+Checks); err != nil {
		return fmt.Errorf("install the checks of tasks: %w", err)
	}
	return nil
}
