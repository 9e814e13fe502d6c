package console

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/gateway"
)

// paymentStep is proven by money that a gateway has reported. A test call does not pass through the bank.
func paymentStep() step {
	return step{name: "payment", payments: required, look: lookAtPayment, data: func(v *visit) (any, error) { return v.console.Ledger.Payee(), nil }}
}

func lookAtPayment(_ *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	var paid bool
	store.Row(pgx.RowTo[bool], `
		SELECT EXISTS (
			SELECT FROM unnest($1::text[]) g (id),
			       LATERAL (SELECT FROM tingting.transactions WHERE gateway = g.id AND direction = 'in' ORDER BY id DESC LIMIT 1) latest)`,
		gateway.IDs()).In(batch, &paid)
	return func(evidence.Seen) stage { return stageOf(paid, paid) }
}
