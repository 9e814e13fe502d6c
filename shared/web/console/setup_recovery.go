package console

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/config/evidence"
)

// recoveryStep is proven by the owner pasting the encryption key back from where they keep it. No page shows that key.
func recoveryStep() step {
	return step{name: "recovery", payments: required, zalo: required, look: lookAtRecovery, act: proveRecovery}
}

func (c *Console) keptKey() string { return "recovery key " + c.Key.Prefix() }

func lookAtRecovery(v *visit, _ *pgx.Batch) func(evidence.Seen) stage {
	return func(seen evidence.Seen) stage {
		kept := seen.Since(v.console.keptKey(), time.Time{})
		return stageOf(kept, kept)
	}
}

func proveRecovery(v *visit) error {
	c := v.console
	// A note may have wrapped the key, or hold its name too.
	pasted := strings.TrimPrefix(strings.Join(strings.Fields(v.posted.Get("recovery_key")), ""), "TINGTING_ENCRYPTION_KEY=")
	if !inbound.SameSecret(pasted, c.Key.Base64()) {
		return v.again(fieldError{fault.Invalid("wrong_recovery_key", "that is not the shop's recovery key"), "recovery_key"}, recoveryStep().page)
	}
	if err := evidence.Note(v.ctx, c.DB, c.keptKey()); err != nil {
		return err
	}
	return v.redirect(setupPath + "/next")
}
